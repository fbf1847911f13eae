"""K(x, y) = Σ share · exp(-‖Mx - My‖²/2σ²), and the layouts in which its rows are computed."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from termkernel.svm.loops import Index, Kernel, Placement, Rows

# A term in more than this share of the documents is cheaper as a dense line than as postings.
DENSE_SHARE = 0.1


@dataclass(frozen=True)
class Blocks:
    """The columns' division among the kernels of a sum. Only the first block has term weights."""

    ends: np.ndarray
    shares: np.ndarray
    normalize: bool  # whether the first block's Mx is scaled to unit length

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.ends, prepend=0)


def common_columns(matrix: sparse.csr_array) -> np.ndarray:
    frequencies = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.flatnonzero(frequencies > DENSE_SHARE * matrix.shape[0])


def by_row(matrix: sparse.csr_array) -> Rows:
    # Unsigned indices spare the compiled loops a test for negative ones.
    return Rows(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data.copy()
    )


def by_column(matrix: sparse.csr_array, common: np.ndarray) -> Index:
    columns = matrix.tocsc()
    line_of = np.full(matrix.shape[1], -1, np.int64)
    line_of[common] = np.arange(len(common))
    return Index(
        line_of,
        np.ascontiguousarray(columns[:, common].T.toarray()),
        columns.indptr.astype(np.uint64),
        columns.indices.astype(np.uint32),
        columns.data,
    )


class Lengths:
    """Squared lengths of some documents, per block, under any M."""

    def __init__(self, matrix: sparse.csr_array, blocks: Blocks) -> None:
        self._normalize = blocks.normalize
        squares = matrix.power(2)
        spans = zip(blocks.ends - blocks.widths, blocks.ends, strict=True)
        self._terms, *others = [squares[:, start:end] for start, end in spans]
        self._others = [block.sum(axis=1) for block in others]

    def under(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the squared lengths, and the scales that were applied to get them."""
        squared = np.array([self._terms @ weights**2, *self._others])
        scales = np.ones_like(squared)
        if self._normalize:
            filled = squared[0] > 0
            scales[0, filled] = squared[0, filled] ** -0.5
            squared[0] = filled
        return squared, scales

    def place(self, weights: np.ndarray, sigmas: np.ndarray) -> Placement:
        squared, scales = self.under(weights)
        return Placement(scales, squared / (2 * sigmas[:, None] ** 2))

    def scale_sigmas(self, weights: np.ndarray, documents: int) -> np.ndarray:
        """Per block, the root mean square of ‖Mx‖ over the first documents; 1 if that is 0."""
        mean = self.under(weights)[0][:, :documents].mean(axis=1)
        return np.sqrt(np.where(mean > 0, mean, 1))


def make_kernel(blocks: Blocks, weights: np.ndarray, sigmas: np.ndarray) -> Kernel:
    diagonal = np.concatenate([weights, np.ones(blocks.ends[-1] - len(weights))])
    factors = (diagonal / np.repeat(sigmas, blocks.widths)) ** 2
    return Kernel(blocks.ends.astype(np.int64), blocks.shares.astype(np.float64), factors)
