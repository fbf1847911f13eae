"""Pool-based active learning: the query strategy of `suggest` and of the experiment.

Uncertainty sampling makes a shortlist, and greedy variance reduction takes a varied batch from it.
Nothing here is given the labels of the candidates.

The shortlist has the candidates with the smallest gap between the two best classes, or with several
labels to a text the margin nearest to 0. Let C be the covariance of their decisions in a Gaussian
process on the method's views, given the labelled rows and the picks so far. The next pick is the
row i with the highest Σⱼ Cᵢⱼ² / (Cᵢᵢ + NOISE_VARIANCE). So a batch has few outliers.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import linalg

from termkernel.config.method import Method
from termkernel.data.duplicates import duplicate_groups, near_pairs, sketches
from termkernel.decision import certainty
from termkernel.features.sample import Sample
from termkernel.labelling.similarity import similarity
from termkernel.model.model import Scorer
from termkernel.svm.least_squares import KernelSum
from termkernel.svm.threads import one_blas_thread

MOST_LABELLED = 3000  # of those that the variance is conditioned on
# These two were chosen on the training files of the public corpora.
SHORTLIST_FRACTION = 1 / 3
NOISE_VARIANCE = 0.3

MOST_CANDIDATES = 5000  # a larger pool is sampled


def query(
    method: Method,
    sample: Sample,
    model: Scorer | None,
    candidates: np.ndarray,
    count: int,
    rng: np.random.Generator,
    also_taken: Sequence[int] | np.ndarray = (),
    never_duplicates: Collection[int] = (),
) -> np.ndarray:
    """Return up to `count` candidates, best first: unsure and varied, or without a model, typical.

    All rows are those of the sample's collection. Duplicates of each other, of the labelled rows
    and of those `also_taken` are passed over, so there may be fewer.
    """
    candidates = rng.permutation(candidates)[: max(MOST_CANDIDATES, count)]
    taken = np.r_[sample.texts.rows, also_taken].astype(int)
    candidates = without_duplicates(candidates, taken, sample.texts.identities(), never_duplicates)
    if not (count and len(candidates)):
        return candidates[:0]
    if model:
        decisions = model.decide(replace(sample.texts, rows=candidates))
        candidates = candidates[np.argsort(certainty(decisions, model.single_label), kind="stable")]
    length = max(int(SHORTLIST_FRACTION * len(candidates)), min(3 * count, MOST_CANDIDATES), count)
    shortlist = candidates[:length]
    labelled = sample.take(rng.permutation(len(sample.labels))[:MOST_LABELLED])
    with one_blas_thread():
        kernel = similarity(method, labelled, shortlist, model)
        covariance = _posterior_covariance(kernel, len(labelled.labels), len(shortlist))
        return shortlist[greedy_variance_reduction(covariance, min(count, len(shortlist)))]


def greedy_variance_reduction(covariance: np.ndarray, count: int) -> list[int]:
    """One by one, the row whose label would remove the most variance from all the rows.

    What is left after some picks is `covariance - removedᵀ removed`. Only its diagonal and its
    rows' sums of squares are needed, so only they are kept up.
    """
    variances = np.diag(covariance) + NOISE_VARIANCE
    squares = (covariance**2).sum(axis=1)
    removed = np.zeros((count, len(covariance)))
    picks: list[int] = []
    for step in range(count):
        gains = squares / variances
        gains[picks] = -np.inf
        pick = int(gains.argmax())
        picks.append(pick)
        earlier = removed[:step]
        part = (covariance[pick] - earlier[:, pick] @ earlier) / np.sqrt(variances[pick])
        left_times_part = covariance @ part - earlier @ part @ earlier
        squares += part**2 * (part @ part) - 2 * part * left_times_part
        variances -= part**2
        removed[step] = part
    return picks


def _posterior_covariance(kernel: KernelSum, labelled: int, others: int) -> np.ndarray:
    """Of the other rows' decisions in a Gaussian process, given the labelled rows'."""
    known, rest = np.split(np.arange(labelled + others), [labelled])
    noisy = kernel.gram(known, known) + NOISE_VARIANCE * np.eye(labelled)
    factor = linalg.cholesky(noisy, lower=True)
    explained = linalg.solve_triangular(factor, kernel.gram(known, rest), lower=True)
    return kernel.gram(rest, rest) - explained.T @ explained


def number_copies(texts: Iterable[str], is_exempt: Sequence[bool] | np.ndarray) -> np.ndarray:
    """One number for the rows that need only one label between them. An exempt row has its own."""
    numbers = duplicate_groups(texts)
    exempt = np.flatnonzero(is_exempt)
    numbers[exempt] = len(numbers) + exempt
    return numbers


def without_copies(rows: np.ndarray, taken: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The `rows`, in their order, less the copies of a `taken` row or of an earlier one."""
    rows = rows[~np.isin(copies[rows], copies[taken])]
    _, first = np.unique(copies[rows], return_index=True)
    return rows[np.sort(first)]


def without_duplicates(
    rows: np.ndarray, taken: np.ndarray, texts: Sequence[str], exempt: Collection[int]
) -> np.ndarray:
    """The same, less near-duplicates too, unless that would leave no row."""
    both = np.r_[taken, rows]
    copies = np.empty(len(texts), int)
    copies[both] = number_copies((texts[row] for row in both), [row in exempt for row in both])
    rows = without_copies(rows, taken, copies)
    twins = earlier_twins(rows, taken, texts)
    distinct = np.array([row for row in rows if row not in twins or row in exempt], int)
    return distinct if len(distinct) else rows


def earlier_twins(rows: np.ndarray, taken: np.ndarray, texts: Sequence[str]) -> dict[int, int]:
    """For each of the `rows` that has one: a near-duplicate that is `taken`, or comes earlier."""
    both = np.r_[taken, rows].tolist()
    marks = sketches(texts[row] for row in both)
    twins: dict[int, int] = {}
    for position, twin in sorted(near_pairs(marks[len(taken) :], marks).tolist()):
        if twin < len(taken) + position:
            twins.setdefault(int(rows[position]), both[twin])
    return twins
