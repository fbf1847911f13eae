"""Texts that occur more than once."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from scipy import sparse

from termkernel.corpus.documents import Document
from termkernel.corpus.fields import Content
from termkernel.corpus.near_duplicates import Signatures
from termkernel.corpus.strata import linked

MOST_TWINS = 10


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


def related_groups(documents: Sequence[Document]) -> np.ndarray | None:
    """The user's groups, and a table's twins: a few rows that share a text and differ elsewhere.

    Twins are mostly one case that was entered twice, and would give each other's labels away. A
    text that many rows have is a stock phrase, which new rows will have too.
    """
    named = named_groups(documents)
    if not any(document.fields for document in documents):
        return named
    texts = duplicate_groups(document.text for document in documents)
    _, distinct = np.unique(copy_numbers(d.content for d in documents), return_index=True)
    differs_elsewhere = np.bincount(texts[distinct])[texts] > 1
    is_stock_phrase = np.bincount(texts)[texts] > MOST_TWINS
    has_text = np.array([bool(document.text) for document in documents])
    is_twin = has_text & differs_elsewhere & ~is_stock_phrase
    if not is_twin.any():
        return named
    return linked(np.where(is_twin, texts, len(texts) + np.arange(len(texts))), named)


def named_groups(documents: Sequence[Document]) -> np.ndarray | None:
    """A number for each value of the group column, and for each row without one."""
    if not any(document.group for document in documents):
        return None
    numbers: dict[str | int, int] = {}
    keys = (document.group or place for place, document in enumerate(documents))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def inseparable(documents: Sequence[Document]) -> np.ndarray:
    """One number for the documents that no split may part: copies, and those of one group."""
    return linked(copy_numbers(d.content for d in documents), related_groups(documents))


def fingerprints(texts: Iterable[str]) -> np.ndarray:
    keys = (" ".join(text.casefold().split()).encode(errors="surrogatepass") for text in texts)
    return np.frombuffer(b"".join(blake2b(key, digest_size=8).digest() for key in keys), "<u8")


def conflict_warnings(documents: Sequence[Document]) -> list[str]:
    labelled = [document for document in documents if document.labelled]
    first: dict[int, Document] = {}
    conflicts: dict[int, str] = {}
    for group, document in zip(copy_numbers(d.content for d in labelled), labelled, strict=True):
        if first.setdefault(group, document).labels != document.labels:
            conflicts.setdefault(group, f"{first[group].id} and {document.id}")
    if not conflicts:
        return []
    return [
        f"{len(conflicts):,} text(s) occur more than once with different labels, such as the "
        f"documents {'; '.join(list(conflicts.values())[:3])}. Correct them, or if a text has "
        "several labels, give it one row with all of them."
    ]
