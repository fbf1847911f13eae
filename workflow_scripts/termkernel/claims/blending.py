"""A machine's labels as a part of the predictor that a prevalence rests on.

Where a row has such a label, its prediction is a weighted mean of that and the model's
probability. People's labels choose the weight, out of fold. So the blend is one more cross-fitted
predictor, whose errors they correct like any other's.

With the probability p and the machine's label m, the blend is p + μ (m - p). Each category has its
own μ from 0 to 1, which minimises the variance of people's labels less the blend. It is drawn to
the μ of all categories together, so that a rare one borrows from the others. A machine that is no
better than chance gets about 0.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.claims.sampling import OF_CLASSES, Moments
from termkernel.data.classes import label_matrix

Answer = tuple[str, ...] | None  # a machine's labels of one row

# A category's weight is drawn to the common one, and that to 0, as by so many further rows on
# which the machine flatly contradicts the model.
PULL_TO_COMMON = 2.0
PULL_TO_ZERO = 1.0


class MachineLabels(NamedTuple):
    labels: np.ndarray  # rows × categories
    is_given: np.ndarray

    @classmethod
    def of(cls, answers: Sequence[Answer], categories: Sequence[str]) -> Self:
        labels = label_matrix([each or () for each in answers], categories)
        return cls(labels, np.array([each is not None for each in answers], bool))

    def take(self, rows: Sequence[int] | np.ndarray) -> "MachineLabels":
        return MachineLabels(self.labels[rows], self.is_given[rows])

    def steps(self, signs: np.ndarray) -> np.ndarray:
        """From the model's probabilities to these labels, where there are any; else 0."""
        steps = np.zeros(signs.shape)
        steps[:, OF_CLASSES] = (self.labels - signs[:, OF_CLASSES]) * self.is_given[:, None]
        return steps

    def agreement(self, signs: np.ndarray) -> np.ndarray:
        """For the rows that have labels, a column of the model's probability for those."""
        return (self.labels * signs[:, OF_CLASSES]).sum(axis=1, keepdims=True)[self.is_given]


class TrainingMachine(NamedTuple):
    """What a model keeps of the machine whose labels it was fitted with."""

    labelled: MachineLabels  # of the predictor's rows
    rows: int  # how many it had labelled in all,
    counts: np.ndarray  # and how many of them with each category

    def stored(self) -> dict[str, Any]:
        labels, is_given = (each.astype(np.uint8) for each in self.labelled)
        return {"labels": labels, "given": is_given, "rows": self.rows, "counts": self.counts}

    @classmethod
    def restore(cls, stored: dict[str, Any], shape: tuple[int, ...]) -> Self:
        labelled = MachineLabels(stored["labels"].astype(bool), stored["given"].astype(bool))
        shapes = labelled.labels.shape, labelled.is_given.shape + stored["counts"].shape
        if shapes != (shape, shape):
            raise ValueError("The machine's labels do not fit the labelled rows.")
        return cls(labelled, int(stored["rows"]), stored["counts"])


class MachineMoments(NamedTuple):
    """What a blend needs of the new rows, whose weights are not known while they are streamed."""

    steps: Moments
    ends: Moments  # of the signs after the whole steps
    is_given: Moments
    agreement: Moments

    @classmethod
    def of(cls, machine: MachineLabels, signs: np.ndarray) -> Self:
        steps = machine.steps(signs)
        columns = steps, signs + steps, machine.is_given[:, None], machine.agreement(signs)
        return cls(*map(Moments.of, columns))

    def joined(self, others: "MachineMoments") -> "MachineMoments":
        return MachineMoments(*map(Moments.joined, self, others))


class LabelBlend(NamedTuple):
    machine: MachineLabels  # of the labelled rows
    signs: np.ndarray  # theirs, each with the weights of the other folds
    weights: np.ndarray  # of the machine, per sign: the folds' mean, for new rows

    @classmethod
    def of(
        cls,
        machine: MachineLabels,
        signs: np.ndarray,
        truth: np.ndarray,
        folds: np.ndarray,
        is_random: np.ndarray,
    ) -> Self:
        steps = machine.steps(signs)
        errors = truth - signs[:, OF_CLASSES]
        weights = np.zeros(signs.shape)
        for fold in np.unique(folds):
            others = is_random & (folds != fold)
            weights[folds == fold, OF_CLASSES] = _weights(steps[others, OF_CLASSES], errors[others])
        return cls(machine, signs + weights * steps, weights[is_random].mean(axis=0))

    def of_new_rows(self, own: Moments, machine: MachineMoments) -> Moments:
        """From the moments of the model's `own` signs."""
        weights, rest = self.weights, 1 - self.weights
        variance = rest * own.variance + weights * machine.ends.variance
        variance -= weights * rest * machine.steps.variance
        return Moments(own.rows, own.mean + weights * machine.steps.mean, variance.clip(0))


def _weights(steps: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Per category, the part of the step to the machine's label that leaves the least variance."""
    steps = steps - steps.sum(axis=0) / max(len(steps), 1)
    products, squares = (steps * errors).sum(axis=0), (steps**2).sum(axis=0)
    common = products.sum() / (squares.sum() + PULL_TO_ZERO)
    return ((products + PULL_TO_COMMON * common) / (squares + PULL_TO_COMMON)).clip(0, 1)
