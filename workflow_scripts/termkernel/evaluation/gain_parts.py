"""A method's gain over the baseline, as the part from its ranking and that from its thresholds.

The ranking's worth is the macro F at break-even thresholds, at which each category is predicted as
often as it occurs. Those are set on the test labels, so this is a diagnosis, and no method's score.
"""

import numpy as np

from termkernel.confidence.jackknife import Jackknife
from termkernel.decision import CERTAIN, assign

PARTS = ("ranking", "threshold")
MOST_STEPS = 30
# Each class moves as if the others stood still. With two classes, half of that is exact.
DAMPING = 0.5


def ranking_worth(
    jackknife: Jackknife, decisions: np.ndarray, pseudo: dict[str, np.ndarray]
) -> np.ndarray:
    """Its pseudo-values, for the `decisions` whose other measures have these `pseudo`-values."""
    if not jackknife.single_label:
        return pseudo["macro_break_even"]
    positives = jackknife.truth.sum(axis=0)
    predicted = [
        assign(at_break_even(values, positives), single_label=True) for values in decisions
    ]
    return jackknife.pseudo_values(np.array(predicted, np.int8))["macro_f1"]


def at_break_even(values: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Shift competing classes' decisions until each wins about as often as it has `positives`.

    The search starts from centred decisions, so a shift of any class beforehand changes nothing.
    """
    # No threshold can help a class that the sample lacked, or the test documents lack.
    competes = (values.max(axis=0) > -CERTAIN / 2) & (positives > 0)
    if competes.sum() < 2:
        return values
    wanted = positives[competes] * len(values) / positives[competes].sum()
    places = np.clip(len(values) - wanted.round().astype(int), 1, len(values) - 1)
    # Classes × documents, for quick sorting. With folds, only some of a class may be constant.
    current = np.ascontiguousarray(values[:, competes].T, float)
    current -= np.array([np.median(row[row > -CERTAIN / 2]) for row in current])[:, None]
    best, least_mismatch = current, np.inf
    for _ in range(MOST_STEPS):
        winners = current.argmax(axis=0)
        mismatch = np.abs(np.bincount(winners, minlength=len(wanted)) - wanted).sum()
        if mismatch < least_mismatch:  # equal decisions can keep the search from settling
            best, least_mismatch = current, mismatch
        if mismatch < 1:
            break
        current = current - DAMPING * _excess(current, winners, places)[:, None]
    shifted = np.full(values.shape, -np.inf)
    shifted[:, competes] = best.T
    return shifted


def _excess(decisions: np.ndarray, winners: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Per class: the fall at which it would lose that many documents to its best rivals."""
    documents = np.arange(decisions.shape[1])
    highest = decisions[winners, documents]
    leads = decisions - highest
    leads[winners, documents] = -np.inf
    leads[winners, documents] = -leads.max(axis=0)
    leads.sort(axis=1)
    classes = np.arange(len(decisions))
    return (leads[classes, places - 1] + leads[classes, places]) / 2
