"""Texts that are nearly the same: most of their pairs of words agree, boilerplate aside."""

import zlib
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import regex
from scipy import sparse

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
        limit = np.clip(BOILERPLATE * side.shape[0], FEWEST_FOR_BOILERPLATE, MOST_FOR_BOILERPLATE)
        telling &= side.sum(axis=0) < limit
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
