"""The least-squares SVM: one factorisation serves every category, and leave-one-out is free."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, sparse

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.machine import KernelMachine, run_in_threads

MOST_CELLS_IN_DOUBLE = 30_000_000
ROWS_AT_ONCE = 256
DENSE_SHARE, MOST_DENSE_COLUMNS = 0.04, 6000


@dataclass(frozen=True)
class Mixture:
    """K = Σ share · Kᵥ + 1 on the rows of some blocks. The 1 stands for an intercept."""

    blocks: Sequence[Block]  # each with a single M
    sigmas: np.ndarray
    threads: int = 1

    def with_shares(self, shares: np.ndarray) -> Self:
        pairs = zip(self.blocks, shares.tolist(), strict=True)
        return replace(self, blocks=[block._replace(share=share) for block, share in pairs])

    def gram(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        large = len(rows) * len(columns) > MOST_CELLS_IN_DOUBLE
        gram = np.ones((len(rows), len(columns)), np.float32 if large else np.float64)
        for block, sigma in zip(self.blocks, self.sigmas, strict=True):
            if block.share and gram.size:
                x, y = (_scaled(block, each, sigma).astype(gram.dtype) for each in (rows, columns))
                _add_kernel(gram, x, y, block.share, self.threads)
        return gram

    def machine(self, dual: np.ndarray, offsets: np.ndarray) -> KernelMachine:
        """The machine for K · `dual` + `offsets`, where `dual` is all rows × categories."""
        support = np.flatnonzero(dual.any(axis=1))
        blocks = [
            block._replace(matrix=block.matrix[support], reweigh=None) for block in self.blocks
        ]
        coefficients, kernel_of = dual[support].T.copy(), np.zeros(dual.shape[1], int)
        intercepts = dual.sum(axis=0) + offsets
        return KernelMachine(blocks, self.sigmas[None], kernel_of, coefficients, intercepts)


def _scaled(block: Block, rows: np.ndarray, sigma: float) -> Matrix:
    """Return Mx/σ."""
    vectors = block.matrix[rows] @ sparse.diags_array(block.weights[0])
    lengths = np.sqrt((vectors**2).sum(axis=1)) * block.normalize
    return sparse.diags_array(1 / sigma / np.where(lengths > 0, lengths, 1)) @ vectors


def _add_kernel(gram: np.ndarray, x: Matrix, y: Matrix, share: float, threads: int) -> None:
    """A whole matrix is far quicker by BLAS than row by row, but for the rare terms."""
    x_offsets, y_offsets = ((each**2).sum(axis=1) / 2 for each in (x, y))
    common = np.ones(y.shape[1], bool)
    if is_sparse := sparse.issparse(y):
        common = np.bincount(y.indices, minlength=y.shape[1]) > DENSE_SHARE * y.shape[0]
        common[np.cumsum(common) > MOST_DENSE_COLUMNS] = False
        rare = y[:, ~common].T.tocsr()
    dense = y[:, common].toarray().T if is_sparse else y.T

    def add(start: int) -> None:
        rows = slice(start, start + ROWS_AT_ONCE)
        dots = (x[rows][:, common].toarray() if is_sparse else x[rows]) @ dense
        if is_sparse:
            dots += (x[rows][:, ~common] @ rare).toarray()
        dots -= x_offsets[rows, None] + y_offsets
        gram[rows] += share * np.exp(dots, out=dots)

    run_in_threads(add, range(0, len(gram), ROWS_AT_ONCE), threads)


def solve(gram: np.ndarray, targets: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Return α = (K + diag(noise))⁻¹ Y. The Cholesky factor takes the place of `gram`."""
    gram[np.diag_indices_from(gram)] += noise
    factor = linalg.cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, targets.astype(gram.dtype), check_finite=False)


class Solution(NamedTuple):
    dual: np.ndarray
    held_out: np.ndarray  # Yᵢ - αᵢ / Aᵢᵢ: each row's decisions had it been left out
    root: np.ndarray  # its lower triangle is R, where A = (K + diag(noise))⁻¹ = RᵀR

    def own_parts(self, places: np.ndarray, kernels: np.ndarray) -> np.ndarray:
        """For each row of `kernels`, what its decisions lose when the example at its place goes."""
        columns = self.root[:, places] * (np.c_[: len(self.root)] >= places)
        multiply = linalg.get_blas_funcs("trmm", [self.root])
        products = np.einsum("ij,ij->j", multiply(1, self.root, kernels.T, lower=True), columns)
        return self.dual[places] * np.c_[products / np.einsum("ij,ij->j", columns, columns)]


def leave_one_out(gram: np.ndarray, targets: np.ndarray, noise: np.ndarray) -> Solution:
    """`gram` is used up."""
    dual, factor = solve(gram, targets, noise), gram.T
    invert = linalg.get_lapack_funcs("trtri", [factor])
    root = invert(factor, lower=True, overwrite_c=True)[0]
    diagonal = [root[row:, row] @ root[row:, row] for row in range(len(root))]
    return Solution(dual, targets - dual / np.c_[diagonal], root)
