"""Explicit features, whose products come near to a sum of kernels.

A view with a linear kernel is its own features. So is any view of terms: two texts share few of
them, so their cosine c is small, and the kernel exp((c - 1)/σ²) is nearly linear in it. The other
views get Nyström's (Williams and Seeger 2001): their kernel against some landmark rows, whitened.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg, sparse

from termkernel.svm.blocks import Block, Matrix, squared_lengths
from termkernel.svm.gram import KernelColumns
from termkernel.svm.least_squares import KernelSum
from termkernel.svm.machine import KernelMachine
from termkernel.svm.primal_machine import PrimalMachine, ViewWeights, weighted_vectors

FEWEST_TERMS = 200  # rows with fewer columns share too many of them
INTERCEPT = 0.3  # as a feature; a larger one would slow the descent
LEAST_EIGENVALUE = 1e-4  # beside the largest


@dataclass(frozen=True)
class Features:
    terms: sparse.csr_array
    dense: np.ndarray

    @property
    def width(self) -> int:
        return self.terms.shape[1] + self.dense.shape[1]

    @cached_property
    def squared_lengths(self) -> np.ndarray:
        return squared_lengths(self.terms) + np.einsum("ij,ij->i", self.dense, self.dense)

    def take(self, rows: np.ndarray) -> "Features":
        return Features(self.terms[rows], self.dense[rows])

    def times(self, weights: np.ndarray) -> np.ndarray:
        of_terms, of_dense = np.split(weights, [self.terms.shape[1]])
        return self.terms @ of_terms + self.dense @ of_dense

    def transposed_times(self, dual: np.ndarray) -> np.ndarray:
        return np.vstack([self.terms.T @ dual, self.dense.T @ dual])


@dataclass(frozen=True)
class Landmarks:
    """Features of the kernel of some blocks, less their mean, which the intercept makes up for."""

    positions: list[int]  # of the blocks
    blocks: list[Block]  # with the landmarks' rows
    sigmas: np.ndarray
    columns: KernelColumns
    mean: np.ndarray  # of a row of the kernel
    projection: np.ndarray  # landmarks × features

    @classmethod
    def of(cls, kernel: KernelSum, positions: list[int], rows: np.ndarray, most: int) -> Self:
        blocks = [kernel.blocks[position].take(rows) for position in positions]
        sigmas = kernel.sigmas[positions]
        columns = KernelColumns(blocks, sigmas, np.float32)
        gram = columns.gram([block.matrix for block in blocks]).astype(float)
        values, vectors = linalg.eigh(gram, driver="evd")
        kept = np.flatnonzero(values > LEAST_EIGENVALUE * values[-2:].min().clip(1e-3))[-most:]
        projection = (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
        return cls(positions, blocks, sigmas, columns, gram.mean(axis=0), projection)

    def features(self, matrices: list[Matrix], threads: int) -> np.ndarray:
        centre = (self.mean @ self.projection).astype(np.float32)
        return self.columns.times(matrices, self.projection, threads) - centre

    def machine(self, weights: np.ndarray) -> KernelMachine:
        coefficients = self.projection @ weights
        return KernelMachine(
            blocks=self.blocks,
            sigmas=self.sigmas[None],
            kernel_of=np.zeros(weights.shape[1], int),
            coefficients=np.ascontiguousarray(coefficients.T, np.float32),
            intercepts=-self.mean @ coefficients,
        )


@dataclass(frozen=True)
class FeatureMap:
    kernel: KernelSum
    slopes: dict[int, float]  # of each linear block's kernel in the cosine, by its position
    landmarks: Landmarks | None

    @classmethod
    def of(cls, kernel: KernelSum, landmark_rows: np.ndarray, most_features: int) -> Self:
        slopes = linear_slopes(kernel, landmark_rows)
        used = np.flatnonzero(kernel.kernel_weights).tolist()
        others = [position for position in used if position not in slopes]
        landmarks = Landmarks.of(kernel, others, landmark_rows, most_features) if others else None
        return cls(kernel, slopes, landmarks)

    def features(self, rows: np.ndarray) -> Features:
        """The sparse linear blocks, the dense ones, the intercept, and the landmarks' features."""
        blocks = self.kernel.blocks
        terms = [sparse.csr_array((len(rows), 0), dtype=np.float32)]
        dense: list[np.ndarray] = []
        for position, slope in self.slopes.items():
            vectors = weighted_vectors(blocks[position], blocks[position].matrix[rows])
            (terms if sparse.issparse(vectors) else dense).append(vectors * np.float32(slope**0.5))
        dense.append(np.full((len(rows), 1), INTERCEPT, np.float32))
        if self.landmarks:
            matrices = [blocks[position].matrix[rows] for position in self.landmarks.positions]
            dense.append(self.landmarks.features(matrices, self.kernel.threads))
        joined = sparse.hstack(terms, "csr")
        joined.indices = joined.indices.astype(np.int32, copy=False)
        return Features(joined, np.hstack(dense))

    def machine(self, weights: np.ndarray, offsets: np.ndarray) -> PrimalMachine:
        """The machine for features · `weights` + `offsets`."""
        blocks = self.kernel.blocks
        edges = np.cumsum([*(blocks[position].matrix.shape[1] for position in self.slopes), 1])
        *of_blocks, (of_intercept,), of_landmarks = np.split(weights, edges)
        linear = [
            ViewWeights.of(position, blocks[position], np.arange(len(own)), own * slope**0.5)
            for (position, slope), own in zip(self.slopes.items(), of_blocks, strict=True)
        ]
        return PrimalMachine(
            linear=linear,
            intercepts=INTERCEPT * of_intercept + offsets,
            landmark_positions=self.landmarks.positions if self.landmarks else [],
            landmarks=self.landmarks.machine(of_landmarks) if self.landmarks else None,
        )


def linear_slopes(kernel: KernelSum, rows: np.ndarray) -> dict[int, float]:
    """The blocks that are their own features, as judged by these rows. The sparse come first."""
    blocks = kernel.blocks
    used = np.flatnonzero(kernel.kernel_weights).tolist()
    used.sort(key=lambda position: not sparse.issparse(blocks[position].matrix))
    slopes = {each: _slope(blocks[each], rows, kernel.sigmas[each]) for each in used}
    return {position: slope for position, slope in slopes.items() if slope}


def _slope(block: Block, rows: np.ndarray, sigma: float) -> float | None:
    """None unless the block is linear, or one of many terms in rows of unit length."""
    if block.kernel == "linear":
        return block.kernel_weight
    has_many_terms = sparse.issparse(block.matrix) and block.matrix.shape[1] >= FEWEST_TERMS
    if not (block.kernel == "rbf" and has_many_terms):
        return None
    squares = squared_lengths(block.take(rows).weighted())
    if not np.allclose(squares[squares > 0], 1, atol=1e-3):
        return None
    return block.kernel_weight * np.exp(-1 / sigma**2) / sigma**2
