"""Trained kernel machines, one per category, and their decision values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from scipy.sparse import issparse

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.gram import KernelColumns
from termkernel.svm.kernel import Layout
from termkernel.svm.layouts import Pairs
from termkernel.svm.threads import run_in_threads

DOCUMENTS_AT_ONCE = 4096


@dataclass(frozen=True)
class KernelMachine:
    """Σ coefficient · K(x, support vector) + intercept, for each category.

    It is prepared on its first use, and threads may share it. The kernels that all categories
    share are computed in the precision of the coefficients.
    """

    blocks: Sequence[Block]  # of the documents that any category rests on
    sigmas: np.ndarray  # kernels × blocks
    kernel_of: np.ndarray  # per category
    coefficients: np.ndarray  # categories × support vectors
    intercepts: np.ndarray

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        if list(map(_form, matrices)) != [_form(block.matrix) for block in self.blocks]:
            raise ValueError("The SVM's arrays do not fit the views.")
        decisions = np.tile(self.intercepts, (matrices[0].shape[0], 1))
        for part in self._sums:
            decisions += part.decide([matrices[position] for position in part.positions], threads)
        return decisions

    def stored(self) -> dict[str, Any]:
        return {
            "kind": "kernel",
            "blocks": [{"support": block.matrix, **block.stored()} for block in self.blocks],
            "sigmas": self.sigmas,
            "kernel_of": self.kernel_of,
            "coefficients": self.coefficients,
            "intercepts": self.intercepts,
        }

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_sums"}

    @cached_property
    def _sums(self) -> list["_Sum"]:
        self._check()
        positions: dict[type[_Sum], list[int]] = {_SharedSum: [], _PerCategorySum: [], _InTurn: []}
        for position, (block, sigmas) in enumerate(zip(self.blocks, self.sigmas.T, strict=True)):
            if len(block.term_weights) == 1 and not np.ptp(sigmas):
                positions[_SharedSum].append(position)
            elif block.kernel == "rbf":
                positions[_PerCategorySum].append(position)
            else:
                positions[_InTurn].append(position)
        if not self.coefficients.size:
            return []
        return [kind(self, own) for kind, own in positions.items() if own]

    def _check(self) -> None:
        """Compiled code checks no bounds, so arrays that came from a file must fit together."""
        categories, vectors = self.coefficients.shape
        kernels = len(self.sigmas)

        def fits(block: Block) -> bool:
            rows, columns = block.matrix.shape
            return rows == vectors and block.term_weights.shape in (
                (1, columns),
                (kernels, columns),
            )

        if not (
            self.kernel_of.shape == self.intercepts.shape == (categories,)
            and set(self.kernel_of) == set(range(kernels))
            and self.sigmas.shape == (kernels, len(self.blocks))
            and all(map(fits, self.blocks))
        ):
            raise ValueError("The SVM's arrays do not fit together.")


class _SharedSum:
    """Over the blocks whose kernel is the same for every category, and so is computed once."""

    def __init__(self, machine: KernelMachine, positions: list[int]) -> None:
        self.positions = positions
        dtype = np.float32 if machine.coefficients.dtype == np.float32 else np.float64
        blocks = [machine.blocks[position] for position in positions]
        self._support = KernelColumns(blocks, machine.sigmas[0, positions], dtype)
        self._coefficients = np.ascontiguousarray(machine.coefficients.T, dtype)

    def decide(self, matrices: list[Matrix], threads: int) -> np.ndarray:
        return self._support.times(matrices, self._coefficients, threads)


class _PerCategorySum:
    """Over the blocks with an M for each category, which visits only its own support vectors."""

    def __init__(self, machine: KernelMachine, positions: list[int]) -> None:
        self.positions = positions
        self._blocks = [machine.blocks[position] for position in positions]
        self._sigmas = machine.sigmas[:, positions]
        self._support = Layout(self._blocks)
        self._kernels = self._support.kernels(self._sigmas)
        self._support_norms = self._support.norms(self._sigmas)
        self._kernel_of = machine.kernel_of.astype(np.int64)
        self._coefficients = np.ascontiguousarray(machine.coefficients, float)

    def decide(self, matrices: list[Matrix], threads: int) -> np.ndarray:
        from termkernel.svm.loops import add_rows

        documents = matrices[0].shape[0]
        categories = len(self._kernel_of)
        sums = np.empty((documents, categories))
        size = min(DOCUMENTS_AT_ONCE, max(1, ceil(documents / threads)))
        views = zip(self._blocks, matrices, strict=True)
        blocks = [block._replace(matrix=matrix) for block, matrix in views]

        def decide_chunk(start: int) -> None:
            rows = slice(start, start + size)
            count = min(size, documents - start)
            chunk = Layout([block.take(rows) for block in blocks])
            pairs = Pairs(
                kernel=self._kernels,
                queries=self._support.by_row,
                query_norms=self._support_norms,
                # The same columns are dense in every chunk, so that sums keep their order.
                targets=chunk.by_column(self._support.common_columns),
                target_norms=chunk.norms(self._sigmas),
            )
            totals = np.zeros((categories, count))
            dots = np.empty(count)
            row = np.empty(count)
            add_rows(pairs, self._kernel_of, self._coefficients, totals, dots, row)
            sums[rows] = totals.T

        run_in_threads(decide_chunk, range(0, documents, size), min(threads, max(documents, 1)))
        return sums


class _InTurn:
    """Over the blocks with an M for each category, whose kernel is not compiled."""

    def __init__(self, machine: KernelMachine, positions: list[int]) -> None:
        self.positions = positions
        self._categories = len(machine.kernel_of)
        self._parts = []
        for kernel, sigmas in enumerate(machine.sigmas[:, positions]):
            categories = np.flatnonzero(machine.kernel_of == kernel)
            support = np.flatnonzero(machine.coefficients[categories].any(axis=0))
            if len(support):
                blocks = [
                    machine.blocks[each].for_kernel(kernel).take(support) for each in positions
                ]
                coefficients = machine.coefficients[np.ix_(categories, support)].T
                columns = KernelColumns(blocks, sigmas, np.float64)
                self._parts.append((categories, columns, coefficients))

    def decide(self, matrices: list[Matrix], threads: int) -> np.ndarray:
        sums = np.zeros((matrices[0].shape[0], self._categories))
        for categories, columns, coefficients in self._parts:
            sums[:, categories] = columns.times(matrices, coefficients, threads)
        return sums


_Sum = _SharedSum | _PerCategorySum | _InTurn


def restore(blocks: list[dict[str, Any]], **arrays: Any) -> KernelMachine:
    names = ("sigmas", "kernel_of", "coefficients", "intercepts")
    restored = [Block.restore(block, block["support"]) for block in blocks]
    return KernelMachine(restored, **{name: arrays[name] for name in names})


def _form(matrix: Matrix) -> tuple[int, bool]:
    return matrix.shape[1], issparse(matrix)
