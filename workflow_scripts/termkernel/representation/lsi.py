"""Latent semantic indexing: tf-idf vectors projected on their top singular vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from termkernel.representation.terms import TermVectors
from termkernel.storage.arrays import write_arrays

# Up to this many documents, a dense eigendecomposition is quicker than an iterative one.
MOST_FOR_DENSE = 1000
RANK_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Projection:
    vectors: TermVectors
    axes: np.ndarray  # terms × dimensions, orthonormal

    @classmethod
    def fit(cls, counts: sparse.csr_array, dimensions: int) -> Self:
        """Keep `dimensions` axes, or as many as the matrix's rank."""
        vectors = TermVectors.fit(counts)
        return cls(vectors, _top_axes(vectors.transform(counts), dimensions).astype(np.float32))

    def transform(self, counts: sparse.csr_array) -> np.ndarray:
        return self.vectors.transform(counts) @ self.axes


def _top_axes(matrix: sparse.csr_array, dimensions: int) -> np.ndarray:
    from scipy.sparse.linalg import svds

    smaller = min(matrix.shape)
    with threadpool_limits(1):  # threads would change the rounding
        if smaller > max(MOST_FOR_DENSE, 2 * dimensions):
            _, values, rows = svds(
                matrix, dimensions, v0=np.random.default_rng(0).normal(size=smaller)
            )
            axes = rows.T
        else:
            wide = matrix.shape[0] == smaller
            squares, axes = np.linalg.eigh(
                (matrix @ matrix.T if wide else matrix.T @ matrix).toarray()
            )
            values, axes = np.sqrt(squares[-dimensions:].clip(0)), axes[:, -dimensions:]
            if wide:
                axes = matrix.T @ axes / np.where(values > 0, values, 1)
    order = np.argsort(-values, kind="stable")
    return np.ascontiguousarray(axes[:, order[values[order] > RANK_TOLERANCE * values.max()]])


def write_projections(target: Path, projections: Iterable[Projection]) -> None:
    """One projection per partition."""
    arrays = (
        (f"{name}_{partition}", array)
        for partition, projection in enumerate(projections)
        for name, array in (
            ("columns", projection.vectors.columns),
            ("idf", projection.vectors.idf),
            ("axes", projection.axes),
        )
    )
    write_arrays(target, arrays)


def read_projection(path: Path, partition: int) -> Projection:
    with np.load(path) as arrays:
        columns, idf, axes = (arrays[f"{name}_{partition}"] for name in ("columns", "idf", "axes"))
    return Projection(TermVectors("tfidf", columns, idf), axes)
