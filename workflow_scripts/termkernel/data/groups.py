"""Rows that go together, and dealing them into parts: what is tested must be new."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from termkernel.data.dataset import Dataset
from termkernel.data.duplicates import (
    BOILERPLATE,
    blurred_sketches,
    duplicate_groups,
    least_for_boilerplate,
    near_pairs,
    without_numbers,
)
from termkernel.data.fields import time_field

MOST_TWINS = 10  # a text that more rows have is a stock phrase, which new rows will have too
BLOCKS_OF_TIME = 10
FEWEST_BLOCKS = 3


def related_groups(dataset: Dataset) -> np.ndarray | None:
    """One number for the rows of a user's group, a family of near-duplicates, or a block of time.

    None if only copies go together.
    """
    return in_blocks_of_time(dataset, families(dataset, blurred_sketches(dataset.texts)))


def named_groups(dataset: Dataset) -> np.ndarray | None:
    """A number for each value of the group column, and for each row without one."""
    if not any(dataset.groups):
        return None
    numbers: dict[str | int, int] = {}
    keys = (group or row for row, group in enumerate(dataset.groups))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def inseparable(dataset: Dataset, groups: np.ndarray | None) -> np.ndarray:
    """One number for the rows that no split may part: copies, and those of one group."""
    return linked(duplicate_groups(dataset.identities()), groups)


def blocks_of_time(dates: np.ndarray) -> np.ndarray:
    """They have about equally many rows, and are numbered in order from 0."""
    levels = np.arange(1, BLOCKS_OF_TIME) / BLOCKS_OF_TIME
    starts = np.quantile(dates, levels, method="higher")
    return np.unique(starts.searchsorted(dates, "right"), return_inverse=True)[1]


def families(dataset: Dataset, sketches: sparse.csr_array) -> np.ndarray | None:
    """The named groups, joined where texts are nearly the same, whatever their other fields.

    `sketches` are the texts' blurred ones.
    """
    if not len(dataset):
        return None
    named = named_groups(dataset)
    # A short text has too few pairs of words to stay alike under another reference or date.
    forms = duplicate_groups(map(without_numbers, dataset.texts))
    is_boilerplate = np.bincount(forms)[forms] >= min(
        least_for_boilerplate(len(forms)), MOST_TWINS + 1
    )
    exact = len(forms) + duplicate_groups(dataset.texts)
    texts = np.unique(np.where(is_boilerplate, exact, forms), return_inverse=True)[1]
    _, first_rows, sizes = np.unique(texts, return_index=True, return_counts=True)
    has_text = np.array(list(map(bool, dataset.texts)))
    rows = np.flatnonzero(has_text & (sizes[texts] <= MOST_TWINS))
    distinct = np.unique(first_rows[texts[rows]])
    near = distinct[near_pairs(sketches[distinct], sketches[distinct])]
    same = np.column_stack([rows, first_rows[texts[rows]]])
    pairs = np.vstack([near, same])
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    if dataset.take(pairs[:, 0]).identities() == dataset.take(pairs[:, 1]).identities():
        return named

    apart = np.arange(len(dataset)) if named is None else named
    joined = joined_by_pairs(apart, pairs)
    # Likeness can chain most rows together. New rows will then be such rows too.
    is_chain = np.bincount(joined)[joined] > max(MOST_TWINS, BOILERPLATE * len(dataset))
    return joined_by_pairs(apart, pairs[~is_chain[pairs[:, 0]]])


def in_blocks_of_time(dataset: Dataset, groups: np.ndarray | None) -> np.ndarray | None:
    """A group goes by its earliest date. With too few dates, the very same `groups` come back."""
    if not (len(dataset) and (time := time_field(dataset.description.fields))):
        return groups
    dates = np.array([row[time] for row in dataset.fields], float)
    units = np.arange(len(dates)) if groups is None else groups
    earliest = np.full(units.max() + 1, np.nan)
    np.fmin.at(earliest, units, dates)
    dates = earliest[units]
    is_dated = ~np.isnan(dates)
    if not is_dated.any():
        return groups
    blocks = BLOCKS_OF_TIME + units
    blocks[is_dated] = blocks_of_time(dates[is_dated])
    if blocks[is_dated].max() + 1 < FEWEST_BLOCKS:
        return groups
    return np.unique(blocks, return_inverse=True)[1]


def linked(groups: np.ndarray, others: np.ndarray | None) -> np.ndarray:
    """Number the documents so that two with the same number in either list have the same."""
    if others is None:
        return groups
    size = groups.max() + others.max() + 2
    return _components(groups, groups.max() + 1 + others, size)[groups]


def joined_by_pairs(groups: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Number the documents so that a group stays together, and so do both of each pair."""
    ones, others = groups[pairs].T
    return _components(ones, others, groups.max() + 1)[groups]


def _components(ones: np.ndarray, others: np.ndarray, size: int) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(ones)), (ones, others)), (size, size))
    return csgraph.connected_components(links, directed=False)[1]


def deal(
    labels: np.ndarray, groups: np.ndarray, shares: Sequence[float], rng: np.random.Generator
) -> np.ndarray:
    """Return each document's part. A group stays together and counts under its rarest category.

    Each group goes to the part that is furthest behind its share of that category, so a category
    with a single group lands in the largest part.
    """
    rarity = np.where(labels, labels.sum(axis=0), np.inf)
    strata = np.where(labels.any(axis=1), rarity.argmin(axis=1), labels.shape[1])
    _, first, group_of, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((rng.random(len(sizes)), -sizes))  # small groups last, to even things out
    dealt = np.zeros((labels.shape[1] + 1, len(shares)))
    part_of = np.empty(len(sizes), int)
    for group in order[np.argsort(strata[first][order], kind="stable")]:
        stratum = dealt[strata[first[group]]]
        part = np.lexsort((dealt.sum(axis=0), (stratum + sizes[group] / 2) / shares))[0]
        stratum[part] += sizes[group]
        part_of[group] = part
    return part_of[group_of]
