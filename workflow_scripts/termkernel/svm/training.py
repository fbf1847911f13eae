"""Training one SVM per category on shared indexes and caches."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from termkernel.decision import constant_decisions
from termkernel.memory import require_memory
from termkernel.progress import progress
from termkernel.svm.kernel import Blocks, Lengths, by_column, by_row, common_columns, make_kernel
from termkernel.svm.loops import MAX_DOCUMENTS, Pairs, RowCache
from termkernel.svm.machine import KernelMachine, run_in_threads
from termkernel.svm.solver import clear_cache, new_cache

Solution = tuple[np.ndarray, float]  # the coefficients and the intercept
Solve = Callable[[Pairs, RowCache, int], Solution]


def distinct_rows(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows, and for each given row its place among them."""
    places: dict[bytes, int] = {}
    place_of = np.array([places.setdefault(row.tobytes(), len(places)) for row in weights])
    return weights[np.unique(place_of, return_index=True)[1]], place_of


def train_machine(
    matrix: sparse.csr_array,
    labels: np.ndarray,
    solve: Solve,
    *,
    weights: np.ndarray,
    blocks: Blocks,
    sigmas: Sequence[tuple[float | str, float]],
    C: float,
    cache_size: float,
    threads: int,
    verbose: bool,
) -> KernelMachine:
    """Solve each category of `labels`, which covers the first rows of `matrix`.

    `sigmas` holds, per block, σ or "scale", and a factor for it.
    """
    documents, categories = matrix.shape[0], labels.shape[1]
    if documents > MAX_DOCUMENTS:
        raise ValueError(
            f"{documents:,} training documents are above the limit, {MAX_DOCUMENTS:,}."
        )
    require_memory(categories, documents, "documents", "or train on a sample")
    common = common_columns(matrix)
    rows, index, lengths = by_row(matrix), by_column(matrix, common), Lengths(matrix, blocks)
    weights, kernel_of = distinct_rows(weights)
    widths = np.array([_widths(sigmas, lengths.scale_sigmas(row, len(labels))) for row in weights])

    coefficients = np.zeros((categories, documents))
    intercepts = constant_decisions(labels)
    trainable = np.flatnonzero(intercepts == 0)
    threads = max(1, min(threads, len(trainable)))
    worker = threading.local()

    def train_category(category: int) -> None:
        if not hasattr(worker, "cache"):
            worker.cache, worker.kernel = new_cache(documents, cache_size / threads, C), None
        if worker.kernel != (kernel := kernel_of[category]):
            clear_cache(worker.cache)
            placement = lengths.place(weights[kernel], widths[kernel])
            formula = make_kernel(blocks, weights[kernel], widths[kernel])
            if not (np.isfinite(placement.offsets).all() and np.isfinite(formula.factors).all()):
                raise ValueError("‖Mx‖²/σ² overflows: rescale the data or the weights.")
            worker.kernel, worker.pairs = kernel, Pairs(formula, rows, placement, index, placement)
        coefficients[category], intercepts[category] = solve(worker.pairs, worker.cache, category)
        bar.update()

    with progress(None, "Training categories", len(trainable), wanted=verbose) as bar:
        by_kernel = trainable[np.argsort(kernel_of[trainable], kind="stable")]
        run_in_threads(train_category, by_kernel, threads)
    support = np.flatnonzero(coefficients.any(axis=0))
    return KernelMachine(
        support=matrix[support],
        coefficients=np.ascontiguousarray(coefficients[:, support]),
        intercepts=intercepts,
        kernel_of=kernel_of,
        weights=weights,
        sigmas=widths,
        ends=blocks.ends,
        shares=blocks.shares,
        normalize=blocks.normalize,
        common=common,
    )


def _widths(sigmas: Sequence[tuple[float | str, float]], scaled: np.ndarray) -> list[float]:
    return [
        factor * (scale if sigma == "scale" else float(sigma))
        for (sigma, factor), scale in zip(sigmas, scaled, strict=True)
    ]
