"""The view `lsi`: tf-idf vectors projected on their top singular vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from termkernel.views import terms
from termkernel.views.texts import Texts

# Up to this many documents, a dense eigendecomposition is quicker than an iterative one.
MOST_FOR_DENSE = 1000
RANK_TOLERANCE = 1e-6
TOLERANCE = 1e-8  # the axes are kept in single precision


@dataclass(frozen=True)
class Projection:
    vectors: terms.TermVectors
    axes: np.ndarray  # terms × dimensions, orthonormal

    def transform(self, texts: Texts) -> np.ndarray:
        return self.vectors.transform(texts) @ self._axes

    def stored(self) -> dict[str, Any]:
        return {**self.vectors.stored(), "kind": "lsi", "axes": self.axes}

    @cached_property
    def _axes(self) -> np.ndarray:
        return self.axes.astype(np.float64)  # or every product would convert them


def fit(
    texts: Texts, tokeniser: dict[str, Any], dimensions: int, max_terms: int | None = None
) -> Projection:
    """Keep `dimensions` axes, or as many as the matrix's rank."""
    vectors = terms.fit(texts, tokeniser, max_terms=max_terms)
    return Projection(vectors, _top_axes(vectors.transform(texts), dimensions).astype(np.float32))


def restore(axes: np.ndarray, **vectors: Any) -> Projection:
    return Projection(terms.restore(**vectors), axes)


def _top_axes(matrix: sparse.csr_array, dimensions: int) -> np.ndarray:
    from scipy.sparse.linalg import LinearOperator, eigsh

    wide = matrix.shape[0] <= matrix.shape[1]
    short = matrix if wide else matrix.T.tocsr()
    size, tall = short.shape[0], short.T.tocsr()
    with threadpool_limits(1):  # threads would change the rounding
        if size > max(MOST_FOR_DENSE, 2 * dimensions):
            product = LinearOperator((size, size), lambda x: short @ (tall @ x), dtype=float)
            start = np.random.default_rng(0).normal(size=size)
            squares, axes = eigsh(product, dimensions, v0=start, tol=TOLERANCE)
        else:
            squares, axes = np.linalg.eigh((short @ tall).toarray())
    values, axes = np.sqrt(squares[-dimensions:].clip(0)), axes[:, -dimensions:]
    if wide:
        axes = tall @ axes / np.where(values > 0, values, 1)
    order = np.argsort(-values, kind="stable")
    rank = np.count_nonzero(values > RANK_TOLERANCE * values.max())
    return np.ascontiguousarray(axes[:, order[: max(rank, 1)]])
