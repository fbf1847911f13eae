"""Whole kernel (Gram) matrices between any documents and some fixed ones, by BLAS and SciPy."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.errors import TermKernelError
from termkernel.plugins import OwnFunction
from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.threads import one_blas_thread, run_in_threads

# The rows are taken in chunks that stay in the processor's cache, and are worth a call to BLAS.
CELLS_AT_ONCE = 1 << 18
FEWEST_ROWS = 96
MOST_ROWS = 512
# A term in more than this fraction of the documents is cheaper as a dense column than as postings.
COMMON_FRACTION = 0.1
# From this many pairs of documents, the compiled sparse product repays the loading of Numba.
PAIRS_WORTH_NUMBA = 20_000_000

ROWS_TO_CHECK = 20


class KernelColumns:
    """The kernel against fixed documents, whose blocks each have one M. Threads may share it."""

    def __init__(self, blocks: Sequence[Block], sigmas: Iterable[float], dtype: Any) -> None:
        self._count = blocks[0].matrix.shape[0]
        self._dtype = dtype
        self._views = {
            position: _view_kernel(block, sigma, dtype)
            for position, (block, sigma) in enumerate(zip(blocks, sigmas, strict=True))
            if block.kernel_weight
        }

    def gram(self, matrices: Sequence[Matrix], threads: int = 1, constant: float = 0) -> np.ndarray:
        """Return the kernel matrix, plus a constant, for the documents with these `matrices`."""
        gram = np.empty((matrices[0].shape[0], self._count), self._dtype)

        def keep(rows: slice, chunk: np.ndarray) -> None:
            np.add(chunk, constant, out=gram[rows])

        self._in_chunks(matrices, keep, threads)
        return gram

    def times(self, matrices: Sequence[Matrix], factor: np.ndarray, threads: int) -> np.ndarray:
        """Return the kernel matrix times `factor`, without holding the whole of that matrix."""
        factor = factor.astype(self._dtype, copy=False)
        product = np.empty((matrices[0].shape[0], factor.shape[1]), self._dtype)

        def multiply(rows: slice, chunk: np.ndarray) -> None:
            np.matmul(chunk, factor, out=product[rows])

        self._in_chunks(matrices, multiply, threads)
        return product

    def _in_chunks(
        self, matrices: Sequence[Matrix], use: Callable[[slice, np.ndarray], None], threads: int
    ) -> None:
        """The chunks are the same for any number of threads, and so is the rounding."""
        documents = matrices[0].shape[0]
        size = min(max(CELLS_AT_ONCE // max(self._count, 1), FEWEST_ROWS), MOST_ROWS)
        # Numba takes half a second to load, and nothing once it is. Both ways round alike.
        is_loaded = "termkernel.svm.loops" in sys.modules
        compiled = is_loaded or documents * self._count >= PAIRS_WORTH_NUMBA

        def work(start: int) -> None:
            rows = slice(start, start + size)
            shape = min(size, documents - start), self._count
            chunk = np.zeros(shape, self._dtype)
            scratch = np.empty(shape, self._dtype)
            for position, view in self._views.items():
                queries = matrices[position] if documents <= size else matrices[position][rows]
                chunk += view.kernel(queries, scratch, compiled)
            use(rows, chunk)

        if not documents:
            return
        if documents <= size:
            work(0)
            return
        with one_blas_thread():
            run_in_threads(work, range(0, documents, size), threads)


def _view_kernel(block: Block, sigma: float, dtype: Any) -> "_ViewKernel | OwnKernel":
    if isinstance(block.kernel, str):
        return _ViewKernel(block, sigma, dtype)
    return OwnKernel(block.kernel, block, sigma)


class _ViewKernel:
    """One block's w · exp(-‖u - v‖²/2), where u is Mx/σ and w the kernel's weight, or w · Mx·My.

    The exponent is u·v - ‖u‖²/2 - ‖v‖²/2 + ln w. Two more columns on either side bring its last
    three terms into the same matrix product as the first. The linear kernel leaves them at 0.
    """

    def __init__(self, block: Block, sigma: float, dtype: Any) -> None:
        self._term_weights = block.term_weights[0]
        self._normalize = block.normalize
        self._is_linear = block.kernel == "linear"
        self._sigma = block.kernel_weight**-0.5 if self._is_linear else sigma
        self._dtype = dtype
        self._log_weight = np.log(block.kernel_weight)
        self._least_exponent = np.log(np.finfo(dtype).tiny) + 8  # smaller results are slow
        self._postings = None
        if sparse.issparse(block.matrix):
            frequencies = np.bincount(block.matrix.indices, minlength=block.matrix.shape[1])
            is_common = frequencies > COMMON_FRACTION * block.matrix.shape[0]
            self._dense_column = np.where(is_common, np.cumsum(is_common) - 1, -1)
            self._dense_width = int(is_common.sum())
        dense, rare, half_squares = self._scaled(block.matrix)
        if not self._is_linear:
            dense[:, -2] = 1
            dense[:, -1] = self._log_weight - half_squares
        self._dense = np.ascontiguousarray(dense.T)
        if rare is not None:
            self._postings = rare.T.tocsr()
            self._postings.eliminate_zeros()

    def kernel(self, matrix: Matrix, out: np.ndarray, compiled: bool) -> np.ndarray:
        dense, rare, half_squares = self._scaled(matrix)
        dense[:, -2] = -half_squares
        dense[:, -1] = 1
        np.matmul(dense, self._dense, out=out)
        if rare is not None:
            add_sparse_product(rare, self._postings, out, compiled)
        if self._is_linear:
            return out
        np.clip(out, self._dtype(self._least_exponent), self._dtype(self._log_weight), out=out)
        return np.exp(out, out=out)

    def _scaled(self, matrix: Matrix) -> tuple[np.ndarray, Matrix | None, np.ndarray]:
        """Return u's dense part with room for two more columns, its rare terms, and ‖u‖²/2."""
        count = matrix.shape[0]
        if not sparse.issparse(matrix):
            weighted = matrix * self._term_weights
            scales, half_squares = self._scales(np.einsum("ij,ij->i", weighted, weighted))
            dense = np.zeros((count, matrix.shape[1] + 2), self._dtype)
            dense[:, :-2] = weighted * scales[:, None]
            return dense, None, half_squares
        rows = np.repeat(np.arange(count), np.diff(matrix.indptr))
        values = matrix.data * self._term_weights[matrix.indices]
        scales, half_squares = self._scales(np.bincount(rows, values**2, count))
        values = (values * scales[rows]).astype(self._dtype)
        columns = self._dense_column[matrix.indices]
        is_common = columns >= 0
        dense = np.zeros((count, self._dense_width + 2), self._dtype)
        dense[rows[is_common], columns[is_common]] = values[is_common]
        values[is_common] = 0
        rare = sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
        return dense, rare, half_squares

    def _scales(self, squared_lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Per document: the factor from Mx to u, and ‖u‖²/2."""
        scales = np.full(len(squared_lengths), 1 / self._sigma)
        if self._normalize:
            scales /= np.sqrt(np.where(squared_lengths > 0, squared_lengths, 1))
        return scales, (np.sqrt(squared_lengths) * scales) ** 2 / 2


def add_sparse_product(left: Matrix, right: Matrix, out: np.ndarray, compiled: bool) -> None:
    """out += left · right. Both ways add the same numbers in the same order."""
    if not compiled:
        out += (left @ right).toarray()
        return
    from termkernel.svm import loops

    loops.add_sparse_product(_csr_arrays(left), _csr_arrays(right), out, np.zeros_like(out[0]))


def _csr_arrays(matrix: Matrix) -> tuple[np.ndarray, ...]:
    """Unsigned indices spare the compiled loop a test for negative ones."""
    indices = (matrix.indptr, matrix.indices)
    return *(each.view(f"u{each.itemsize}") for each in indices), matrix.data


class OwnKernel:
    """The block's kernel weight times function(Mx, My), against the block's own documents."""

    def __init__(self, function: OwnFunction, block: Block, sigma: float) -> None:
        self._function = function
        self._block = block
        self._sigma = float(sigma)
        self._fixed = block.weighted()
        # A solver would run for hours on such a kernel, and end in nonsense.
        some = self._between(self._fixed[:ROWS_TO_CHECK], self._fixed[:ROWS_TO_CHECK])
        if not np.allclose(some, some.T, atol=1e-5 * np.abs(some).max()):
            raise TermKernelError(f"The {function} is not symmetric: K(x, y) must be K(y, x).")
        squared_distances = some.diagonal() + some.diagonal()[:, None] - 2 * some
        if (squared_distances < -1e-5 * np.abs(some).max()).mean() > 0.5:
            raise TermKernelError(
                f"The {function} finds a text less like itself than like others. Is it a distance?"
            )

    def kernel(self, matrix: Matrix, out: np.ndarray, compiled: bool) -> np.ndarray:
        queries = self._block._replace(matrix=matrix).weighted()
        return np.multiply(self._between(queries, self._fixed), self._block.kernel_weight, out=out)

    def _between(self, rows: Matrix, columns: Matrix) -> np.ndarray:
        returned = self._function(rows, columns, sigma=self._sigma)
        shape = rows.shape[0], columns.shape[0]
        gram = self._function.checked(returned, shape, "rows of X × rows of Y")
        return gram.toarray() if sparse.issparse(gram) else gram
