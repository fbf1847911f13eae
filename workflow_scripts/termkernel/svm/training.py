"""Training one SVM per category on shared indexes and caches."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from termkernel.decision import constant_decisions
from termkernel.memory import require_bytes, require_memory
from termkernel.progress import progress
from termkernel.svm.blocks import Block, Resources
from termkernel.svm.gram import KernelColumns
from termkernel.svm.kernel import Layout
from termkernel.svm.layouts import MAX_DOCUMENTS, Norms, Pairs, RowCache
from termkernel.svm.machine import KernelMachine
from termkernel.svm.solver import Dual, clear_cache, filled_cache, new_cache
from termkernel.svm.threads import run_in_threads

TOLERANCE = 1e-3  # libsvm's
Solution = tuple[np.ndarray, float]  # the coefficients and the intercept
Solve = Callable[[Pairs, RowCache, int], Solution]


def train_svm(
    blocks: Sequence[Block],
    labels: np.ndarray,
    resources: Resources,
    C: float,
    tol: float = TOLERANCE,
) -> KernelMachine:
    def solve(pairs: Pairs, cache: RowCache, category: int) -> Solution:
        dual = Dual(pairs, cache, np.where(labels[:, category], 1, -1), np.full(len(labels), C))
        dual.solve(tol)
        return dual.coefficients, dual.intercept()

    return train_machine(blocks, labels, resources, C, solve)


def train_machine(
    blocks: Sequence[Block], labels: np.ndarray, resources: Resources, C: float, solve: Solve
) -> KernelMachine:
    """Solve each category of `labels`, which covers the first rows of the blocks."""
    documents = blocks[0].matrix.shape[0]
    categories = labels.shape[1]
    if documents > MAX_DOCUMENTS:
        raise ValueError(f"{documents:,} documents are above the limit, {MAX_DOCUMENTS:,}.")
    require_memory(categories, documents, "documents", "or train on a sample")
    blocks, kernel_of = _distinct_kernels(blocks, categories)
    layout = Layout(blocks)
    rows = layout.by_row
    index = layout.by_column(layout.common_columns)
    sigmas = layout.sigmas(len(labels))
    kernels = layout.kernels(sigmas)
    norms = layout.norms(sigmas)
    if not all(np.isfinite(part).all() for part in (norms.offsets, *kernels)):
        raise ValueError("‖Mx‖²/σ² overflows: rescale the data or the weights.")

    coefficients = np.zeros((categories, documents))
    intercepts = constant_decisions(labels)
    trainable = np.flatnonzero(intercepts == 0)
    threads = max(1, min(resources.threads, len(trainable)))
    worker: _RowsOnDemand | _WholeMatrix
    if all(block.kernel == "rbf" for block in blocks):
        worker = _RowsOnDemand(documents, resources.cache_size / threads, C)
    else:
        what = f"With another kernel than rbf, {documents:,} documents"
        require_bytes(8 * documents**2 * threads, what, "Train on fewer, or with fewer threads")
        worker = _WholeMatrix(blocks, sigmas)

    def pairs_of(kernel: int) -> Pairs:
        own_norms = Norms(norms.scales[kernel], norms.offsets[kernel])
        formula = kernels._replace(
            factors=kernels.factors[kernel], dense_factors=kernels.dense_factors[kernel]
        )
        return Pairs(formula, rows, own_norms, index, own_norms)

    def train_category(category: int) -> None:
        kernel = kernel_of[category]
        cache = worker.cache_for(kernel)
        coefficients[category], intercepts[category] = solve(pairs_of(kernel), cache, category)
        bar.update()

    with progress(None, "Training categories", len(trainable), resources.verbose) as bar:
        by_kernel = trainable[np.argsort(kernel_of[trainable], kind="stable")]
        run_in_threads(train_category, by_kernel, threads)
    support = np.flatnonzero(coefficients.any(axis=0))
    blocks = [block.take(support) for block in blocks]
    coefficients = np.ascontiguousarray(coefficients[:, support])
    return KernelMachine(blocks, sigmas, kernel_of, coefficients, intercepts)


class _RowsOnDemand(threading.local):
    """Each thread has a cache of its own, which categories with the same kernel use in turn."""

    def __init__(self, documents: int, megabytes: float, C: float) -> None:
        self._cache = new_cache(documents, megabytes, C)
        self._kernel = -1

    def cache_for(self, kernel: int) -> RowCache:
        if kernel != self._kernel:
            clear_cache(self._cache)
            self._kernel = kernel
        return self._cache


class _WholeMatrix(threading.local):
    """For the kernels that are not compiled. Their values can be large, so precision is double."""

    def __init__(self, blocks: Sequence[Block], sigmas: np.ndarray) -> None:
        self._blocks = blocks
        self._sigmas = sigmas
        self._caches: dict[int, RowCache] = {}

    def cache_for(self, kernel: int) -> RowCache:
        if kernel not in self._caches:
            self._caches.clear()  # first, or two would be in memory
            blocks = [block.for_kernel(kernel) for block in self._blocks]
            columns = KernelColumns(blocks, self._sigmas[kernel], np.float64)
            self._caches[kernel] = filled_cache(columns.gram([block.matrix for block in blocks]))
        return self._caches[kernel]


def _distinct_kernels(blocks: Sequence[Block], categories: int) -> tuple[list[Block], np.ndarray]:
    """Keep one row of term weights for each distinct M, and return each category's row too."""
    varied = [block.term_weights for block in blocks if len(block.term_weights) > 1]
    keys = (b"".join(rows[category].tobytes() for rows in varied) for category in range(categories))
    numbers: dict[bytes, int] = {}
    kernel_of = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    _, first = np.unique(kernel_of, return_index=True)

    def without_repeats(block: Block) -> Block:
        if len(block.term_weights) == 1:
            return block
        return block._replace(term_weights=block.term_weights[first])

    return list(map(without_repeats, blocks)), kernel_of
