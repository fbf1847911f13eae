"""Which unlabelled rows are worth a label of their own: those that repeat no other row."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from termkernel.corpus.duplicates import duplicate_groups
from termkernel.corpus.near_duplicates import near_pairs, sketches

MOST_CANDIDATES = 5000  # a larger pool is sampled


def number_copies(texts: Iterable[str], is_exempt: Sequence[bool] | np.ndarray) -> np.ndarray:
    """One number for the rows that need only one label between them. An exempt row has its own."""
    numbers = duplicate_groups(texts)
    exempt = np.flatnonzero(is_exempt)
    numbers[exempt] = len(numbers) + exempt
    return numbers


def without_copies(rows: np.ndarray, taken: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The `rows`, in their order, less the copies of a `taken` row or of an earlier one."""
    rows = rows[~np.isin(copies[rows], copies[taken])]
    _, first = np.unique(copies[rows], return_index=True)
    return rows[np.sort(first)]


def without_duplicates(
    rows: np.ndarray, taken: np.ndarray, texts: Sequence[str], exempt: Collection[int]
) -> np.ndarray:
    """The same, less near-duplicates too, unless that would leave no row."""
    both = np.r_[taken, rows]
    copies = np.empty(len(texts), int)
    copies[both] = number_copies((texts[row] for row in both), [row in exempt for row in both])
    rows = without_copies(rows, taken, copies)
    twins = earlier_twins(rows, taken, texts)
    distinct = np.array([row for row in rows if row not in twins or row in exempt], int)
    return distinct if len(distinct) else rows


def earlier_twins(rows: np.ndarray, taken: np.ndarray, texts: Sequence[str]) -> dict[int, int]:
    """For each of the `rows` that has one: a near-duplicate that is `taken`, or comes earlier."""
    both = np.r_[taken, rows].tolist()
    marks = sketches(texts[row] for row in both)
    twins: dict[int, int] = {}
    for position, twin in sorted(near_pairs(marks[len(taken) :], marks).tolist()):
        if twin < len(taken) + position:
            twins.setdefault(int(rows[position]), both[twin])
    return twins
