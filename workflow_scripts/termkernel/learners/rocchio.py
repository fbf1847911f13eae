"""Rocchio's classifier: a text's cosine with each category's prototype.

A prototype is the mean of the category's texts, less `negative_weight` times the mean of the
others. The default is the usual γ/β = 4/16, and 0 gives the centroid classifier. Negative
components are kept.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import NOT_NEGATIVE, parameter
from termkernel.svm import linear
from termkernel.svm.blocks import Matrix, Resources, squared_lengths

LEAST_GAP = 1e-3  # between the mean cosines of two sides that look alike


@dataclass(frozen=True)
class Parameters:
    negative_weight: float = parameter(0.25, NOT_NEGATIVE, "γ/β: how far the other texts count")


def fit(training: TrainingSet, resources: Resources, params: Parameters) -> Fit:
    """Cosines are compared as they are only if the classes compete under one M."""
    blocks = [block._replace(normalize=True) for block in training.blocks]
    labels = training.labels
    if training.single_label and linear.has_common_weights(blocks):
        return Fit(linear.fit_together(blocks, labels, partial(_fit_all, params)))
    return Fit(linear.fit_each_category(blocks, labels, resources, partial(_fit_one, params)))


def _fit_all(params: Parameters, matrix: Matrix, classes: np.ndarray) -> tuple[np.ndarray, float]:
    members = np.unique(classes)[:, None] == classes
    fitted = [_prototype(params, matrix, positive) for positive in members]
    prototypes, cosines = map(np.array, zip(*fitted, strict=True))
    return _as_margins(prototypes, cosines.ravel(), members.ravel())


def _fit_one(params: Parameters, matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
    return _as_margins(*_prototype(params, matrix, positive), positive)


def _prototype(
    params: Parameters, matrix: Matrix, positive: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """At unit length; and each row's cosine with it, less what the row itself has added to it."""
    prototype = np.zeros(matrix.shape[1])
    products = np.zeros(matrix.shape[0])
    squares = squared_lengths(matrix)
    for side, weight in (positive, 1), (~positive, -params.negative_weight):
        size = side.sum()
        centroid = matrix.T @ side / max(size, 1)
        with_centroid = matrix @ centroid
        if size > 1:
            with_centroid[side] = (size * with_centroid[side] - squares[side]) / (size - 1)
        prototype += weight * centroid
        products += weight * with_centroid
    length = np.linalg.norm(prototype) or 1
    return prototype / length, products / length


def _as_margins(
    prototypes: np.ndarray, cosines: np.ndarray, positive: np.ndarray
) -> tuple[np.ndarray, float]:
    """0 is the cut that as many rows pass as are positive, and the two sides' means are 2 apart."""
    if positive.all():
        return prototypes, 0.0
    negatives = (~positive).sum()
    cut = np.sort(cosines)[negatives - 1 : negatives + 1].mean()
    scale = 2 / max(cosines[positive].mean() - cosines[~positive].mean(), LEAST_GAP)
    return scale * prototypes, -scale * cut


LEARNER = Learner(fit, "Rocchio's classifier on the texts' {views}", Parameters)
