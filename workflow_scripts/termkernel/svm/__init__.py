"""The exact RBF SVM: kernel rows on demand, the solver, and the estimators."""
