"""Texts that occur more than once."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from scipy import sparse

from termkernel.data.dataset import Dataset
from termkernel.data.fields import Content
from termkernel.data.near_duplicates import Signatures


class Likeness(Protocol):
    """A record of some texts, by which their near-duplicates are known."""

    @property
    def rows(self) -> int: ...

    def are_near(self, texts: Iterable[str]) -> np.ndarray: ...

    def stored(self) -> dict[str, Any]: ...


class Seen(NamedTuple):
    """The texts that a model was trained on."""

    fingerprints: np.ndarray  # ascending
    copies: np.ndarray
    labels: sparse.csr_array  # for each, the mean over its copies
    likeness: Likeness

    @classmethod
    def of(cls, rows: Sequence[Content], labels: np.ndarray, sketches: sparse.csr_array) -> Self:
        """`sketches` are the rows' blurred ones."""
        prints, first, position, copies = np.unique_all(fingerprints(row.identity for row in rows))
        places = position, np.arange(len(rows))
        members = sparse.csr_array((np.ones(len(rows)), places), (len(prints), len(rows)))
        means = members @ sparse.csr_array(labels)
        means.data /= np.repeat(copies, np.diff(means.indptr))  # last, so that all copies make 1
        return cls(prints, copies, means, Signatures.of(sketches[first]))

    def positions(self, rows: Iterable[Content]) -> np.ndarray:
        """Each row's position in the arrays, or -1."""
        prints = fingerprints(row.identity for row in rows)
        if not len(self.fingerprints):
            return np.full(len(prints), -1)
        positions = np.searchsorted(self.fingerprints, prints) % len(self.fingerprints)
        return np.where(self.fingerprints[positions] == prints, positions, -1)


def duplicate_groups(texts: Iterable[str]) -> np.ndarray:
    """Number the texts, with one number for those that differ only in case and spacing."""
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(k, len(numbers)) for k in fingerprints(texts)], int)


def copy_numbers(rows: Iterable[Content]) -> np.ndarray:
    """The same for whole rows: two with one text are no copies if another field differs."""
    return duplicate_groups(row.identity for row in rows)


def fingerprints(texts: Iterable[str]) -> np.ndarray:
    keys = (" ".join(text.casefold().split()).encode(errors="surrogatepass") for text in texts)
    return np.frombuffer(b"".join(blake2b(key, digest_size=8).digest() for key in keys), "<u8")


def conflict_warnings(dataset: Dataset) -> list[str]:
    labelled = dataset.labelled()
    ids, labels = labelled.ids, labelled.labels
    first_rows: dict[int, int] = {}
    conflicts: dict[int, str] = {}
    for row, group in enumerate(duplicate_groups(labelled.identities()).tolist()):
        first = first_rows.setdefault(group, row)
        if labels[first] != labels[row]:
            conflicts.setdefault(group, f"{ids[first]} and {ids[row]}")
    if not conflicts:
        return []
    return [
        f"{len(conflicts):,} text(s) occur more than once with different labels, such as the "
        f"documents {'; '.join(list(conflicts.values())[:3])}. Correct them, or if a text has "
        "several labels, give it one row with all of them."
    ]
