"""The least-squares SVM, or kernel ridge regression: α = (K + diag(λ))⁻¹ Y.

One Cholesky factorisation serves every category, and gives exact leave-one-out scores too. A row
that is in a group is left out with the whole of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import linalg

from termkernel.svm.blocks import Block, Matrix
from termkernel.svm.gram import KernelColumns
from termkernel.svm.machine import KernelMachine
from termkernel.svm.primal_machine import PrimalMachine, ViewWeights

MOST_CELLS_IN_DOUBLE = 30_000_000
COLUMNS_AT_ONCE = 2048
ALONE = -1  # as the group of a row that is in none
LEAST_RIDGE_IN_SINGLE = 5e-4  # below it, rounding could make the kernel indefinite


@dataclass(frozen=True)
class KernelSum:
    """K = Σ kernel weight · Kᵥ + 1 on the rows of some blocks. The 1 stands for an intercept."""

    blocks: Sequence[Block]  # each with a single M
    sigmas: np.ndarray
    threads: int = 1
    dtype: Any = np.float64

    @property
    def kernel_weights(self) -> np.ndarray:
        return np.array([block.kernel_weight for block in self.blocks])

    def with_kernel_weights(self, weights: np.ndarray) -> Self:
        pairs = zip(self.blocks, weights.tolist(), strict=True)
        return replace(self, blocks=[block._replace(kernel_weight=w) for block, w in pairs])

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
        return fixed.times(queries, dual, self.threads) + dual.sum(axis=0, dtype=float)

    def upper_triangle(self, rows: np.ndarray) -> np.ndarray:
        """Their kernel matrix, with little more than the half that `solve` reads."""
        narrow = replace(self, dtype=self._precision(len(rows) ** 2))
        gram = np.zeros((len(rows), len(rows)), narrow.dtype)
        for start in range(0, len(rows), COLUMNS_AT_ONCE):
            end = start + COLUMNS_AT_ONCE
            gram[:end, start:end] = narrow.gram(rows[:end], rows[start:end])
        return gram

    def spread(self, rows: np.ndarray, dual: np.ndarray) -> np.ndarray:
        """The `dual` coefficients of some rows as those of all, with 0 for the others."""
        of_all = np.zeros((self.blocks[0].matrix.shape[0], dual.shape[1]))
        of_all[rows] = dual
        return of_all

    def machine(self, dual: np.ndarray, offsets: np.ndarray) -> PrimalMachine:
        """The machine for K · `dual` + `offsets`, where `dual` is all rows × categories.

        A linear kernel becomes a weight for each column, and only the others need their rows.
        """
        support = np.flatnonzero(dual.any(axis=1))
        coefficients = dual[support].astype(self.dtype)
        used = np.flatnonzero(self.kernel_weights).tolist()
        blocks = {position: self.blocks[position].take(support) for position in used}
        others = [position for position in used if blocks[position].kernel != "linear"]
        linear = [
            ViewWeights.of_dual(position, block, coefficients)
            for position, block in blocks.items()
            if position not in others
        ]
        of_others = KernelMachine(
            blocks=[blocks[position] for position in others],
            sigmas=self.sigmas[None, others],
            kernel_of=np.zeros(dual.shape[1], int),
            coefficients=np.ascontiguousarray(coefficients.T),
            intercepts=np.zeros(dual.shape[1]),
        )
        intercepts = coefficients.sum(axis=0, dtype=float) + offsets
        return PrimalMachine(linear, intercepts, others, of_others if others else None)

    def _between(
        self, rows: np.ndarray, columns: np.ndarray, dtype: Any
    ) -> tuple[KernelColumns, list[Matrix]]:
        used = np.flatnonzero(self.kernel_weights).tolist()
        blocks = [self.blocks[position] for position in used]
        fixed = KernelColumns([block.take(columns) for block in blocks], self.sigmas[used], dtype)
        return fixed, [block.matrix[rows] for block in blocks]

    def _precision(self, cells: int) -> Any:
        return np.float32 if cells > MOST_CELLS_IN_DOUBLE else self.dtype


def cholesky(gram: np.ndarray, ridge: np.ndarray, clean: bool = False) -> np.ndarray:
    """The lower factor of K + diag(ridge), in place of `gram`. `clean` zeroes its upper half."""
    if gram.dtype == np.float32:
        ridge = np.maximum(ridge, LEAST_RIDGE_IN_SINGLE)
    gram[np.diag_indices_from(gram)] += ridge
    how = {"lower": True, "overwrite_a": True, "check_finite": False}
    return linalg.cholesky(gram.T, **how) if clean else linalg.cho_factor(gram.T, **how)[0]


def solve(gram: np.ndarray, targets: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Return the dual coefficients α. The Cholesky factor takes the place of `gram`."""
    return _solve_with_factor(cholesky(gram, ridge), targets)


