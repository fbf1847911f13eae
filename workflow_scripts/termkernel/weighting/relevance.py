"""How far each column goes with the labels, by the Hilbert-Schmidt independence criterion.

This is to columns what χ² is to terms. It keeps a column of noise from getting any weight to speak
of, which kernel learning alone would need many labels to do.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

MOST_ROWS = 5000
BY_CHANCE = 2.5  # in standard deviations: what one of a dozen unrelated columns may well reach
FOR_FULL_WEIGHT = 4.0  # beyond that
LEAST = 0.02  # a column may still matter together with others
CLEARLY_LESS = 0.8  # of a squared error


def relevance(matrix: sparse.csr_array, widths: Sequence[int], labels: np.ndarray) -> np.ndarray:
    """For each run of the matrix's columns, with these `widths`: 1 for clear evidence, or more."""
    step = 1 + len(labels) // MOST_ROWS
    runs = pairwise(np.cumsum([0, *widths]))
    scores = np.array([_z_score(matrix[::step, start:end], labels[::step]) for start, end in runs])
    evidence = (scores - BY_CHANCE).clip(0) / FOR_FULL_WEIGHT
    return LEAST + np.minimum(evidence, np.sqrt(evidence))


def has_trend(blocks: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a block of time foretells the mix of later classes better than all the past does.

    New rows are nearest in time to the last block. After a lasting change that helps, but a burst
    would be taken to go on for ever.
    """
    errors = np.zeros(2)
    for block in range(1, blocks.max(initial=0)):
        later = labels[blocks > block]
        forecasts = np.array([labels[x].mean(axis=0) for x in (blocks == block, blocks <= block)])
        errors += len(later) * ((forecasts - later.mean(axis=0)) ** 2).sum(axis=1)
    of_recent, of_all = errors
    return bool(of_recent < CLEARLY_LESS * of_all)


def _z_score(features: sparse.csr_array, labels: np.ndarray) -> float:
    """The squared covariance of features and labels, against its mean and spread if unrelated."""
    rows = len(labels)
    if rows < 3:
        return 0.0
    targets = labels - labels.mean(axis=0)
    means = features.mean(axis=0)
    products = features.T @ features / rows
    feature_trace = products.trace() - means @ means
    feature_square = (products**2).sum() - 2 * means @ products @ means + (means @ means) ** 2
    label_covariance = targets.T @ targets / rows

    statistic = ((features.T @ targets) ** 2).sum() * (rows - 1) / rows**2
    variance = 2 * feature_square * (label_covariance**2).sum()
    if variance < 1e-12:  # one of the two is constant
        return 0.0
    return float((statistic - feature_trace * label_covariance.trace()) / np.sqrt(variance))
