"""A cell's two results: each sample's M, and the decisions, which are all that a measure needs."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from termkernel.io.arrays import write_arrays

Cell = tuple[str, str]  # a method, and a size such as "20" or "all"


class Decisions(NamedTuple):
    ids: np.ndarray  # of the test documents
    categories: np.ndarray
    values: np.ndarray  # repeats × test documents × categories
    untrained: np.ndarray  # repeats × categories: a sample lacked positives or negatives
    documents: int  # labelled documents in a sample
    seconds: float  # to train and decide, over all repeats
    views: np.ndarray = np.empty(
        0, str
    )  # in plain words, if the method learns their kernel weights
    shares: np.ndarray = np.empty((0, 0))  # those weights: samples × views
    # Per test document, if the method has probabilities: that the first repeat is right about it.
    chances: np.ndarray = np.empty(0)


def cell_of(path: Path) -> Cell:
    """Files of one cell lie at METHOD/SIZE.suffix."""
    return path.parent.name, path.stem


def read_decisions(path: Path) -> Decisions:
    with np.load(path) as arrays:
        return Decisions(*(arrays[name][()] for name in Decisions._fields))


def write_weights(
    target: Path, categories: Sequence[str], draws: Iterable[tuple[Sequence[str], np.ndarray]]
) -> None:
    def arrays() -> Iterator[tuple[str, Any]]:
        yield "categories", categories
        for number, (terms, weights) in enumerate(draws):
            yield f"terms_{number}", terms
            yield f"weights_{number}", weights

    write_arrays(target, arrays(), compress=True)