def _solve_with_factor(factor: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return linalg.cho_solve((factor, True), targets.astype(factor.dtype), check_finite=False)


def members_of(groups: np.ndarray | None) -> list[np.ndarray]:
    """The rows of each group that has several."""
    if groups is None:
        return []
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rows = np.flatnonzero((sizes[group_of] > 1) & (groups != ALONE))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return np.split(rows, 1 + np.flatnonzero(np.diff(groups[rows]))) if len(rows) else []


class Solution(NamedTuple):
    dual: np.ndarray
    leave_one_out: np.ndarray  # each row's decisions had it been left out
    residuals: np.ndarray  # the targets less those
    root: np.ndarray  # its lower triangle is R, where A = (K + diag(λ))⁻¹ = RᵀR
    groups: list[np.ndarray]

    def influence(self, examples: np.ndarray, kernel_rows: np.ndarray) -> np.ndarray:
        """For each of `kernel_rows`, what its decisions lose if the example beside it goes."""
        triangular_product = linalg.get_blas_funcs("trmm", [self.root])
        projected = triangular_product(1, self.root, kernel_rows.T, lower=True)
        products = np.einsum("ij,ij->j", projected, _lower_columns(self.root, examples))
        lost = products[:, None] * self.residuals[examples]
        for members in self.groups:
            inside = np.isin(examples, members)
            by_member = projected[:, inside].T @ _lower_columns(self.root, members)
            lost[inside] = by_member @ self.residuals[members]
        return lost


def solve_with_leave_one_out(
    gram: np.ndarray, targets: np.ndarray, ridge: np.ndarray, groups: np.ndarray | None = None
) -> Solution:
    """`gram` is used up."""
    factor = cholesky(gram, ridge)
    dual = _solve_with_factor(factor, targets)
    root = _invert_triangle(factor)
    together = members_of(groups)
    residuals = _residuals(root, dual, together)
    return Solution(dual, targets - residuals, residuals, root, together)


def leave_one_out_of_last(
    gram: np.ndarray, targets: np.ndarray, ridge: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The scores of the last rows alone, which have these `groups`, from the factor's end."""
    count = len(groups)
    factor = cholesky(gram, ridge)
    half_solved = linalg.solve_triangular(
        factor, targets.astype(gram.dtype), lower=True, check_finite=False
    )
    root = np.tril(_invert_triangle(factor[-count:, -count:]))
    dual = root.T @ half_solved[-count:]
    return targets[-count:] - _residuals(root, dual, members_of(groups))


def _residuals(root: np.ndarray, dual: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    """αᵢ / Aᵢᵢ for a row that is left out alone, and Agg⁻¹ αg for a group g."""
    diagonal = np.array([root[row:, row] @ root[row:, row] for row in range(len(root))])
    residuals = dual / diagonal[:, None]
    for members in groups:
        columns = _lower_columns(root, members).astype(float)
        residuals[members] = np.linalg.solve(columns.T @ columns, dual[members])
    return residuals


def _lower_columns(triangle: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """LAPACK leaves other numbers above the diagonal."""
    columns = triangle[:, positions]
    for column, position in zip(columns.T, positions, strict=True):
        column[:position] = 0
    return columns


def _invert_triangle(lower: np.ndarray) -> np.ndarray:
    invert = linalg.get_lapack_funcs("trtri", [lower])
    return invert(lower, lower=True, overwrite_c=True)[0]
