"""The examples that the least-squares SVM is solved for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termkernel.learners.protocol import TrainingSet
from termkernel.svm.blocks import number_rows
from termkernel.svm.least_squares import ALONE, KernelSum, solve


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
        targets = np.zeros((len(rows), training.labels.shape[1]))
        np.add.at(targets, example_of, training.labels / copies[example_of, None])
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
