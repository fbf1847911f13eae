"""Complement naive Bayes (Rennie, Shih, Teevan and Karger, 2003)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termkernel.config.method import View
from termkernel.errors import TermKernelError
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import POSITIVE, key
from termkernel.svm import linear
from termkernel.svm.blocks import Matrix, Resources


@dataclass(frozen=True)
class Parameters:
    alpha: float = key(1.0, POSITIVE)


def fit(training: TrainingSet, resources: Resources, params: Parameters) -> Fit:
    """Classes compete in one model if each document has one; else each stands against the rest."""
    from sklearn.naive_bayes import ComplementNB

    model = ComplementNB(alpha=params.alpha)
    labels = training.labels
    # Counts cannot be negative.
    blocks = [block._replace(term_weights=np.abs(block.term_weights)) for block in training.blocks]

    def fit_one(matrix: Matrix, positive: np.ndarray) -> tuple[np.ndarray, float]:
        against, in_favour = model.fit(matrix, positive).feature_log_prob_
        return in_favour - against, 0.0

    def fit_all(matrix: Matrix, classes: np.ndarray) -> tuple[np.ndarray, float]:
        scores = model.fit(matrix, classes).feature_log_prob_
        # Centring changes no ranking of the classes, and makes 0 a neutral score.
        return scores - scores.mean(axis=0), 0.0

    if training.single_label and linear.has_common_weights(blocks):
        return Fit(linear.fit_together(blocks, labels, fit_all))
    return Fit(linear.fit_each_category(blocks, labels, resources, fit_one))


def check_views(views: Sequence[View]) -> None:
    for view in views:
        if not view.has_terms:
            raise TermKernelError(f"{view.kind} has no terms to weight or count.")


LEARNER = Learner(
    fit,
    description="Complement naive Bayes on the texts' {views}",
    parameters=Parameters,
    check_views=check_views,
    slow_imports=("sklearn.naive_bayes",),
)
