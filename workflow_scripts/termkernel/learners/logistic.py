"""Logistic regression, as scikit-learn trains it."""

import numpy as np

from termkernel.decision import constant_decisions
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.svm import linear
from termkernel.svm.blocks import Matrix, Resources


def fit(training: TrainingSet, resources: Resources, C: float) -> Fit:
    """Three or more classes compete in one model; else each stands against the rest."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=C, max_iter=1000)
    blocks = training.blocks
    labels = training.labels

    def fit_one(matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
        model.fit(matrix, positive)
        return model.coef_[0], model.intercept_[0]

    classes_compete = training.single_label and labels.any(axis=0).sum() > 2
    if not (classes_compete and linear.has_common_weights(blocks)):
        return Fit(linear.fit_each_category(blocks, labels, resources, fit_one))
    coefficients = linear.no_coefficients(blocks, labels)
    intercepts = constant_decisions(labels)
    model.fit(linear.joined(blocks, 0), labels.argmax(axis=1))
    coefficients[model.classes_] = model.coef_
    intercepts[model.classes_] = model.intercept_
    return Fit(linear.LinearMachine(blocks, coefficients, intercepts))


LEARNER = Learner(
    fit,
    description="Logistic regression on the texts' {views}",
    keys=("C",),
    slow_imports=("sklearn.linear_model",),
)
