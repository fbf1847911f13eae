"""Trained SVMs, one per category, and their decision values."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.kernel import Layout
from termkernel.svm.loops import Pairs, add_rows

DOCUMENTS_AT_ONCE = 4096


def run_in_threads(task: Callable[..., None], items: Iterable[object], threads: int) -> None:
    """A single thread is the main one, which Ctrl-C reaches at once."""
    with ThreadPoolExecutor(threads) as pool:
        list(map(task, items) if threads == 1 else pool.map(task, items))


@dataclass(frozen=True)
class KernelMachine:
    """Categories with the same M share one kernel, whose rows are then computed once."""

    blocks: Sequence[Block]  # of the documents that any category rests on
    sigmas: np.ndarray  # kernels × blocks
    kernel_of: np.ndarray  # per category
    coefficients: np.ndarray  # categories × support vectors
    intercepts: np.ndarray
    # Where they come for free: the held-out decisions of every training row, and those of the
    # sample's `rehearsed` rows as new texts. They are the `witness`'s, if there is one.
    held_out: np.ndarray | None = None
    rehearsal: np.ndarray | None = None
    witness: "KernelMachine | None" = None  # this one without the steps that reuse a row's label

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        self._check(matrices)
        support, documents = self._support, matrices[0].shape[0]
        decisions = np.empty((documents, len(self.intercepts)))
        size = min(DOCUMENTS_AT_ONCE, max(1, -(-documents // threads)))

        def decide_part(start: int) -> None:
            rows, views = slice(start, start + size), zip(self.blocks, matrices, strict=True)
            part = Layout([block._replace(matrix=matrix[rows]) for block, matrix in views])
            index = part.by_column(support.common_columns)  # fixed, so that sums keep their order
            for kernel, sigmas in enumerate(self.sigmas):
                members, formula = self.kernel_of == kernel, support.formula(kernel, sigmas)
                here, there = support.place(kernel, sigmas), part.place(kernel, sigmas)
                sums = np.zeros((members.sum(), there.scales.shape[1]))
                pairs = Pairs(formula, support.by_row, here, index, there)
                add_rows(pairs, self.coefficients[members], sums)
                decisions[rows, members] = sums.T

        run_in_threads(decide_part, range(0, documents, size), threads)
        return decisions + self.intercepts

    def stored(self) -> dict[str, Any]:
        return {
            "kind": "kernel",
            "blocks": [
                {"support": support, "weights": weights, "normalize": normalize, "share": share}
                for support, weights, normalize, share, *_ in self.blocks
            ],
            "sigmas": self.sigmas,
            "kernel_of": self.kernel_of,
            "coefficients": self.coefficients,
            "intercepts": self.intercepts,
            "witness": self.witness and self.witness.stored(),
        }

    @cached_property
    def _support(self) -> Layout:
        return Layout(self.blocks)

    def _check(self, matrices: Sequence[Matrix]) -> None:
        """Compiled code checks no bounds, so arrays that came from a file must fit together."""
        (categories, vectors), kernels = self.coefficients.shape, len(self.sigmas)
        if not (
            self.kernel_of.shape == self.intercepts.shape == (categories,)
            and set(self.kernel_of) == set(range(kernels))
            and self.sigmas.shape == (kernels, len(self.blocks))
            and all(
                block.matrix.shape == (vectors, matrix.shape[1])
                and block.weights.shape in ((1, matrix.shape[1]), (kernels, matrix.shape[1]))
                and issparse(block.matrix) == issparse(matrix)
                for block, matrix in zip(self.blocks, matrices, strict=True)
            )
        ):
            raise ValueError("The SVM's arrays do not fit together.")


def restore(blocks: list[dict[str, Any]], witness: Any = None, **arrays: Any) -> KernelMachine:
    kept = [Block(b["support"], b["weights"], bool(b["normalize"]), b["share"]) for b in blocks]
    names = ("sigmas", "kernel_of", "coefficients", "intercepts")
    return KernelMachine(
        kept, **{name: arrays[name] for name in names}, witness=witness and restore(**witness)
    )
