"""K(x, y) = Σ share · exp(-‖Mx - My‖²/2σ²), and the layouts in which its rows are computed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from termkernel.svm.blocks import Block, row_for
from termkernel.svm.loops import Index, Kernel, Placement, Rows

# A term in more than this share of the documents is cheaper as a dense line than as postings.
DENSE_SHARE = 0.1


class Layout:
    """Some documents for the compiled loops: the sparse blocks side by side, and the dense ones.

    A `kernel` is a row of the blocks' weights, and its `sigmas` are per block.
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks, nothing = blocks, np.empty((blocks[0].matrix.shape[0], 0))
        self._is_dense = np.array([not sparse.issparse(block.matrix) for block in blocks])
        matrices = [block.matrix for block in blocks]
        terms = [*filter(sparse.issparse, matrices)] or [sparse.csr_array(nothing)]
        self._sparse = sparse.hstack(terms, format="csr")
        self._dense = np.hstack([nothing, *(m for m in matrices if not sparse.issparse(m))])
        self._lengths = [  # without BLAS, in whose rounding one document would affect another
            np.einsum("dc,rc->rd", x**2, m**2) if dense else (x**2 @ (m**2).T).T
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
        values, dense = self._sparse.data.copy(), np.ascontiguousarray(self._dense)
        return Rows(starts, columns.astype(np.uint32), values, dense)

    def by_column(self, common: np.ndarray) -> Index:
        columns = self._sparse.tocsc()
        line_of = np.full(columns.shape[1], -1, np.int64)
        line_of[common] = np.arange(len(common))
        return Index(
            line_of,
            np.ascontiguousarray(columns[:, common].T.toarray()),
            columns.indptr.astype(np.uint64),
            columns.indices.astype(np.uint32),
            columns.data,
            np.ascontiguousarray(self._dense.T),
        )

    def formula(self, kernel: int, sigmas: np.ndarray) -> Kernel:
        diagonals = [row_for(kernel, block.weights) for block in self._blocks]
        widths = np.array(list(map(len, diagonals)), np.int64)
        factors = (np.concatenate(diagonals) / np.repeat(sigmas, widths)) ** 2
        dense = np.repeat(self._is_dense, widths)
        ends, dense_ends = np.cumsum(widths * ~self._is_dense), np.cumsum(widths * self._is_dense)
        shares = np.array([block.share for block in self._blocks], np.float64)
        return Kernel(shares, ends, factors[~dense], dense_ends, factors[dense])

    def place(self, kernel: int, sigmas: np.ndarray) -> Placement:
        squared, scales = self._scaled(kernel)
        return Placement(scales, squared / (2 * sigmas[:, None] ** 2))

    def sigmas(self, kernel: int, documents: int) -> list[float]:
        """Where σ is "scale", it is the root mean square of ‖Mx‖ in the first documents, or 1."""
        means = self._scaled(kernel)[0][:, :documents].mean(axis=1)
        return [
            block.sigma_factor
            * (np.sqrt(mean or 1) if block.sigma == "scale" else float(block.sigma))
            for block, mean in zip(self._blocks, means, strict=True)
        ]

    def _scaled(self, kernel: int) -> tuple[np.ndarray, np.ndarray]:
        """Per block and document: ‖Mx‖² after normalising, and the scale that does that."""
        squared = np.array([row_for(kernel, lengths) for lengths in self._lengths])
        scaled = (squared > 0) & [[block.normalize] for block in self._blocks]
        return np.where(scaled, 1, squared), np.where(scaled, squared, 1) ** -0.5
