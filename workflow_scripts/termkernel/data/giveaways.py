"""Finding the columns that give the label away, as one that was filled in afterwards does."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from termkernel.data.dataset import Dataset
from termkernel.data.fields import Field, names_of
from termkernel.io.notes import listed
from termkernel.seeds import USUAL_SEED

FEWEST_ROWS = 20
MOST_ROWS = 5000
# Neighbours in the column's order have different labels this often, beside any two rows.
MOST_DISAGREEMENT = 0.05
FEWEST_BY_CHANCE = 8  # with fewer disagreements to be expected, none at all may be luck


def giveaway_warnings(fields: Sequence[Field], training: Dataset) -> Iterator[str]:
    if not fields:
        return
    distinct = {identity: row for row, identity in enumerate(training.identities())}
    # In random order, since a file may be sorted by its labels.
    shuffled = np.random.default_rng(USUAL_SEED).permutation(list(distinct.values()))
    if len(shuffled) < FEWEST_ROWS:
        return
    sample = training.take(shuffled[:MOST_ROWS])
    labels = sample.labels
    texts = names_of("text", fields)
    for field in fields:
        if field.kind == "vector" or [field.name] == texts:  # those are meant to tell it
            continue
        values = [row[field.name] for row in sample.fields]
        ways: list[Sequence[Any]] = [values, [value is None for value in values]]
        if field.kind == "text":
            ways.append(_classes_named(values, labels))
        is_ordered = field.kind in ("number", "date")
        if any(_tells(each, labels, is_ordered) for each in ways):
            yield (
                f"the column {listed([field.name])} alone gives the label of nearly every row. If "
                "it is filled in with the label or after it, new rows will lack it, and every "
                "score here is too good: leave it out"
            )


def _classes_named(texts: Sequence[Any], labels: Sequence[Sequence[str]]) -> list[str]:
    """For each text, those of its words that are a class's name, as in "closed as billing"."""
    names = {word for row in labels for name in row for word in re.findall(r"\w+", name.casefold())}
    words = (re.findall(r"\w+", (text or "").casefold()) for text in texts)
    return [" ".join(sorted(names.intersection(each))) for each in words]


def _tells(values: Sequence[Any], labels: Sequence[object], is_ordered: bool) -> bool:
    """Whether rows with the same value, or with the next one, have the same label."""
    missing = [row for row, value in enumerate(values) if value is None]
    filled = [row for row, value in enumerate(values) if value is not None]
    order = [*sorted(filled, key=values.__getitem__), *missing]
    neighbours = list(pairwise(order))
    equals = [(one, two) for one, two in neighbours if values[one] == values[two]]
    if 2 * len(equals) >= len(values) and _agree(equals, labels, borders=0):
        return True
    return is_ordered and _agree(neighbours, labels, borders=len(set(labels)) - 1)


def _agree(pairs: Sequence[tuple[int, int]], labels: Sequence[object], borders: int) -> bool:
    """So many pairs may straddle the `borders` between the classes."""
    disagreements = sum(labels[one] != labels[two] for one, two in pairs) - borders
    sizes = Counter(labels[one] for one, _ in pairs).values()
    by_chance = len(pairs) - sum(size**2 for size in sizes) / len(pairs) - borders
    return by_chance >= FEWEST_BY_CHANCE and disagreements <= MOST_DISAGREEMENT * by_chance
