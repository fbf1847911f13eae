"""The examples that the least-squares SVM is solved for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termkernel.learners.protocol import TrainingSet
from termkernel.svm.blocks import number_rows
from termkernel.svm.least_squares import KernelSum, solve


@dataclass(frozen=True)
class Examples:
    """Labelled texts, class names or pseudo-labelled texts, each with its target."""

    rows: np.ndarray  # in the blocks
    targets: np.ndarray  # examples × categories: 1 where a category applies, else 0
    ridge: np.ndarray  # each one's λ: the larger, the less it is trusted

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray) -> "Examples":
        return Examples(self.rows[positions], self.targets[positions], self.ridge[positions])

    def followed_by(self, others: "Examples") -> "Examples":
        return Examples(
            np.concatenate([self.rows, others.rows]),
            np.concatenate([self.targets, others.targets]),
            np.concatenate([self.ridge, others.ridge]),
        )

    def dual_coefficients(self, kernel: KernelSum) -> np.ndarray:
        return solve(kernel.upper_triangle(self.rows), self.targets, self.ridge)


@dataclass(frozen=True)
class DistinctTexts:
    """The labelled rows, with the copies of a text as one: leaving it out leaves them all out.

    Copies are rows that the first view cannot tell apart. Texts that differ only in, say, their
    commas would otherwise give each other's labels away. In a table, copies agree in every field.
    """

    example_of: np.ndarray  # for each labelled row, the position of its text here
    rows: np.ndarray  # each text's first row
    targets: np.ndarray  # the mean of its copies' labels
    copies: np.ndarray

    @classmethod
    def of(cls, training: TrainingSet) -> Self:
        example_of = training.copies
        if example_of is None:
            example_of = number_rows(training.blocks[0].matrix[training.rows.labelled])
        _, rows, copies = np.unique(example_of, return_index=True, return_counts=True)
        targets = np.zeros((len(rows), training.labels.shape[1]))
        np.add.at(targets, example_of, training.labels / copies[example_of, None])
        return cls(example_of, rows, targets, copies)

    def as_examples(self, ridge: float) -> Examples:
        """Dividing its λ gives a text the same pull as its copies would have together."""
        return Examples(self.rows, self.targets, ridge / self.copies)
