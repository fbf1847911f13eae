"""K(x, y) = Σ share · exp(-‖Mx - My‖²/2σ²), and the layouts in which its rows are computed."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from scipy import sparse

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.loops import Index, Kernel, Placement, Rows

# A term in more than this share of the documents is cheaper as a dense line than as postings.
DENSE_SHARE = 0.1


class Layout:
    """Some documents for the compiled loops: the sparse blocks side by side, and the dense ones.

    A kernel is a row of the blocks' weights, and `sigmas` are kernels × blocks.
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks, nothing = blocks, np.empty((blocks[0].matrix.shape[0], 0))
        self._is_dense = np.array([not sparse.issparse(block.matrix) for block in blocks])
        matrices = [block.matrix for block in blocks]
        terms = [*filter(sparse.issparse, matrices)] or [sparse.csr_array(nothing)]
        self._sparse = sparse.hstack(terms, format="csr") if terms[1:] else terms[0]
        self._dense = np.hstack([nothing, *(m for m in matrices if not sparse.issparse(m))])
        self._lengths = [  # without BLAS, in whose rounding one document would affect another
            np.einsum("dc,rc->rd", x**2, m**2) if dense else _sparse_lengths(x, m)
            for (x, m, *_), dense in zip(blocks, self._is_dense, strict=True)
        ]

    @cached_property
    def common_columns(self) -> np.ndarray:
        frequencies = np.bincount(self._sparse.indices, minlength=self._sparse.shape[1])
        return np.flatnonzero(frequencies > DENSE_SHARE * self._sparse.shape[0])

    @cached_property
    def by_row(self) -> Rows:
        # Unsigned indices spare the compiled loops a test for negative ones.
        starts, columns = self._sparse.indptr.astype(np.int64), self._sparse.indices
        values, dense = self._sparse.data.astype(float), np.ascontiguousarray(self._dense)
        return Rows(starts, columns.astype(np.uint32), values, dense)

    def by_column(self, common: np.ndarray) -> Index:
        columns = self._sparse.tocsc()
        line_of = np.full(columns.shape[1], -1, np.int64)
        line_of[common] = np.arange(len(common))
        return Index(
            line_of,
            np.ascontiguousarray(columns[:, common].T.toarray(), float),
            columns.indptr.astype(np.uint64),
            columns.indices.astype(np.uint32),
            columns.data.astype(float, copy=False),
            np.ascontiguousarray(self._dense.T),
        )

    def formulas(self, sigmas: np.ndarray) -> Kernel:
        """Every kernel's, with the kernels on the first axis of the factors."""
        widths = np.array([block.weights.shape[1] for block in self._blocks], np.int64)
        factors = [(block.weights / sigmas[:, [n]]) ** 2 for n, block in enumerate(self._blocks)]

        def side_by_side(kept: np.ndarray) -> np.ndarray:
            return np.ascontiguousarray(np.hstack([sigmas[:, :0], *compress(factors, kept)]))

        ends, dense_ends = np.cumsum(widths * ~self._is_dense), np.cumsum(widths * self._is_dense)
        shares = np.array([block.share for block in self._blocks], np.float64)
        return Kernel(
            shares, ends, side_by_side(~self._is_dense), dense_ends, side_by_side(self._is_dense)
        )

    def places(self, sigmas: np.ndarray) -> Placement:
        """Every kernel's, with the kernels on the first axis."""
        squared, scales = self._scaled()
        return Placement(scales, squared / (2 * sigmas[:, :, None] ** 2))

    def sigmas(self, documents: int) -> np.ndarray:
        """Where σ is "scale", it is the root mean square of ‖Mx‖ in the first documents, or 1."""
        means = self._scaled()[0][:, :, :documents].mean(axis=2)
        sigmas = np.sqrt(np.where(means > 0, means, 1))
        for column, block in zip(sigmas.T, self._blocks, strict=True):
            column[:] = block.sigma_factor * (
                column if block.sigma == "scale" else float(block.sigma)
            )
        return sigmas

    def _scaled(self) -> tuple[np.ndarray, np.ndarray]:
        """Per kernel, block and document: ‖Mx‖² after normalising, and the scale that does that."""
        squared = np.ascontiguousarray(np.stack(np.broadcast_arrays(*self._lengths), axis=1))
        scaled = (squared > 0) & [[block.normalize] for block in self._blocks]
        return np.where(scaled, 1, squared), np.where(scaled, squared, 1) ** -0.5


def _sparse_lengths(matrix: Matrix, weights: np.ndarray) -> np.ndarray:
    """A few documents need only a few of the weights."""
    if matrix.nnz < matrix.shape[1]:
        weights, columns = weights[:, matrix.indices], np.arange(matrix.nnz)
    else:
        columns = matrix.indices
    shape = matrix.shape[0], weights.shape[1]
    return (sparse.csr_array((matrix.data**2, columns, matrix.indptr), shape) @ (weights**2).T).T
