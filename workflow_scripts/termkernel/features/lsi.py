"""The view `lsi`: tf-idf vectors projected on their top singular vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from termkernel.config.method import Tokenised
from termkernel.features import terms
from termkernel.features.texts import Texts
from termkernel.features.tokeniser import TEXTS_FOR_COMMON
from termkernel.parameters import POSITIVE, key

# Up to this many documents, a dense eigendecomposition is quicker than an iterative one.
MOST_FOR_DENSE = 1000
TOLERANCE = 1e-5  # single precision allows little more, and is over twice as quick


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
        return self.axes.astype(self.vectors.idf.dtype)  # or every product would convert them


@dataclass(frozen=True)
class Options(Tokenised):
    dimensions: int = key(100, POSITIVE)  # or as many as the matrix's rank
    max_terms: int | None = key(None, POSITIVE)

    def fit(self, texts: Texts) -> Projection:
        # With few texts, the axes and a text's place on them would give back all of its terms.
        vectors = terms.fit(
            texts, self.tokeniser, max_terms=self.max_terms, fewest_texts=TEXTS_FOR_COMMON
        )
        axes = _top_axes(vectors.transform(texts), self.dimensions, texts.seed)
        if vectors.tokeniser.hashed:
            axes = axes.astype(np.float16)  # they are much of such a model's file
        return Projection(vectors, axes.astype(np.float32))


def restore(axes: np.ndarray, **vectors: Any) -> Projection:
    return Projection(terms.restore(**vectors), axes)


def _top_axes(matrix: sparse.csr_array, dimensions: int, seed: int) -> np.ndarray:
    from scipy.sparse.linalg import LinearOperator, eigsh

    wide = matrix.shape[0] <= matrix.shape[1]
    dense = (size := min(matrix.shape)) <= max(MOST_FOR_DENSE, 2 * dimensions)
    real, rounding = (np.float64, 1e-12) if dense else (np.float32, 1e-6)
    short = (matrix if wide else matrix.T.tocsr()).astype(real)
    tall = short.T.tocsr()
    with threadpool_limits(1):  # threads would change the rounding
        if dense:
            squares, axes = np.linalg.eigh((short @ tall).toarray())
        else:
            product = LinearOperator((size, size), lambda x: short @ (tall @ x), dtype=real)
            start = np.random.default_rng(seed).normal(size=size).astype(real)
            squares, axes = eigsh(product, dimensions, v0=start, tol=TOLERANCE)
    rank = np.count_nonzero(squares > rounding * squares.max())
    top = np.argsort(-squares, kind="stable")[: min(max(rank, 1), dimensions)]
    if not wide:
        return np.ascontiguousarray(axes[:, top])
    return tall @ (axes[:, top] / np.sqrt(np.where(squares > 0, squares, 1)[top]))
