"""The experiment's categories, labels and train/test partitions, and their file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from termkernel.storage.arrays import read_header, write_arrays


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

    def partitions_of(self, repeat: int) -> range:
        first = repeat * self.folds if self.scheme == "folds" else 0
        return range(first, first + self.folds)

    @cached_property
    def test_rows(self) -> np.ndarray:
        return np.sort(np.concatenate([part.test for part in self.partitions[: self.folds]]))

    @property
    def pool_size(self) -> int:
        return min(len(partition.pool) for partition in self.partitions)


def write_design(target: Path, design: Design) -> None:
    header = {
        name: getattr(design, name)
        for name in ("ids", "categories", "single_label", "scheme", "folds")
    }
    arrays = {
        f"{name}_{number}": rows
        for number, partition in enumerate(design.partitions)
        for name, rows in partition._asdict().items()
    }
    header["partitions"] = len(design.partitions)
    write_arrays(target, {"labels": design.labels, **arrays}, header, compress=True)


def read_design(path: Path) -> Design:
    header = read_header(path)
    with np.load(path) as arrays:
        partitions = [
            Partition(*(arrays[f"{name}_{number}"] for name in Partition._fields))
            for number in range(header.pop("partitions"))
        ]
        return Design(**header, labels=arrays["labels"], partitions=partitions)
