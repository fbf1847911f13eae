"""The transductive SVM, a semi-supervised learner (Joachims, 1999)."""

from dataclasses import dataclass

import numpy as np

from termkernel.errors import TermKernelError, suggest
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import POSITIVE, PROPER_FRACTION, Cost, SemiSupervised, key
from termkernel.svm.blocks import Resources
from termkernel.svm.transduction import train_transductive

Fractions = float | dict[str, float] | None


@dataclass(frozen=True)
class Parameters(Cost, SemiSupervised):
    unlabelled_weight: float = key(0.005, POSITIVE)
    positive_fraction: Fractions = key(None, PROPER_FRACTION)


def fit(training: TrainingSet, resources: Resources, params: Parameters) -> Fit:
    fractions = _positive_fractions(training, params.positive_fraction)
    machine, _guesses = train_transductive(
        training.blocks, training.labels, resources, params.C, fractions, params.unlabelled_weight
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
    parameters=Parameters,
    has_kernels=True,
    slow_imports=("termkernel.svm.loops",),
    relative_time=20,
)
