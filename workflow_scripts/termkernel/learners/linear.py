"""The linear SVM, as scikit-learn's LinearSVC trains it."""

import numpy as np

from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import Cost
from termkernel.svm.blocks import Matrix, Resources
from termkernel.svm.linear import fit_each_category


def fit(training: TrainingSet, resources: Resources, params: Cost) -> Fit:
    from sklearn.svm import LinearSVC

    def fit_one(matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
        svm = LinearSVC(C=params.C, max_iter=10_000, random_state=training.seed)
        svm.fit(matrix, positive)
        return svm.coef_[0], svm.intercept_[0]

    return Fit(fit_each_category(training.blocks, training.labels, resources, fit_one))


LEARNER = Learner(
    fit,
    description="A linear SVM on the texts' {views}",
    parameters=Cost,
    slow_imports=("sklearn.svm",),
)
