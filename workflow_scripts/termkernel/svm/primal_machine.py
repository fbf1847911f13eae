"""A trained machine that holds weights, and not its examples, wherever the kernel is linear."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from termkernel.svm import machine
from termkernel.svm.blocks import Block, Matrix, as_csr
from termkernel.svm.machine import KernelMachine


@dataclass(frozen=True)
class ViewWeights:
    """A linear function of one view's Mx."""

    position: int  # of the view
    block: Block  # without a matrix
    columns: np.ndarray  # those that have any weight: most terms of unlabelled texts have none
    coefficients: np.ndarray  # those columns × categories

    @classmethod
    def of(cls, position: int, block: Block, columns: np.ndarray, coefficients: np.ndarray) -> Self:
        # In 16 bits a weight is off by a part in 2,000, and the model's file is half as large.
        rounded = coefficients.astype(np.float16)
        has_weight = rounded.any(axis=1)
        kept = columns[has_weight].astype(np.int32), rounded[has_weight].astype(np.float32)
        return cls(position, block._replace(matrix=None), *kept)

    @classmethod
    def of_dual(cls, position: int, block: Block, dual: np.ndarray) -> Self:
        """For the block's linear kernel against its rows, times their `dual` coefficients."""
        vectors = weighted_vectors(block, block.matrix)
        columns = np.arange(vectors.shape[1])
        if sparse.issparse(vectors):
            columns = np.flatnonzero(np.bincount(vectors.indices))
            vectors = vectors[:, columns]
        coefficients = vectors.T @ (block.kernel_weight * dual).astype(np.float32)
        return cls.of(position, block, columns, coefficients)

    def decide(self, matrix: Matrix) -> np.ndarray | float:
        if matrix.shape[1] != len(self._place_of):
            raise ValueError("The weights do not fit their view.")
        if not len(self.columns):
            return 0.0
        vectors = weighted_vectors(self.block, matrix)
        if len(self.columns) == matrix.shape[1]:
            return vectors @ self.coefficients
        if not sparse.issparse(vectors):
            return vectors[:, self.columns] @ self.coefficients
        places = self._place_of.take(vectors.indices)
        values = vectors.data * (places >= 0)
        return as_csr(values, places.clip(0), vectors.indptr, len(self.columns)) @ self.coefficients

    def stored(self) -> dict[str, Any]:
        arrays = {"columns": self.columns, "coefficients": self.coefficients}
        return {"position": self.position, "block": self.block.stored(), **arrays}

    @classmethod
    def restore(
        cls, position: int, block: dict[str, Any], columns: np.ndarray, coefficients: np.ndarray
    ) -> Self:
        if len(columns) != len(coefficients):  # SciPy would check no bounds
            raise ValueError("The weights do not fit their columns.")
        return cls(position, Block.restore(block), columns, coefficients)

    @cached_property
    def _place_of(self) -> np.ndarray:
        places = np.full(self.block.term_weights.shape[1], -1, np.int32)
        places[self.columns] = np.arange(len(self.columns))
        return places


@dataclass(frozen=True)
class PrimalMachine:
    """The sum of some views' linear functions, and of a kernel machine on the other views."""

    linear: list[ViewWeights]
    intercepts: np.ndarray
    landmark_positions: list[int]
    landmarks: KernelMachine | None

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        decisions = np.tile(self.intercepts.astype(float), (matrices[0].shape[0], 1))
        for weights in self.linear:
            decisions += weights.decide(matrices[weights.position])
        if self.landmarks:
            others = [matrices[position] for position in self.landmark_positions]
            decisions += self.landmarks.decide(others, threads)
        return decisions

    def stored(self) -> dict[str, Any]:
        linear = [weights.stored() for weights in self.linear]
        landmarks = self.landmarks and self.landmarks.stored()
        return {**vars(self), "kind": "primal", "linear": linear, "landmarks": landmarks}


def restore(linear: list[Any], landmarks: dict[str, Any] | None, **others: Any) -> PrimalMachine:
    weights = [ViewWeights.restore(**each) for each in linear]
    if any(each.coefficients.shape[1:] != others["intercepts"].shape for each in weights):
        raise ValueError("The weights do not fit the categories.")
    restored = machine.restore(**landmarks) if landmarks else None
    return PrimalMachine(linear=weights, landmarks=restored, **others)


def weighted_vectors(block: Block, matrix: Matrix) -> Matrix:
    """Mx in single precision. Usually M is 1, and tf-idf has unit length already."""
    weights = block.term_weights[0]
    if sparse.issparse(matrix) and matrix.nnz < len(weights):  # a few texts need only a few
        weights = weights[matrix.indices]
    if block.normalize or (weights != 1).any():
        matrix = block._replace(matrix=matrix).weighted()
    return matrix.astype(np.float32, copy=False)
