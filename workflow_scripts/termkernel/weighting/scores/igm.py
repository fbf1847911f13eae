import numpy as np

from termkernel.weighting.contingency import Contingency, ratio

FORM = "product"
POOL = "max"  # every category has the same scores
IS_SEPARABLE = False
LAMBDA = 7


def score(counts: Contingency) -> np.ndarray:
    """1 + λ f₁ / Σ r fᵣ, with the inverse gravity moment (Chen, Zhang, Long and Zhang, 2016).

    fᵣ counts the term's documents in the category that has the r-th most of them.
    """
    frequencies = counts.inside_with
    if len(frequencies) == 1:  # the rest is the second class
        frequencies = np.vstack([frequencies, counts.outside_with])
    descending = np.sort(frequencies, axis=0)[::-1]
    moment = np.arange(1, len(descending) + 1) @ descending
    return np.broadcast_to(1 + LAMBDA * ratio(descending[0], moment), counts.inside_with.shape)
