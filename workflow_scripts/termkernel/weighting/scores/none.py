import numpy as np

from termkernel.weighting.contingency import Contingency

FORM = "one_plus"
POOL = "max"


def score(counts: Contingency) -> np.ndarray:
    """No term is favoured, so M = I."""
    return np.zeros(counts.inside_with.shape)
