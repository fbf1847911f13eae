"""Whole kernel matrices between any documents and some fixed ones, which are prepared once."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.jit import Packed
from termkernel.svm.kernel import Layout
from termkernel.svm.loops import LANES, Fixed, Rows, add_kernel, multiply

CELLS_AT_ONCE, FEWEST_ROWS, MOST_ROWS = 1 << 17, 32, 256  # to stay in the processor's cache
NO_TERMS = Rows._make(Packed(np.empty(0, dtype)) for dtype in (np.int64, np.uint32, float, float))


def run_in_threads(task: Callable[..., None], items: Iterable[object], threads: int) -> None:
    """A single thread is the main one, which Ctrl-C reaches at once."""
    if threads == 1:
        list(map(task, items))
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(task, items))


class Columns:
    """The documents of some blocks, each with a single M. Threads may share it."""

    def __init__(self, blocks: Sequence[Block], sigmas: Iterable[float], dtype: Any) -> None:
        self._count, self._dtype = blocks[0].matrix.shape[0], dtype
        pairs = enumerate(zip(blocks, sigmas, strict=True))
        self._fixed = {
            n: Packed(_fixed(block, sigma, dtype)) for n, (block, sigma) in pairs if block.share
        }

    def gram(self, matrices: Sequence[Matrix], threads: int = 1, constant: float = 0) -> np.ndarray:
        gram = np.empty((matrices[0].shape[0], self._count), self._dtype)

        def keep(rows: slice, part: np.ndarray) -> None:
            np.add(part[:, : self._count], constant, out=gram[rows])

        self._in_parts(matrices, keep, threads)
        return gram

    def times(self, matrices: Sequence[Matrix], weights: np.ndarray, threads: int) -> np.ndarray:
        """The kernel matrix times a matrix `in_panels`, with its padding."""
        sums = np.zeros((matrices[0].shape[0], len(weights) * LANES), self._dtype)
        self._in_parts(matrices, lambda rows, part: multiply(part, weights, sums[rows]), threads)
        return sums

    def _in_parts(
        self, matrices: Sequence[Matrix], use: Callable[[slice, np.ndarray], None], threads: int
    ) -> None:
        queries = [(fixed, self._rows(matrices[place])) for place, fixed in self._fixed.items()]
        documents, width = matrices[0].shape[0], -(-self._count // LANES) * LANES
        size = min(max(CELLS_AT_ONCE // max(width, 1) // 4 * 4, FEWEST_ROWS), MOST_ROWS)

        def work(start: int) -> None:
            shape = min(size, documents - start), width
            part, dots = Packed(np.zeros(shape, self._dtype)), Packed(np.empty(shape, self._dtype))
            for fixed, rows in queries:
                add_kernel(fixed, rows, start, dots, part)
            use(slice(start, start + size), part.value)

        run_in_threads(work, range(0, documents, size), threads if documents > size else 1)

    def _rows(self, matrix: Matrix) -> Rows:
        if not sparse.issparse(matrix):
            return NO_TERMS._replace(dense=np.ascontiguousarray(matrix, self._dtype))
        starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32)
        return Rows(
            starts,
            columns,
            matrix.data.astype(float, copy=False),
            np.empty((matrix.shape[0], 0), self._dtype),
        )


def in_panels(matrix: np.ndarray, dtype: Any) -> np.ndarray:
    """Its columns in groups of `LANES`, the last one padded: panels × rows × lanes."""
    (rows, columns), panels = matrix.shape, -(-matrix.shape[1] // LANES)
    padded = np.zeros((rows, panels * LANES), dtype)
    padded[:, :columns] = matrix
    return np.ascontiguousarray(padded.reshape(rows, panels, LANES).swapaxes(0, 1))


def _fixed(block: Block, sigma: float, dtype: Any) -> Fixed:
    layout, sigmas = Layout([block]), np.array([[sigma]])
    index, formula = layout.by_column(layout.common_columns), layout.formulas(sigmas)
    scales, offsets = (each[0, 0] for each in layout.places(sigmas))
    # LSI leaves mere rounding of a text that shares no term. Two such scales must not overflow.
    most_scale = float(np.finfo(dtype).max) ** 0.5 / 2
    return Fixed(
        index._replace(
            lines=index.lines.astype(dtype),
            values=index.values.astype(dtype),
            dense=index.dense[:0],
        ),
        in_panels(index.dense * formula.dense_factors.T, dtype),
        formula.factors[0],
        formula.dense_factors[0],
        scales.clip(max=most_scale).astype(dtype),
        offsets.astype(dtype),
        most_scale,
        float(block.share),
        float(sigma),
        int(block.normalize),
    )
