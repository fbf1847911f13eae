import numpy as np

from termkernel.weighting.contingency import Contingency

FORM = "product"
REPRESENTATION = "binary"


def score(counts: Contingency) -> np.ndarray:
    """The log-count ratio ln((p/‖p‖₁) / (q/‖q‖₁)), p = A+1, q = B+1 (Wang and Manning, 2012).

    The norms run over the terms that occur in the sample.
    """
    occurs = counts.with_term > 0
    inside, outside = (
        cell / np.maximum((cell * occurs).sum(axis=-1, keepdims=True), 1)
        for cell in (counts.inside_with + 1, counts.outside_with + 1)
    )
    return np.log(inside / outside)
