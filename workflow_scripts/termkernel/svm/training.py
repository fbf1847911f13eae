"""Training one SVM per category on shared indexes and caches."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from termkernel.decision import constant_decisions
from termkernel.memory import require_memory
from termkernel.progress import progress
from termkernel.svm.blocks import Block, Resources
from termkernel.svm.gram import run_in_threads
from termkernel.svm.kernel import Layout
from termkernel.svm.loops import MAX_DOCUMENTS, Pairs, Placement, RowCache
from termkernel.svm.machine import KernelMachine
from termkernel.svm.solver import Dual, clear_cache, new_cache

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
    documents, categories = blocks[0].matrix.shape[0], labels.shape[1]
    if documents > MAX_DOCUMENTS:
        raise ValueError(f"{documents:,} documents are above the limit, {MAX_DOCUMENTS:,}.")
    require_memory(categories, documents, "documents", "or train on a sample")
    blocks, kernel_of = _distinct_kernels(blocks, categories)
    layout = Layout(blocks)
    rows, index = layout.by_row, layout.by_column(layout.common_columns)
    sigmas = layout.sigmas(len(labels))
    formulas, places = layout.formulas(sigmas), layout.places(sigmas)
    if not all(np.isfinite(part).all() for part in (places.offsets, *formulas)):
        raise ValueError("‖Mx‖²/σ² overflows: rescale the data or the weights.")

    coefficients = np.zeros((categories, documents))
    intercepts = constant_decisions(labels)
    trainable = np.flatnonzero(intercepts == 0)
    threads = max(1, min(resources.threads, len(trainable)))
    worker, megabytes = threading.local(), resources.cache_size / threads

    def train_category(category: int) -> None:
        if not hasattr(worker, "cache"):
            worker.cache, worker.kernel = new_cache(documents, megabytes, C), None
        if worker.kernel != (kernel := kernel_of[category]):
            clear_cache(worker.cache)
            placement = Placement(*(each[kernel] for each in places))
            formula = formulas._replace(
                factors=formulas.factors[kernel], dense_factors=formulas.dense_factors[kernel]
            )
            worker.kernel, worker.pairs = kernel, Pairs(formula, rows, placement, index, placement)
        coefficients[category], intercepts[category] = solve(worker.pairs, worker.cache, category)
        bar.update()

    with progress(None, "Training categories", len(trainable), resources.verbose) as bar:
        by_kernel = trainable[np.argsort(kernel_of[trainable], kind="stable")]
        run_in_threads(train_category, by_kernel, threads)
    support = np.flatnonzero(coefficients.any(axis=0))
    blocks = [block._replace(matrix=block.matrix[support], reweigh=None) for block in blocks]
    coefficients = np.ascontiguousarray(coefficients[:, support])
    return KernelMachine(blocks, sigmas, kernel_of, coefficients, intercepts)


def _distinct_kernels(blocks: Sequence[Block], categories: int) -> tuple[list[Block], np.ndarray]:
    """Keep one row of weights for each distinct M, and return each category's row too."""
    varied, places = [b.weights for b in blocks if len(b.weights) > 1], dict[bytes, int]()
    keys = (b"".join(rows[c].tobytes() for rows in varied) for c in range(categories))
    kernel_of = np.array([places.setdefault(key, len(places)) for key in keys])
    first = np.unique(kernel_of, return_index=True)[1]
    kept = [b._replace(weights=b.weights[first]) if len(b.weights) > 1 else b for b in blocks]
    return kept, kernel_of
