"""The arrays on which the compiled loops work. Nothing here needs Numba."""

from typing import NamedTuple

import numpy as np

INDEX_BITS = 2**26 - 1  # the solver packs a document's index into these bits of a number
MAX_DOCUMENTS = INDEX_BITS


class Rows(NamedTuple):
    """Documents by row: the sparse blocks as in CSR with sorted columns, and the dense ones."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    dense: np.ndarray


class InvertedIndex(NamedTuple):
    """Documents by column: common terms as dense lines, the rest as postings."""

    line_of: np.ndarray  # per column: its line in `lines`, or -1
    lines: np.ndarray
    starts: np.ndarray
    documents: np.ndarray
    values: np.ndarray
    dense: np.ndarray  # a line per column of the dense blocks


class Norms(NamedTuple):
    """Per block of columns and document: what one M does to its length."""

    scales: np.ndarray  # 1/‖Mx‖ where vectors are normalised, else 1
    offsets: np.ndarray  # ‖Mx‖²/2σ², after scaling


class Kernel(NamedTuple):
    """Σ kernel weight · exp(-‖Mx - My‖²/2σ²) over blocks of columns."""

    kernel_weights: np.ndarray  # per block; they add up to 1
    ends: np.ndarray  # per block: the number of sparse columns up to its end
    factors: np.ndarray  # per sparse column: M²/σ²
    dense_ends: np.ndarray
    dense_factors: np.ndarray


class Pairs(NamedTuple):
    """All that is needed to compute the kernel between one query and every target."""

    kernel: Kernel
    queries: Rows
    query_norms: Norms
    targets: InvertedIndex
    target_norms: Norms


class RowCache(NamedTuple):
    """The kernel rows that the solver has used last."""

    rows: np.ndarray
    diagonal: np.ndarray  # K(x, x), per document
    slot_of: np.ndarray  # per document, or -1
    owner: np.ndarray  # per slot, or -1
    last_used: np.ndarray  # per slot
    counters: np.ndarray  # the clock, and the number of slots filled
    dots: np.ndarray  # scratch space, per document
    penalties: np.ndarray  # the same, twice
