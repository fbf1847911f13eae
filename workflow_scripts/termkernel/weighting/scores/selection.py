import numpy as np

from termkernel.weighting.contingency import Contingency
from termkernel.weighting.scores import chi2

FORM = "select"
POOL = "max"


def score(counts: Contingency) -> np.ndarray:
    """χ²; terms are ranked by its largest value over the categories."""
    return chi2.score(counts)
