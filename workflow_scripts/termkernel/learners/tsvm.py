"""The transductive SVM, a semi-supervised learner (Joachims, 1999)."""

from typing import Any

import numpy as np

from termkernel.errors import TermKernelError, suggest
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.svm.blocks import Resources
from termkernel.svm.transduction import train_transductive

Fractions = float | dict[str, float] | None


def fit(
    training: TrainingSet,
    resources: Resources,
    C: float,
    unlabelled_weight: float,
    positive_fraction: Fractions,
    **_: Any,  # the keys that have chosen the unlabelled rows
) -> Fit:
    fractions = _positive_fractions(training, positive_fraction)
    machine, _guesses = train_transductive(
        training.blocks, training.labels, resources, C, fractions, unlabelled_weight
    )
    return Fit(machine)


def _positive_fractions(training: TrainingSet, given: Fractions) -> np.ndarray:
    """Per category: the given fraction, or else that of the labelled rows."""
    if isinstance(given, float):
        return np.full(len(training.categories), given)
    fractions = dict(zip(training.categories, training.labels.mean(axis=0), strict=True))
    for name, fraction in (given or {}).items():
        if name not in fractions:
            hint = suggest(name, fractions)
            raise TermKernelError(f"positive_fraction: no category '{name}'. {hint}")
        fractions[name] = fraction
    return np.array(list(fractions.values()))


LEARNER = Learner(
    fit,
    description=(
        "An SVM that compares texts by {views}, and also guesses labels for unlabelled texts"
    ),
    keys=(
        "C",
        "sigma",
        "sigma_factor",
        "unlabelled",
        "max_unlabelled",
        "unlabelled_weight",
        "positive_fraction",
    ),
    slow_imports=("termkernel.svm.loops",),
    relative_time=20,
)
