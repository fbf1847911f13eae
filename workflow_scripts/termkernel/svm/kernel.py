"""K(x, y) = Σ w · exp(-‖Mx - My‖²/2σ²) over the views, laid out for the compiled loops.

Only the support vectors' rows are ever needed, and each comes from an inverted index. All
categories share that index, since M is applied on the query's side.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from scipy import sparse

from termkernel.svm.blocks import Block
from termkernel.svm.gram import COMMON_FRACTION
from termkernel.svm.layouts import InvertedIndex, Kernel, Norms, Rows


class Layout:
    """Some documents for the compiled loops: the sparse blocks side by side, and the dense ones.

    There is a kernel for each row of the blocks' term weights, and `sigmas` are kernels × blocks.
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        matrices = [block.matrix for block in blocks]
        self._is_dense = np.array([not sparse.issparse(matrix) for matrix in matrices])
        no_columns = np.empty((matrices[0].shape[0], 0))
        terms = list(compress(matrices, ~self._is_dense)) or [sparse.csr_array(no_columns)]
        self._sparse = sparse.hstack(terms, format="csr") if len(terms) > 1 else terms[0]
        self._dense = np.hstack([no_columns, *compress(matrices, self._is_dense)])
        self._squared_lengths = list(map(_squared_lengths, blocks))

    @cached_property
    def common_columns(self) -> np.ndarray:
        frequencies = np.bincount(self._sparse.indices, minlength=self._sparse.shape[1])
        return np.flatnonzero(frequencies > COMMON_FRACTION * self._sparse.shape[0])

    @cached_property
    def by_row(self) -> Rows:
        # Unsigned indices spare the compiled loops a test for negative ones.
        return Rows(
            starts=self._sparse.indptr.astype(np.int64),
            columns=self._sparse.indices.astype(np.uint32),
            values=self._sparse.data.astype(float),
            dense=np.ascontiguousarray(self._dense),
        )

    def by_column(self, common: np.ndarray) -> InvertedIndex:
        columns = self._sparse.tocsc()
        line_of = np.full(columns.shape[1], -1, np.int64)
        line_of[common] = np.arange(len(common))
        return InvertedIndex(
            line_of=line_of,
            lines=np.ascontiguousarray(columns[:, common].T.toarray(), float),
            starts=columns.indptr.astype(np.uint64),
            documents=columns.indices.astype(np.uint32),
            values=columns.data.astype(float, copy=False),
            dense=np.ascontiguousarray(self._dense.T),
        )

    def kernels(self, sigmas: np.ndarray) -> Kernel:
        """Every kernel's formula, with the kernels on the first axis of the factors."""
        widths = np.array([block.term_weights.shape[1] for block in self._blocks], np.int64)
        factors = [
            (block.term_weights / sigma[:, None]) ** 2
            for block, sigma in zip(self._blocks, sigmas.T, strict=True)
        ]

        def side_by_side(kept: np.ndarray) -> np.ndarray:
            return np.ascontiguousarray(np.hstack([sigmas[:, :0], *compress(factors, kept)]))

        return Kernel(
            kernel_weights=np.array([block.kernel_weight for block in self._blocks], np.float64),
            ends=np.cumsum(np.where(self._is_dense, 0, widths)),
            factors=side_by_side(~self._is_dense),
            dense_ends=np.cumsum(np.where(self._is_dense, widths, 0)),
            dense_factors=side_by_side(self._is_dense),
        )

    def norms(self, sigmas: np.ndarray) -> Norms:
        """Every kernel's, with the kernels on the first axis."""
        squared, scales = self._normalised()
        return Norms(scales, squared / (2 * sigmas[:, :, None] ** 2))

    def sigmas(self, documents: int) -> np.ndarray:
        """Where σ is "scale", it is the root mean square of ‖Mx‖ in the first documents, or 1."""
        squared, _ = self._normalised()
        means = squared[:, :, :documents].mean(axis=2)
        sigmas = np.sqrt(np.where(means > 0, means, 1))
        for column, block in zip(sigmas.T, self._blocks, strict=True):
            if block.sigma != "scale":
                column[:] = float(block.sigma)
            column *= block.sigma_factor
        return sigmas

    def _normalised(self) -> tuple[np.ndarray, np.ndarray]:
        """Per kernel, block and document: ‖Mx‖² after normalising, and the scale that does that."""
        each_block = np.broadcast_arrays(*self._squared_lengths)
        squared = np.ascontiguousarray(np.stack(each_block, axis=1))
        is_scaled = (squared > 0) & [[block.normalize] for block in self._blocks]
        return np.where(is_scaled, 1, squared), np.where(is_scaled, squared, 1) ** -0.5


def _squared_lengths(block: Block) -> np.ndarray:
    """‖Mx‖², as rows of term weights × documents."""
    matrix, weights = block.matrix, block.term_weights
    if not sparse.issparse(matrix):
        return np.einsum("dc,rc->rd", matrix**2, weights**2)
    columns = matrix.indices
    if matrix.nnz < matrix.shape[1]:  # a few documents need only a few of the weights
        weights = weights[:, matrix.indices]
        columns = np.arange(matrix.nnz)
    shape = matrix.shape[0], weights.shape[1]
    squares = sparse.csr_array((matrix.data**2, columns, matrix.indptr), shape)
    return (squares @ (weights**2).T).T
