"""The linear SVM, as scikit-learn's LinearSVC trains it."""

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from termkernel.methods.linear_machine import LinearMachine, fit_each_category
from termkernel.methods.problem import Problem


def fit(problem: Problem) -> LinearMachine:
    def fit_one(matrix: sparse.csr_array, positive: np.ndarray) -> tuple[np.ndarray, float]:
        svm = LinearSVC(C=problem.parameters["C"], max_iter=10_000, random_state=0)
        svm.fit(matrix, positive)
        return svm.coef_[0], svm.intercept_[0]

    return fit_each_category(problem, fit_one)
