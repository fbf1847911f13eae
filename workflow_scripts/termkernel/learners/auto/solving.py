"""The least-squares SVM: its examples, its solution, and its out-of-fold decisions.

The targets Y are 1 for a text's classes and 0 for the others. With A = (K + diag(λ))⁻¹ and α = AY,
the *decisions* for a text x are f = K(x, examples) · α. Had row i been left out of training, it
would have got Yᵢ - αᵢ / Aᵢᵢ, and the rows of a group g would have got Yg - Agg⁻¹ αg. So
leave-one-out is exact, and costs no further fit.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from termkernel.learners.auto.class_balancing import MarginScale
from termkernel.learners.protocol import RowSets, TrainingSet
from termkernel.svm.blocks import number_rows
from termkernel.svm.least_squares import ALONE, KernelSum, solve, solve_with_leave_one_out


@dataclass(frozen=True)
class Examples:
    """Labelled texts, class names or pseudo-labelled texts, each with its target."""

    rows: np.ndarray  # in the blocks
    targets: np.ndarray  # examples × categories: 1 where a category applies, else 0
    ridge: np.ndarray  # each one's λ: the larger, the less it is trusted
    groups: np.ndarray  # one number for those that are left out together

    @classmethod
    def alone(cls, rows: np.ndarray, targets: np.ndarray, ridge: float) -> Self:
        return cls(rows, targets, np.full(len(rows), ridge), np.full(len(rows), ALONE))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray) -> "Examples":
        return Examples(*(array[positions] for array in vars(self).values()))

    def followed_by(self, others: "Examples") -> "Examples":
        pairs = zip(vars(self).values(), vars(others).values(), strict=True)
        return Examples(*map(np.concatenate, pairs))

    def dual_coefficients(self, kernel: KernelSum) -> np.ndarray:
        return solve(kernel.upper_triangle(self.rows), self.targets, self.ridge)


@dataclass(frozen=True)
class DistinctTexts:
    """The labelled rows, with the copies of a text as one: leaving it out leaves them all out.

    Copies are rows that the first view cannot tell apart. Texts that differ only in, say, their
    commas would otherwise give each other's labels away. In a table, copies agree in every field.
    So a definition must put a view first that sees every difference that matters.
    """

    example_of: np.ndarray  # for each labelled row, the position of its text here
    rows: np.ndarray  # each text's first row
    targets: np.ndarray  # the mean of its copies' labels
    copies: np.ndarray
    groups: np.ndarray  # that of its first row

    @classmethod
    def of(cls, training: TrainingSet) -> Self:
        example_of = training.copies
        if example_of is None:
            example_of = number_rows(training.blocks[0].matrix[training.rows.labelled])
        _, rows, copies = np.unique(example_of, return_index=True, return_counts=True)
        targets = means_of_copies(training.labels, example_of)
        return cls(example_of, rows, targets, copies, training.groups[rows])

    @property
    def class_sizes_in_groups(self) -> np.ndarray:
        """For each text: the examples of each class in its group."""
        sizes = np.zeros((self.groups.max(initial=0) + 1, self.targets.shape[1]))
        np.add.at(sizes, self.groups, self.targets)
        return sizes[self.groups]

    def as_examples(self, ridge: float) -> Examples:
        """Dividing its λ gives a text the same pull as its copies would have together."""
        return Examples(self.rows, self.targets, ridge / self.copies, self.groups)


def means_of_copies(labels: np.ndarray, example_of: np.ndarray) -> np.ndarray:
    copies = np.bincount(example_of)
    means = np.zeros((len(copies), labels.shape[1]))
    np.add.at(means, example_of, labels / copies[example_of, None])
    return means


@dataclass(frozen=True)
class Kernels:
    label_free: KernelSum  # without the supervised views, so that leave-one-out is exact
    final: KernelSum  # with them; the very same object if they have earned no weight

    @property
    def differ(self) -> bool:
        return self.final is not self.label_free


@dataclass(frozen=True)
class Solved:
    """Each array has a column for each category. The decisions are the label-free kernel's."""

    label_free_dual: np.ndarray  # for every row of the blocks; 0 where that is no example
    final_dual: np.ndarray
    leave_one_out: np.ndarray  # for each labelled example
    calibration: np.ndarray  # for each calibration row, with its own example and group left out
    unlabelled: np.ndarray


@dataclass(frozen=True)
class Problem:
    kernels: Kernels
    examples: Examples  # the labelled texts
    names: Examples
    rows: RowSets
    calibration_examples: np.ndarray  # for each calibration row, the position of its example

    def solve(self, order: np.ndarray) -> Solved:
        """The `order` of the labelled examples changes only the rounding."""
        kernel = self.kernels.label_free
        examples = self.examples.take(order).followed_by(self.names)
        dual, leave_one_out, calibration = self._solve_label_free(examples, np.argsort(order))
        final_dual = examples.dual_coefficients(self.kernels.final) if self.kernels.differ else dual
        return Solved(
            label_free_dual=kernel.spread(examples.rows, dual),
            final_dual=kernel.spread(examples.rows, final_dual),
            leave_one_out=leave_one_out.astype(float),
            calibration=calibration.astype(float),
            unlabelled=kernel.decide(self.rows.unlabelled, examples.rows, dual.astype(float)),
        )

    def _solve_label_free(
        self, examples: Examples, places: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return α and the two kinds of out-of-fold decisions. The large matrices end here.

        `places` say where each labelled example stands among the `examples`.
        """
        kernel = self.kernels.label_free
        gram = kernel.upper_triangle(examples.rows)
        solution = solve_with_leave_one_out(gram, examples.targets, examples.ridge, examples.groups)

        kernel_rows = kernel.gram(self.rows.calibration, examples.rows)
        calibration = kernel_rows @ solution.dual
        if len(calibration):
            calibration -= solution.influence(places[self.calibration_examples], kernel_rows)
        return solution.dual, solution.leave_one_out[places], calibration


class Expansion(NamedTuple):
    """margins = K · coefficients + offsets"""

    coefficients: np.ndarray  # every row of the blocks × categories
    offsets: np.ndarray

    @classmethod
    def of(cls, dual: np.ndarray, to_margins: MarginScale) -> Self:
        return cls(dual * to_margins.scales, to_margins.offsets)

    def blended(self, other: "Expansion", weight: float) -> "Expansion":
        """Its margins are the mean of the two's, in which the `other` has this `weight`."""
        return Expansion(
            (1 - weight) * self.coefficients + weight * other.coefficients,
            (1 - weight) * self.offsets + weight * other.offsets,
        )
