"""Exact bounds on a share (Clopper and Pearson, 1934)."""

from typing import Any

import numpy as np
import scipy

from termkernel.confidence.inference import LEVEL, Estimate


def lower_bound(hits: Any, trials: Any, risk: float) -> np.ndarray:
    return np.where(
        hits > 0, scipy.special.betaincinv(np.maximum(hits, 1e-9), trials - hits + 1, risk), 0
    )


def worth_of(marks: np.ndarray, groups: np.ndarray) -> float:
    """What part of an independent trial a row is worth, if the rows of a group go together."""
    sizes, hits = np.bincount(groups), np.bincount(groups, marks)
    if (count := np.count_nonzero(sizes)) == len(marks):
        return 1.0
    spread = ((hits - marks.mean() * sizes) ** 2).sum() * count / max(count - 1, 1)
    return float(np.clip(marks.var() * len(marks) / spread if spread else 0, count / len(marks), 1))


def proportion(marks: np.ndarray, trials: float) -> Estimate:
    """The share of marked rows, which are worth so many independent `trials`."""
    hits = (share := float(marks.mean())) * trials
    low, short = (float(lower_bound(each, trials, LEVEL / 2)) for each in (hits, trials - hits))
    return Estimate(share, low, 1 - short)
