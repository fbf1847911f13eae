import numpy as np

from termkernel.weighting.contingency import Contingency, ratio

FORM = "product"


def score(counts: Contingency) -> np.ndarray:
    """Information gain: the table's mutual information in bits (Debole and Sebastiani, 2003)."""
    total = counts.total
    information = np.zeros(total.shape)
    for cell, margins in (
        (counts.inside_with, counts.inside * counts.with_term),
        (counts.outside_with, counts.outside * counts.with_term),
        (counts.inside_without, counts.inside * counts.without_term),
        (counts.outside_without, counts.outside * counts.without_term),
    ):
        information += cell * np.log2(np.where(cell > 0, ratio(cell * total, margins), 1))
    return np.maximum(ratio(information, total), 0)
