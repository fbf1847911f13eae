import numpy as np
from scipy.special import ndtri

from termkernel.weighting.contingency import Contingency, ratio

FORM = "product"
LEAST_RATE = 0.0005


def score(counts: Contingency) -> np.ndarray:
    """Bi-normal separation, |Φ⁻¹(A/(A+C)) - Φ⁻¹(B/(B+D))| with clipped rates (Forman, 2008)."""
    rates = ratio(counts.inside_with, counts.inside), ratio(counts.outside_with, counts.outside)
    inside, outside = ndtri(np.clip(rates, LEAST_RATE, 1 - LEAST_RATE))
    return np.abs(inside - outside)
