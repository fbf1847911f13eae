"""Complement naive Bayes (Rennie, Shih, Teevan and Karger, 2003)."""

import numpy as np
from sklearn.naive_bayes import ComplementNB

from termkernel.decision import constant_decisions
from termkernel.svm import linear
from termkernel.svm.blocks import Block, Machine, Matrix, Resources
from termkernel.views.sample import Sample


def fit(blocks: list[Block], sample: Sample, resources: Resources, alpha: float) -> Machine:
    """Classes compete in one model if each document has one; else each stands against the rest."""
    model, labels = ComplementNB(alpha=alpha), sample.labels
    blocks = [b._replace(weights=np.abs(b.weights)) for b in blocks]  # counts cannot be negative

    def fit_one(matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
        against, in_favour = model.fit(matrix, positive).feature_log_prob_
        return in_favour - against, 0.0

    if not sample.single_label or not linear.shares_weights(blocks):
        return linear.fit_each_category(blocks, labels, resources, fit_one)
    coefficients = linear.no_coefficients(blocks, labels)
    model.fit(linear.joined(blocks, 0), labels.argmax(axis=1))
    # Centring changes no ranking of the classes, and makes 0 a neutral score.
    coefficients[model.classes_] = model.feature_log_prob_ - model.feature_log_prob_.mean(axis=0)
    return linear.LinearMachine(blocks, coefficients, constant_decisions(labels))
