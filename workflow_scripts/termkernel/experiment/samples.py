"""Seeded, nested training samples, and their file."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.experiment.design import Design
from termkernel.io.saving import write_json


class Draw(NamedTuple):
    repeat: int
    partition: int
    order: np.ndarray  # positions in the corpus, as they were drawn

    @property
    def rows(self) -> np.ndarray:
        """In corpus order, so that the same documents always give the same model."""
        return np.sort(self.order)


def balanced_order(
    labels: np.ndarray, rng: np.random.Generator, rounds: int | None = None
) -> Iterator[int]:
    """Categories take turns to draw an unused document; those without one form a last category."""
    members = np.column_stack([labels, ~labels.any(axis=1)])
    shuffled = [rng.permutation(np.flatnonzero(column)).tolist() for column in members.T]
    used: set[int] = set()
    turns = deque(islice((d for d in each if d not in used), rounds) for each in shuffled)
    while turns:
        category = turns.popleft()
        if (document := next(category, None)) is not None:
            used.add(document)
            turns.append(category)
            yield document


def proportional_order(labels: np.ndarray, rng: np.random.Generator) -> Iterator[int]:
    """One positive for each category that has none yet, then the rest in random order."""
    shuffled = rng.permutation(len(labels))
    first: list[int] = []
    for column in labels.T:
        if column.any() and not column[first].any():
            first.append(int(rng.choice(np.flatnonzero(column))))
    yield from first
    yield from shuffled[~np.isin(shuffled, first)].tolist()


ORDERS = {"balanced": balanced_order, "proportional": proportional_order}
MOST_RUNGS = 6


def shots(size: int | str) -> int | None:
    """The labels per class, if the size is given so."""
    return int(str(size).removesuffix("-shot")) if str(size).endswith("-shot") else None


def in_order(sizes: Iterable[str]) -> list[str]:
    """The sizes of a run's cells, each once. The first method may lack 0, which comes first."""
    return sorted(dict.fromkeys(sizes), key=lambda size: size != "0")


def size_ladder(pool: int, categories: int) -> list[int | str]:
    """10, 20, 50, 100 and so on, from two documents a category to well short of `all`."""
    steps = (step * 10**power for power in range(1, 9) for step in (1, 2, 5))
    rungs = [size for size in steps if 2 * categories <= size <= 0.7 * pool]
    while len(rungs) > MOST_RUNGS:
        rungs = rungs[::-2][::-1]
    return [*rungs, "all"]


def next_rung(size: int) -> int:
    """Chosen samples grow by 10 documents up to 60, and then by about a quarter."""
    steps = (100, 125, 150, 200, 250, 300, 400, 500, 600, 800)
    rungs = [10, 20, 30, 40, 50, 60, 80, *(s * 10**power for power in range(6) for s in steps)]
    return next(rung for rung in rungs if rung > size)


def rung_below(size: int) -> int:
    rung = 0
    while next_rung(rung) < size:
        rung = next_rung(rung)
    return rung


def check_size(size: int | str, pool: int) -> None:
    if isinstance(size, int) and size > pool:
        raise TermKernelError(
            f"sample_sizes: {size} is more than the {pool:,} documents of the pool. "
            "Choose a smaller size, or all."
        )


def draw_samples(
    design: Design, size: int | str, sampling: str, repeats: int, seed: int
) -> list[Draw]:
    """The order of drawing does not depend on the size, so a smaller sample is a prefix."""
    check_size(size, design.pool_size)
    draws = []
    for repeat in range(repeats):
        for fold, number in enumerate(design.partitions_of(repeat)):
            partition = design.partitions[number]
            rows = partition.train
            labels = design.labels[partition.pool]
            rng = np.random.default_rng([seed, 3, repeat, fold])
            if isinstance(size, int):
                rows = partition.pool[list(islice(ORDERS[sampling](labels, rng), size))]
            elif shots(size):
                rows = partition.pool[list(balanced_order(labels, rng, shots(size)))]
            draws.append(Draw(repeat, number, rows))
    return draws


def write_samples(target: Path, design: Design, draws: list[Draw]) -> None:
    records = [
        {"repeat": repeat, "partition": partition, "ids": [design.ids[row] for row in order]}
        for repeat, partition, order in draws
    ]
    write_json(target, records, indent=None)


def read_samples(path: Path, design: Design) -> list[Draw]:
    row_of = {identifier: row for row, identifier in enumerate(design.ids)}
    return [
        Draw(draw["repeat"], draw["partition"], np.array([row_of[i] for i in draw["ids"]], int))
        for draw in json.loads(path.read_text(encoding="utf-8"))
    ]
