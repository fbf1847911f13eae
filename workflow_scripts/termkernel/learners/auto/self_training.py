"""Self-training, a semi-supervised step: the surest guesses on unlabelled texts become examples.

They get a larger λ than labels usually have, and so count for less.
"""

import numpy as np

from termkernel.decision import assign, certainty
from termkernel.learners.auto.parameters import Parameters
from termkernel.learners.auto.solving import Examples

NO_CLASS = -1


def is_precise_enough(margins: np.ndarray, labels: np.ndarray, params: Parameters) -> bool:
    """With several labels to a text, one that is mostly predicted in error would only spread."""
    predicted = margins > 0
    return (predicted & labels).sum() >= params.least_precision * predicted.sum()


def pseudo_label(
    rows: np.ndarray, margins: np.ndarray, single_label: bool, params: Parameters
) -> Examples:
    guesses = assign(margins, single_label)
    best_class = np.where(guesses.any(axis=1), margins.argmax(axis=1), NO_CLASS)
    sure = _surest(best_class, certainty(margins, single_label), params.pseudo_label_fraction)
    return Examples.alone(rows[sure], guesses[sure], params.pseudo_label_ridge)


def pseudo_label_from_names(
    rows: np.ndarray, margins: np.ndarray, fraction: float, params: Parameters
) -> Examples:
    """A text far from every name may have a wide gap too, so here the best margin decides."""
    sure = _surest(margins.argmax(axis=1), margins.max(axis=1), fraction)
    guesses = assign(margins[sure], single_label=True)
    return Examples.alone(rows[sure], guesses, params.dataless_ridge)


def _surest(best_class: np.ndarray, sureness: np.ndarray, fraction: float) -> np.ndarray:
    """Take the same fraction of each class's guesses, so that no class is crowded out."""
    surest_first = np.argsort(-sureness, kind="stable")
    taken = []
    for each in np.unique(best_class):
        members = surest_first[best_class[surest_first] == each]
        taken.append(members[: int(fraction * len(members))])
    return np.concatenate(taken)
