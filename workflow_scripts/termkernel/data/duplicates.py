"""Texts that occur more than once: as copies, or nearly the same.

Most of two near-duplicates' pairs of words agree, boilerplate aside.
"""

import zlib
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import regex
from scipy import sparse

from termkernel.data.dataset import Dataset
from termkernel.data.fields import Content
from termkernel.io.notes import counted
from termkernel.svm.blocks import number_rows

SKETCH = 48  # a text is known by this many of its pairs: those with the lowest hashes
HASHES = 2**31 - 1
LEAST_OVERLAP = 0.8  # twice the shared pairs, over both texts' pairs
# A pair is boilerplate if this share of either side's texts has it, within these bounds.
BOILERPLATE = 0.1
FEWEST_FOR_BOILERPLATE = 5
MOST_FOR_BOILERPLATE = 200
WORTH_A_WARNING = 0.01  # of the tested texts
ROWS_AT_ONCE = 2000
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_NUMBER = regex.compile(r"\b\w*\d\w*")

KINDS_OF_NUMBER = 16
SIGNATURE_BITS = 128
# Two texts' bits differ half as often as a pair is in only one of them.
MOST_DIFFERENT_BITS = int(SIGNATURE_BITS * (1 - LEAST_OVERLAP) / (2 - LEAST_OVERLAP))
FEWEST_FOR_SIGNATURE = 2  # pairs
COMPARISONS_AT_ONCE = 200_000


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
        return positions_among(self.fingerprints, rows)


def positions_among(ascending: np.ndarray, rows: Iterable[Content]) -> np.ndarray:
    """Each row's position among some fingerprints, or -1."""
    prints = fingerprints(row.identity for row in rows)
    if not len(ascending):
        return np.full(len(prints), -1)
    positions = np.searchsorted(ascending, prints) % len(ascending)
    return np.where(ascending[positions] == prints, positions, -1)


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
    texts = counted(len(conflicts), "text occurs", "texts occur")
    return [
        f"{texts} more than once with different labels, such as the "
        f"documents {'; '.join(list(conflicts.values())[:3])}. Correct them, or if a text has "
        "several labels, give it one row with all of them."
    ]


def sketches(texts: Iterable[str]) -> sparse.csr_array:
    """Texts × hashes."""

    def sketch(text: str) -> list[int]:
        pairs = map(" ".join, pairwise(_WORD.findall(text.casefold())))
        return sorted({zlib.crc32(pair.encode()) % HASHES for pair in pairs})[:SKETCH]

    rows = [np.array(sketch(text), np.int32) for text in texts]
    columns = np.concatenate([np.empty(0, np.int32), *rows])
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.uint8), columns, starts), (len(rows), HASHES))


def near_pairs(these: sparse.csr_array, those: sparse.csr_array) -> np.ndarray:
    """Return a row for each near-duplicate: its place in `these`, and its twin's in `those`."""
    both = sparse.vstack([these, those], "csr")
    hashes, columns = np.unique(both.indices, return_inverse=True)
    both = sparse.csr_array((both.data, columns, both.indptr), (both.shape[0], len(hashes)), int)
    sides = (both[: these.shape[0]], both[these.shape[0] :])
    telling = True
    for side in sides:
        telling &= side.sum(axis=0) < least_for_boilerplate(side.shape[0])
    left, right = (side[:, np.flatnonzero(telling)] for side in sides)
    sizes = right.sum(axis=1)
    by_pair = right.T.tocsr()
    found = [np.empty((0, 2), int)]
    for start in range(0, left.shape[0], ROWS_AT_ONCE):
        shared = ((part := left[start : start + ROWS_AT_ONCE]) @ by_pair).tocoo()
        total = part.sum(axis=1)[shared.row] + sizes[shared.col]
        near = (shared.data > 1) & (2 * shared.data >= LEAST_OVERLAP * total)
        found.append(np.c_[start + shared.row[near], shared.col[near]])
    return np.vstack(found)


def blurred_sketches(texts: Iterable[str]) -> sparse.csr_array:
    """Each word with a digit counts as one of a few kinds, so that it cannot be worked out."""

    def kind_of(number: regex.Match[str]) -> str:
        return str(zlib.crc32(number[0].encode()) % KINDS_OF_NUMBER)

    return sketches(_NUMBER.sub(kind_of, text.casefold()) for text in texts)


def without_numbers(text: str) -> str:
    return _NUMBER.sub("0", text)


class Signatures(NamedTuple):
    """What a model keeps in place of its texts' sketches, whose pairs would spell them out.

    It is one-bit MinHash (Li and König 2010): for each of many orders of all pairs of words, one
    bit of the pair that comes first in the text.
    """

    bits: np.ndarray  # texts × two 64-bit words; all 0 for a text with too few pairs
    boilerplate: np.ndarray  # the hashes of the pairs that do not count

    @classmethod
    def of(cls, blurred: sparse.csr_array) -> Self:
        boilerplate = _boilerplate(blurred)
        return cls(_signatures(blurred, boilerplate), boilerplate)

    @property
    def rows(self) -> int:
        return self.bits.size * 64 // SIGNATURE_BITS

    def are_near(self, texts: Iterable[str]) -> np.ndarray:
        """Mark the texts that are near-duplicates of any of these."""
        blurred = blurred_sketches(texts)
        asked = _signatures(blurred, np.union1d(self.boilerplate, _boilerplate(blurred)))
        known = np.ascontiguousarray(self.bits[self.bits.any(axis=1)].T)
        is_near = np.zeros(len(asked), bool)
        step = 1 + COMPARISONS_AT_ONCE // (1 + known.shape[1])
        for start in range(0, len(asked), step):
            words = zip(asked[start : start + step].T, known, strict=True)
            low, high = (np.bitwise_count(these[:, None] ^ those) for these, those in words)
            is_near[start : start + step] = (low + high <= MOST_DIFFERENT_BITS).any(axis=1)
        return is_near & asked.any(axis=1)

    def stored(self) -> dict[str, Any]:
        return {"kind": "signatures", **self._asdict()}


def least_for_boilerplate(texts: int) -> float:
    return np.clip(BOILERPLATE * texts, FEWEST_FOR_BOILERPLATE, MOST_FOR_BOILERPLATE)


def _boilerplate(sketched: sparse.csr_array) -> np.ndarray:
    """Copies of a text count once, or all of its pairs would be kept."""
    different = sketched[np.unique(number_rows(sketched), return_index=True)[1]]
    hashes, texts = np.unique(different.indices, return_counts=True)
    return hashes[texts >= least_for_boilerplate(different.shape[0])]


def _signatures(sketched: sparse.csr_array, boilerplate: np.ndarray) -> np.ndarray:
    telling = np.flatnonzero(~np.isin(sketched.indices, boilerplate))
    pairs = sketched.indices[telling].astype(np.uint64)
    starts = telling.searchsorted(sketched.indptr)
    sizes = np.diff(starts)
    bits = np.zeros((SIGNATURE_BITS, len(sizes)), bool)
    for bit in bits if len(pairs) else ():
        # One step of a 64-bit congruential generator puts the pairs in the next order.
        pairs *= np.uint64(6364136223846793005)
        pairs += np.uint64(1442695040888963407)
        first = np.minimum.reduceat(pairs, starts[:-1][sizes > 0])
        bit[sizes > 0] = first >> np.uint64(32) & np.uint64(1)
    bits[:, sizes < FEWEST_FOR_SIGNATURE] = False
    return np.ascontiguousarray(np.packbits(bits, axis=0).T).view("<u8")
