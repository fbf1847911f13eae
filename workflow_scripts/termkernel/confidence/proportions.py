"""Exact bounds on a proportion (Clopper and Pearson, 1934), and the effective sample size."""

from typing import Any

import numpy as np
import scipy

from termkernel.confidence.inference import LEVEL, Estimate


def lower_bound(hits: Any, trials: Any, risk: float) -> np.ndarray:
    bound = scipy.special.betaincinv(np.maximum(hits, 1e-9), trials - hits + 1, risk)
    return np.where(hits > 0, bound, 0)


def effective_fraction(marks: np.ndarray, groups: np.ndarray) -> float:
    """The effective sample size over the number of rows, if the rows of a group go together."""
    sizes = np.bincount(groups)
    hits = np.bincount(groups, marks)
    count = np.count_nonzero(sizes)
    if count == len(marks):
        return 1.0
    if_independent = marks.var() * len(marks)
    between_groups = ((hits - marks.mean() * sizes) ** 2).sum() * count / max(count - 1, 1)
    ratio = if_independent / between_groups if between_groups else 0
    return float(np.clip(ratio, count / len(marks), 1))


def proportion(marks: np.ndarray, trials: float) -> Estimate:
    """The fraction of marked rows, whose effective sample size is `trials`."""
    fraction = float(marks.mean())
    hits = fraction * trials
    low = float(lower_bound(hits, trials, LEVEL / 2))
    high = 1 - float(lower_bound(trials - hits, trials, LEVEL / 2))
    return Estimate(fraction, low, high)
