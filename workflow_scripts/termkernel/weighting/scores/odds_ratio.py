import numpy as np

from termkernel.weighting.contingency import Contingency

FORM = "product"


def score(counts: Contingency) -> np.ndarray:
    """ln((A+1)(D+1) / ((B+1)(C+1))) (Mladenić and Grobelnik, 1999, with smoothing)."""
    agreeing = (counts.inside_with + 1) * (counts.outside_without + 1)
    disagreeing = (counts.outside_with + 1) * (counts.inside_without + 1)
    return np.log(agreeing / disagreeing)
