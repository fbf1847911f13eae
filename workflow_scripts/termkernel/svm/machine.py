"""Trained SVMs, one per category, and their decision values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.gram import Columns, in_panels, run_in_threads
from termkernel.svm.kernel import Layout
from termkernel.svm.loops import Pairs, add_rows

DOCUMENTS_AT_ONCE = 4096
Part = Callable[[list[Matrix], int], np.ndarray]  # from some blocks' matrices, and the threads


@dataclass(frozen=True)
class KernelMachine:
    """It is prepared on its first use, and threads may share it. The coefficients' type is the
    precision of the kernels that all categories share."""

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
        if [(matrix.shape[1], issparse(matrix)) for matrix in matrices] != self._form:
            raise ValueError("The SVM's arrays do not fit the views.")
        decisions = np.tile(self.intercepts, (matrices[0].shape[0], 1))
        for places, part in self._parts:
            decisions += part([matrices[place] for place in places], threads)
        return decisions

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

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_parts"}

    @cached_property
    def _form(self) -> list[tuple[int, bool]]:
        return [(block.matrix.shape[1], issparse(block.matrix)) for block in self.blocks]

    @cached_property
    def _parts(self) -> list[tuple[list[int], Part]]:
        """The sum over the blocks that every category shares, and that over the others."""
        self._check()
        alike = [
            len(b.weights) == 1 and not np.ptp(s)
            for b, s in zip(self.blocks, self.sigmas.T, strict=True)
        ]
        shared, own = (np.flatnonzero(np.equal(alike, kind)).tolist() for kind in (True, False))
        makers = (shared, self._shared), (own, self._per_category)
        return [
            (places, make([self.blocks[place] for place in places], self.sigmas[:, places]))
            for places, make in makers
            if places and self.coefficients.size
        ]

    def _shared(self, blocks: list[Block], sigmas: np.ndarray) -> Part:
        dtype = np.float32 if self.coefficients.dtype == np.float32 else np.float64
        support, weights = Columns(blocks, sigmas[0], dtype), in_panels(self.coefficients.T, dtype)
        categories = len(self.intercepts)
        return lambda matrices, threads: support.times(matrices, weights, threads)[:, :categories]

    def _per_category(self, blocks: list[Block], sigmas: np.ndarray) -> Part:
        """Each category visits only its own support vectors."""
        support = Layout(blocks)
        fixed = support.formulas(sigmas), support.by_row, support.places(sigmas)
        common = support.common_columns  # the same for every part, so that sums keep their order
        machines = self.kernel_of.astype(np.int64), np.ascontiguousarray(self.coefficients, float)

        def decide(matrices: list[Matrix], threads: int) -> np.ndarray:
            sums = np.empty((documents := matrices[0].shape[0], len(machines[0])))
            size = min(DOCUMENTS_AT_ONCE, max(1, -(-documents // threads)))

            def decide_part(start: int) -> None:
                rows, views = slice(start, start + size), zip(blocks, matrices, strict=True)
                part = Layout([block._replace(matrix=matrix[rows]) for block, matrix in views])
                totals = np.zeros(sums[rows].shape[::-1])
                pairs = Pairs(*fixed, part.by_column(common), part.places(sigmas))
                add_rows(pairs, *machines, totals, *np.empty((2, len(totals.T))))
                sums[rows] = totals.T

            run_in_threads(decide_part, range(0, documents, size), min(threads, max(documents, 1)))
            return sums

        return decide

    def _check(self) -> None:
        """Compiled code checks no bounds, so arrays that came from a file must fit together."""
        (categories, vectors), kernels = self.coefficients.shape, len(self.sigmas)
        if not (
            self.kernel_of.shape == self.intercepts.shape == (categories,)
            and set(self.kernel_of) == set(range(kernels))
            and self.sigmas.shape == (kernels, len(self.blocks))
            and all(
                matrix.shape[0] == vectors
                and weights.shape in ((1, matrix.shape[1]), (kernels, matrix.shape[1]))
                for matrix, weights, *_ in self.blocks
            )
        ):
            raise ValueError("The SVM's arrays do not fit together.")


def restore(blocks: list[dict[str, Any]], witness: Any = None, **arrays: Any) -> KernelMachine:
    kept = [Block(b["support"], b["weights"], bool(b["normalize"]), b["share"]) for b in blocks]
    names = ("sigmas", "kernel_of", "coefficients", "intercepts")
    return KernelMachine(
        kept, **{name: arrays[name] for name in names}, witness=witness and restore(**witness)
    )
