"""The decisions file: all that training leaves, and all that a metric needs."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from termkernel.storage.arrays import write_arrays

Cell = tuple[str, str]  # a method, and a size such as "20" or "all"


class Decisions(NamedTuple):
    ids: np.ndarray  # of the test documents
    categories: np.ndarray
    values: np.ndarray  # repeats × test documents × categories
    untrained: np.ndarray  # repeats × categories: a sample lacked positives or negatives
    documents: int  # labelled documents in a sample
    seconds: float  # to train and decide, over all repeats


def cell_of(path: Path) -> Cell:
    """Files of one cell lie at METHOD/SIZE.suffix."""
    return path.parent.name, path.stem


def write_decisions(target: Path, decisions: Decisions) -> None:
    write_arrays(target, decisions._asdict())


def read_decisions(path: Path) -> Decisions:
    with np.load(path) as arrays:
        return Decisions(*(arrays[name][()] for name in Decisions._fields))
