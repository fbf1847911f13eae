"""Logistic regression, as scikit-learn trains it."""

import numpy as np

from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import Cost
from termkernel.svm import linear
from termkernel.svm.blocks import Matrix, Resources


def fit(training: TrainingSet, resources: Resources, params: Cost) -> Fit:
    """Three or more classes compete in one model; else each stands against the rest."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=params.C, max_iter=1000)
    blocks = training.blocks
    labels = training.labels

    def fit_one(matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
        model.fit(matrix, positive)
        return model.coef_[0], model.intercept_[0]

    def fit_all(matrix: Matrix, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        model.fit(matrix, classes)
        return model.coef_, model.intercept_

    classes_compete = training.single_label and labels.any(axis=0).sum() > 2
    if classes_compete and linear.has_common_weights(blocks):
        return Fit(linear.fit_together(blocks, labels, fit_all))
    return Fit(linear.fit_each_category(blocks, labels, resources, fit_one))


LEARNER = Learner(
    fit,
    description="Logistic regression on the texts' {views}",
    parameters=Cost,
    slow_imports=("sklearn.linear_model",),
)
