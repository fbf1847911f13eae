"""Logistic regression, as scikit-learn trains it."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from termkernel.decision import constant_decisions
from termkernel.svm import linear
from termkernel.svm.blocks import Block, Machine, Matrix, Resources
from termkernel.views.sample import Sample


def fit(blocks: list[Block], sample: Sample, resources: Resources, C: float) -> Machine:
    """Three or more classes compete in one model; else each stands against the rest."""
    model, labels = LogisticRegression(C=C, max_iter=1000), sample.labels

    def fit_one(matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
        return model.fit(matrix, positive).coef_[0], model.intercept_[0]

    if not (sample.single_label and linear.shares_weights(blocks) and labels.any(axis=0).sum() > 2):
        return linear.fit_each_category(blocks, labels, resources, fit_one)
    coefficients, intercepts = linear.no_coefficients(blocks, labels), constant_decisions(labels)
    model.fit(linear.joined(blocks, 0), labels.argmax(axis=1))
    coefficients[model.classes_], intercepts[model.classes_] = model.coef_, model.intercept_
    return linear.LinearMachine(blocks, coefficients, intercepts)
