import numpy as np

from termkernel.weighting.contingency import Contingency, ratio
from termkernel.weighting.scores import chi2

FORM = "one_plus"


def score(counts: Contingency) -> np.ndarray:
    """φ² = χ²/N, which stays between 0 and 1 however large the sample."""
    return ratio(chi2.score(counts), counts.total)
