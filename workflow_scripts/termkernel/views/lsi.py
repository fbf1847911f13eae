"""The view `lsi`: tf-idf vectors projected on their top singular vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from termkernel.views import terms
from termkernel.views.texts import Texts

# Up to this many documents, a dense eigendecomposition is quicker than an iterative one.
MOST_FOR_DENSE = 1000
RANK_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Projection:
    vectors: terms.TermVectors
    axes: np.ndarray  # terms × dimensions, orthonormal

    def transform(self, texts: Texts) -> np.ndarray:
        return self.vectors.transform(texts) @ self.axes

    def stored(self) -> dict[str, Any]:
        return {**self.vectors.stored(), "kind": "lsi", "axes": self.axes}


def fit(
    texts: Texts, tokeniser: dict[str, Any], dimensions: int, max_terms: int | None = None
) -> Projection:
    """Keep `dimensions` axes, or as many as the matrix's rank."""
    vectors = terms.fit(texts, tokeniser, max_terms=max_terms)
    return Projection(vectors, _top_axes(vectors.transform(texts), dimensions).astype(np.float32))


def restore(axes: np.ndarray, **vectors: Any) -> Projection:
    return Projection(terms.restore(**vectors), axes)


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
    rank = np.count_nonzero(values > RANK_TOLERANCE * values.max())
    return np.ascontiguousarray(axes[:, order[: max(rank, 1)]])
