"""A list of terms, spelled out or hashed, and the column that each has in it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.features.hashing import Occurrences, compiled, has_compiler
from termkernel.features.hashing_loops import LONGEST_TERM, count_known
from termkernel.svm.blocks import as_csr

Terms = Any  # a list of strings, or an array of hashed terms; in ascending order


@dataclass(frozen=True, eq=False)
class Spelled:
    terms: list[str]

    @property
    def lengths(self) -> np.ndarray:
        return np.fromiter(map(len, self.terms), int, len(self.terms))

    @property
    def fewest_texts(self) -> int:
        """That must have a term, for a model to keep it."""
        return 1

    def take(self, columns: np.ndarray) -> list[str]:
        return [self.terms[column] for column in columns]

    def columns_of(self, terms: list[str]) -> np.ndarray:
        """-1 stands for a term that is not in the list."""
        return np.fromiter(map(self._column_of.get, terms, repeat(-1)), np.int32, len(terms))

    def stored(self) -> bytes:
        return "\n".join(self.terms).encode(errors="surrogatepass")

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}


@dataclass(frozen=True, eq=False)
class Hashed:
    terms: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        return (self.terms >> 1 & LONGEST_TERM).astype(int)

    @property
    def fewest_texts(self) -> np.ndarray:
        """Of the terms that only one text has, a model keeps just the words without digits.

        A hash hides little that can be guessed. Pairs of words and character n-grams overlap, so
        they could be guessed one after the other, and so could the groups of a card's number.
        """
        return 2 - (self.terms & 1)

    def take(self, columns: np.ndarray) -> np.ndarray:
        return self.terms[columns]

    def columns_of(self, terms: np.ndarray) -> np.ndarray:
        if not len(self.terms):
            return np.full(len(terms), -1, np.int32)
        places = self.terms.searchsorted(terms).clip(max=len(self.terms) - 1)
        return np.where(self.terms[places] == terms, places, -1).astype(np.int32)

    def count(self, occurrences: list[Occurrences]) -> sparse.csr_array:
        """Texts × these terms, with each row's columns in no order."""
        first, *others = map(self._count, occurrences)
        return sum(others, first)

    def stored(self) -> np.ndarray:
        return self.terms

    def _count(self, occurrences: Occurrences) -> sparse.csr_array:
        terms, starts = occurrences
        width = len(self.terms)
        if has_compiler():
            counts, columns, starts = compiled(count_known)(terms, starts, *self._table, width)
            return as_csr(counts, columns, starts, width)
        # In the compiled loop's order, that of first occurrence, so that sums round alike.
        texts = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        _, first, counts = np.unique(texts << 32 | terms, return_index=True, return_counts=True)
        order = first.argsort()
        own_starts = first[order].searchsorted(starts).astype(np.int32)
        columns = self.columns_of(terms[first[order]])
        return known_counts(counts[order].astype(np.int32), columns, own_starts, width)

    @cached_property
    def _table(self) -> tuple[np.ndarray, int]:
        """A hash table that is less than half full, and the shift from a term to its first slot."""
        bits = len(self.terms).bit_length() + 1
        shift = 32 - bits
        columns = np.arange(len(self.terms))
        # The terms ascend, so each takes its first slot or the one after the term before it.
        places = columns + np.maximum.accumulate((self.terms >> shift) - columns)
        slots = np.zeros((max(1 << bits, places.max(initial=0) + 1) + 1, 2), np.uint32)
        slots[places] = np.column_stack([self.terms, columns])
        return slots, shift


Vocabulary = Spelled | Hashed


def vocabulary_of(terms: Terms) -> Vocabulary:
    return Hashed(terms) if isinstance(terms, np.ndarray) else Spelled(terms)


def known_counts(
    counts: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int
) -> sparse.csr_array:
    """From the arrays of a CSR matrix, without the cells whose column is -1."""
    known = np.flatnonzero(columns >= 0)
    own_starts = known.searchsorted(starts).astype(starts.dtype)
    return as_csr(counts.take(known), columns.take(known), own_starts, width)


def restore_terms(stored: bytes | np.ndarray) -> Terms:
    if isinstance(stored, bytes):
        return stored.decode(errors="surrogatepass").split("\n")
    if stored.dtype != np.uint32 or stored.ndim != 1 or (stored[1:] <= stored[:-1]).any():
        raise ValueError("Those are no hashed terms.")
    return stored
