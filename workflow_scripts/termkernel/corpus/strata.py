"""Dealing documents into parts that have the same mix of categories."""

from collections.abc import Sequence

import numpy as np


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
