"""The least-squares SVM: one factorisation serves every category, and leave-one-out is free."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import linalg

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.gram import Columns, in_panels
from termkernel.svm.machine import KernelMachine

MOST_CELLS_IN_DOUBLE = 30_000_000
COLUMNS_AT_ONCE = 2048
LEAST_SINGLE_NOISE = 5e-4  # below it, rounding could make the kernel indefinite


@dataclass(frozen=True)
class Mixture:
    """K = Σ share · Kᵥ + 1 on the rows of some blocks. The 1 stands for an intercept."""

    blocks: Sequence[Block]  # each with a single M
    sigmas: np.ndarray
    threads: int = 1
    dtype: Any = np.float64

    def with_shares(self, shares: np.ndarray) -> Self:
        pairs = zip(self.blocks, shares.tolist(), strict=True)
        return replace(self, blocks=[block._replace(share=share) for block, share in pairs])

    def gram(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        dtype = self._precision(len(rows) * len(columns))
        if not (len(rows) and len(columns)):
            return np.ones((len(rows), len(columns)), dtype)
        fixed, queries = self._between(rows, columns, dtype)
        return fixed.gram(queries, self.threads, constant=1)

    def decide(self, rows: np.ndarray, columns: np.ndarray, dual: np.ndarray) -> np.ndarray:
        """`gram(rows, columns) @ dual`, without the whole of that matrix in memory."""
        if not len(rows):
            return dual[:0]
        fixed, queries = self._between(rows, columns, self.dtype)
        sums = fixed.times(queries, in_panels(dual, self.dtype), self.threads)
        return sums[:, : dual.shape[1]] + dual.sum(axis=0, dtype=float)

    def triangle(self, rows: np.ndarray) -> np.ndarray:
        """Their kernel matrix, with little more than the upper half that `solve` reads."""
        narrow = replace(self, dtype=self._precision(len(rows) ** 2))
        gram = np.zeros((len(rows), len(rows)), narrow.dtype)
        for start in range(0, len(rows), COLUMNS_AT_ONCE):
            end = start + COLUMNS_AT_ONCE
            gram[:end, start:end] = narrow.gram(rows[:end], rows[start:end])
        return gram

    def machine(self, dual: np.ndarray, offsets: np.ndarray) -> KernelMachine:
        """The machine for K · `dual` + `offsets`, where `dual` is all rows × categories."""
        support = np.flatnonzero(dual.any(axis=1))
        blocks = [
            block._replace(matrix=block.matrix[support], reweigh=None) for block in self.blocks
        ]
        coefficients, kernel_of = (
            dual[support].T.astype(self.dtype, "C"),
            np.zeros(dual.shape[1], int),
        )
        intercepts = coefficients.sum(axis=1, dtype=float) + offsets
        return KernelMachine(blocks, self.sigmas[None], kernel_of, coefficients, intercepts)

    def _between(
        self, rows: np.ndarray, columns: np.ndarray, dtype: Any
    ) -> tuple[Columns, list[Matrix]]:
        used = [(b, sigma) for b, sigma in zip(self.blocks, self.sigmas, strict=True) if b.share]
        blocks, sigmas = zip(*used, strict=True)
        fixed = Columns([b._replace(matrix=b.matrix[columns]) for b in blocks], sigmas, dtype)
        return fixed, [block.matrix[rows] for block in blocks]

    def _precision(self, cells: int) -> Any:
        return np.float32 if cells > MOST_CELLS_IN_DOUBLE else self.dtype


def factorised(gram: np.ndarray, noise: np.ndarray, clean: bool = False) -> np.ndarray:
    """The Cholesky factor of K + diag(noise), in place of `gram`. `clean` zeroes its upper half."""
    gram[np.diag_indices_from(gram)] += np.maximum(
        noise, LEAST_SINGLE_NOISE * (gram.dtype == np.float32)
    )
    how = {"lower": True, "overwrite_a": True, "check_finite": False}
    return linalg.cholesky(gram.T, **how) if clean else linalg.cho_factor(gram.T, **how)[0]


def solve(gram: np.ndarray, targets: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Return α = (K + diag(noise))⁻¹ Y. The Cholesky factor takes the place of `gram`."""
    factor = factorised(gram, noise), True
    return linalg.cho_solve(factor, targets.astype(gram.dtype), check_finite=False)


class Solution(NamedTuple):
    dual: np.ndarray
    held_out: np.ndarray  # Yᵢ - αᵢ / Aᵢᵢ: each row's decisions had it been left out
    root: np.ndarray  # its lower triangle is R, where A = (K + diag(noise))⁻¹ = RᵀR

    def own_parts(self, places: np.ndarray, kernels: np.ndarray) -> np.ndarray:
        """For each row of `kernels`, what its decisions lose when the example at its place goes."""
        columns = self.root[:, places]
        for column, place in zip(columns.T, places, strict=True):
            column[:place] = 0
        multiply = linalg.get_blas_funcs("trmm", [self.root])
        products = np.einsum("ij,ij->j", multiply(1, self.root, kernels.T, lower=True), columns)
        return self.dual[places] * np.c_[products / np.einsum("ij,ij->j", columns, columns)]


def held_out_at_end(
    gram: np.ndarray, targets: np.ndarray, noise: np.ndarray, count: int
) -> np.ndarray:
    """Leave-one-out for the last rows alone, which needs only the end of the factor."""
    factor = factorised(gram, noise)
    half = linalg.solve_triangular(
        factor, targets.astype(gram.dtype), lower=True, check_finite=False
    )
    root = np.tril(
        linalg.get_lapack_funcs("trtri", [factor])(factor[-count:, -count:], lower=True)[0]
    )
    return targets[-count:] - root.T @ half[-count:] / np.c_[(root**2).sum(axis=0)]


def leave_one_out(gram: np.ndarray, targets: np.ndarray, noise: np.ndarray) -> Solution:
    """`gram` is used up."""
    dual, factor = solve(gram, targets, noise), gram.T
    invert = linalg.get_lapack_funcs("trtri", [factor])
    root = invert(factor, lower=True, overwrite_c=True)[0]
    diagonal = [root[row:, row] @ root[row:, row] for row in range(len(root))]
    return Solution(dual, targets - dual / np.c_[diagonal], root)
