"""Which rows to label next. Nothing here is given the labels of the candidates."""

from dataclasses import replace

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

from termkernel.decision import sureness
from termkernel.labelling.similarity import similarity
from termkernel.model.model import Model
from termkernel.settings.method import Method
from termkernel.svm.least_squares import Mixture
from termkernel.views.sample import Sample

MOST_CANDIDATES = 5000  # a larger pool is sampled
MOST_LABELLED = 3000  # of those that the variance is conditioned on
# docs/labelling.md says how these were chosen.
UNSURE_PART = 1 / 3
NOISE = 0.3


def has_two_classes(labels: np.ndarray) -> bool:
    return bool((labels != labels[:1]).any())


def choose(
    method: Method, sample: Sample, model: Model | None, candidates: np.ndarray, count: int,
    rng: np.random.Generator,
) -> np.ndarray:  # fmt: skip
    """Return `count` candidates, best first: unsure and varied, or without a model, typical.

    `candidates` are rows of the sample's collection.
    """
    candidates = rng.permutation(candidates)[: max(MOST_CANDIDATES, count)]
    if model:
        decisions = model.decide(replace(sample.texts, rows=candidates))
        candidates = candidates[np.argsort(sureness(decisions, model.single_label), kind="stable")]
    unsure = max(int(UNSURE_PART * len(candidates)), min(3 * count, MOST_CANDIDATES), count)
    shortlist = candidates[:unsure]
    labelled = sample.take(rng.permutation(len(sample.labels))[:MOST_LABELLED])
    with threadpool_limits(1):  # threads would change the rounding
        kernel = similarity(method, labelled, shortlist, model)
        covariance = _left_unknown(kernel, len(labelled.labels), len(shortlist))
        return shortlist[_most_telling(covariance, min(count, len(shortlist)))]


def _left_unknown(kernel: Mixture, labelled: int, others: int) -> np.ndarray:
    """The covariance of the other rows' decisions, given the labelled rows'."""
    known, rest = np.split(np.arange(labelled + others), [labelled])
    factor = linalg.cholesky(kernel.gram(known, known) + NOISE * np.eye(labelled), lower=True)
    explained = linalg.solve_triangular(factor, kernel.gram(known, rest), lower=True)
    return kernel.gram(rest, rest) - explained.T @ explained


def _most_telling(covariance: np.ndarray, count: int) -> list[int]:
    """One by one, the row whose label would remove the most variance from all the rows."""
    variances, squares = np.diag(covariance) + NOISE, (covariance**2).sum(axis=1)
    removed, picks = np.zeros((count, len(covariance))), list[int]()
    for step in range(count):
        gains = squares / variances
        gains[picks] = -np.inf
        picks.append(pick := int(gains.argmax()))
        earlier = removed[:step]  # what is left is covariance - earlierᵀ earlier
        part = (covariance[pick] - earlier[:, pick] @ earlier) / np.sqrt(variances[pick])
        squares += part**2 * (part @ part) - 2 * part * (
            covariance @ part - earlier @ part @ earlier
        )
        variances -= part**2
        removed[step] = part
    return picks
