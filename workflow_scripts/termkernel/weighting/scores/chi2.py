import numpy as np

from termkernel.weighting.contingency import Contingency, ratio

FORM = "one_plus"


def score(counts: Contingency) -> np.ndarray:
    """χ² = N (AD - CB)² / ((A+C)(B+D)(A+B)(C+D)), or 0 if a margin is empty.

    >>> score(Contingency(*np.array([[40.0], [10], [60], [890]]))).round(4)
    array([286.5497])
    """
    agreeing = counts.inside_with * counts.outside_without
    disagreeing = counts.inside_without * counts.outside_with
    margins = counts.inside * counts.outside * counts.with_term * counts.without_term
    return ratio(counts.total * (agreeing - disagreeing) ** 2, margins)
