import numpy as np

from termkernel.weighting.contingency import Contingency

FORM = "product"


def score(counts: Contingency) -> np.ndarray:
    """Relevance frequency, log₂(2 + A / max(1, B)) (Lan, Tan, Su and Lu, 2009)."""
    return np.log2(2 + counts.inside_with / np.maximum(1, counts.outside_with))
