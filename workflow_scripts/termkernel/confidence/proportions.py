"""Exact bounds on a proportion (Clopper and Pearson, 1934), and the effective sample size."""

from typing import Any

import numpy as np
import scipy

from termkernel.confidence.inference import LEVEL, Estimate


def lower_bound(hits: Any, trials: Any, risk: float) -> np.ndarray:
    bound = scipy.special.betaincinv(np.maximum(hits, 1e-9), trials - hits + 1, risk)
    return np.where(hits > 0, bound, 0)


def bounds(hits: Any, trials: Any) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval."""
    return lower_bound(hits, trials, LEVEL / 2), 1 - lower_bound(trials - hits, trials, LEVEL / 2)


def effective_fraction(values: np.ndarray, groups: np.ndarray, risk: float = LEVEL / 2) -> float:
    """The effective sample size over the number of rows, if the rows of a group go together.

    `values` has a number for each row, or several, whose variances are pooled. Few groups say
    little of their own variance, so a bound with this `risk` gets fewer rows still (Korn and
    Graubard, 1998).
    """
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = len(sizes)
    if count == len(values):
        return 1.0
    deviations = values - values.mean(axis=0)
    by_group = np.zeros((count, *values.shape[1:]))
    np.add.at(by_group, group_of, deviations)
    between_groups = (by_group**2).sum() * count / max(count - 1, 1)
    ratio = count / len(values)  # if the values show nothing, each group counts as one row
    if count > 1 and between_groups:
        if_all_alike = len(values) / (sizes**2).sum()
        ratio = max((deviations**2).sum() / between_groups, if_all_alike)
    of_rows, of_groups = scipy.special.stdtrit([len(values) - 1, max(count - 1, 1)], risk)
    return float(min(ratio * (of_rows / of_groups) ** 2, 1))


def proportion(marks: np.ndarray, trials: float) -> Estimate:
    """The fraction of marked rows, whose effective sample size is `trials`."""
    fraction = float(marks.mean())
    return Estimate(fraction, *map(float, bounds(fraction * trials, trials)))
