"""Trained SVMs, one per category, and their decision values."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from termkernel.svm.kernel import Blocks, Lengths, by_column, by_row, make_kernel
from termkernel.svm.loops import Pairs, add_rows

BLOCK_DOCUMENTS = 4096


def run_in_threads(task: Callable[..., None], items: Iterable[object], threads: int) -> None:
    if threads == 1:
        for item in items:
            task(item)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        list(pool.map(task, items))
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class KernelMachine:
    """Categories with the same M share one kernel, whose rows are then computed once."""

    support: sparse.csr_array  # the documents that any category rests on
    coefficients: np.ndarray  # categories × support vectors
    intercepts: np.ndarray
    kernel_of: np.ndarray  # per category
    weights: np.ndarray  # kernels × terms
    sigmas: np.ndarray  # kernels × blocks
    ends: np.ndarray
    shares: np.ndarray
    normalize: bool
    common: np.ndarray  # the columns kept as dense lines; fixed, so that sums keep their order

    def __post_init__(self) -> None:
        """Compiled code checks no bounds, so arrays that came from a file must fit together."""
        vectors, columns = self.support.shape
        if not (
            self.coefficients.shape == (len(self.kernel_of), vectors)
            and self.sigmas.shape == (len(self.weights), len(self.shares))
            and self.ends.shape == self.shares.shape
            and (self.ends[0], self.ends[-1]) == (self.weights.shape[1], columns)
        ):
            raise ValueError("The SVM's arrays do not fit together.")

    def decide(self, matrix: sparse.csr_array, threads: int = 1) -> np.ndarray:
        """Return documents × categories decision values, working through blocks of documents."""
        if matrix.shape[1] != self.support.shape[1]:
            raise ValueError(f"Expected {self.support.shape[1]} columns, not {matrix.shape[1]}.")
        blocks = Blocks(self.ends, self.shares, self.normalize)
        support, support_lengths = by_row(self.support), Lengths(self.support, blocks)
        decisions = np.empty((matrix.shape[0], len(self.intercepts)))
        size = min(BLOCK_DOCUMENTS, max(1, -(-matrix.shape[0] // threads)))

        def decide_block(start: int) -> None:
            documents = matrix[start : start + size]
            index, lengths = by_column(documents, self.common), Lengths(documents, blocks)
            for kernel, (weights, sigmas) in enumerate(zip(self.weights, self.sigmas, strict=True)):
                members = self.kernel_of == kernel
                pairs = Pairs(
                    make_kernel(blocks, weights, sigmas),
                    support,
                    support_lengths.place(weights, sigmas),
                    index,
                    lengths.place(weights, sigmas),
                )
                sums = np.zeros((members.sum(), documents.shape[0]))
                add_rows(pairs, self.coefficients[members], sums)
                decisions[start : start + size, members] = sums.T

        run_in_threads(decide_block, range(0, matrix.shape[0], size), threads)
        return decisions + self.intercepts
