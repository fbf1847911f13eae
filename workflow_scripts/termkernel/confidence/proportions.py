"""Exact bounds on a share (Clopper and Pearson, 1934)."""

from typing import Any

import numpy as np
from scipy.special import betaincinv

from termkernel.confidence.inference import LEVEL, Estimate


def lower_bound(hits: Any, trials: Any, risk: float) -> np.ndarray:
    return np.where(hits > 0, betaincinv(np.maximum(hits, 1e-9), trials - hits + 1, risk), 0)


def proportion(marks: np.ndarray, trials: float) -> Estimate:
    """The share of marked rows, which are worth so many independent `trials`."""
    hits = (share := float(marks.mean())) * trials
    low, short = (float(lower_bound(each, trials, LEVEL / 2)) for each in (hits, trials - hits))
    return Estimate(share, low, 1 - short)
