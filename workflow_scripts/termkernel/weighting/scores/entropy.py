import numpy as np

from termkernel.weighting.contingency import Contingency, ratio

FORM = "one_plus"


def score(counts: Contingency) -> np.ndarray:
    """E = A/(A+C) · (1 - H(p)), where p = (A/(A+C)) / (A/(A+C) + B/(B+D)) and H is in bits.

    >>> score(Contingency(*np.array([[40.0], [10], [60], [890]]))).round(4)
    array([0.3283])
    """
    inside_rate = ratio(counts.inside_with, counts.inside)
    outside_rate = ratio(counts.outside_with, counts.outside)
    p = ratio(inside_rate, inside_rate + outside_rate)
    entropy = -sum(share * np.log2(np.where(share > 0, share, 1)) for share in (p, 1 - p))
    return inside_rate * (1 - entropy)
