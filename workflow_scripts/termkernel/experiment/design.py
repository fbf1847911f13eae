"""The experiment's categories, labels and train/test partitions, and their file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from termkernel.data.class_list import class_texts
from termkernel.errors import TermKernelError
from termkernel.io.arrays import read_tree


class Partition(NamedTuple):
    """Documents, as ascending positions in the corpus."""

    train: np.ndarray
    pool: np.ndarray  # the part of `train` that samples are drawn from
    unlabelled: np.ndarray
    test: np.ndarray

    @property
    def readable(self) -> np.ndarray:
        """The documents whose text a method may learn from without their labels."""
        return np.union1d(self.train, self.unlabelled)


@dataclass(frozen=True)
class Design:
    """A single partition serves every repeat; with folds, each repeat has `folds` of its own.

    Either way, a repeat tests each of `test_rows` exactly once.
    """

    ids: list[str]
    categories: list[str]
    labels: np.ndarray  # documents × categories
    single_label: bool
    scheme: str  # "test", "validation" or "folds"
    folds: int
    partitions: list[Partition]
    groups: np.ndarray | None = None  # one number for the documents that are held out together
    descriptions: list[list[str]] | None = None  # per category, if a list has given the classes

    def partitions_of(self, repeat: int) -> range:
        first = repeat * self.folds if self.scheme == "folds" else 0
        return range(first, first + self.folds)

    @cached_property
    def test_rows(self) -> np.ndarray:
        return np.sort(np.concatenate([part.test for part in self.partitions[: self.folds]]))

    @property
    def language_rows(self) -> np.ndarray:
        """The documents by whose language a method's encoders are chosen, once for all samples."""
        return self.partitions[0].readable

    @property
    def listed_class_texts(self) -> list[str]:
        """The names and descriptions, if a list has given them. Their language counts too."""
        return class_texts(self.categories, self.descriptions).texts if self.descriptions else []

    @property
    def pool_size(self) -> int:
        return min(len(partition.pool) for partition in self.partitions)


def check_measure(measure: str, single_label: bool) -> None:
    if measure == "accuracy" and not single_label:
        raise TermKernelError(
            "evaluation.measure: accuracy needs exactly one of the categories for each training "
            "document. Choose micro_f1, which is the same where there is one."
        )


def read_design(path: Path) -> Design:
    stored = read_tree(path)
    return Design(**stored | {"partitions": [Partition(*rows) for rows in stored["partitions"]]})
