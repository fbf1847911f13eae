"""What solvers are given and what they return. Nothing here needs compiling."""

import importlib
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from termkernel.errors import TermKernelError
from termkernel.plugins import OwnFunction

Matrix = Any  # a CSR array, or a dense one. Only hashed terms may have their columns in no order
KERNELS = ("rbf", "linear")
PREDICTORS = {
    "kernel": "machine",
    "linear": "linear",
    "primal": "primal_machine",
    "blend": "blend",
}  # the module of each kind that a model file can hold


class Block(NamedTuple):
    """The documents in one view, and that view's kernel."""

    matrix: Matrix
    term_weights: np.ndarray  # M's diagonal: one row, or one per category
    normalize: bool = False  # whether Mx is scaled to unit length
    kernel_weight: float = 1.0  # in the sum of the views' kernels; a definition's `share`
    sigma_factor: float = 1.0
    sigma: float | str = "scale"
    kernel: str | OwnFunction = "rbf"  # or "linear"

    def take(self, rows: np.ndarray | slice) -> "Block":
        return self._replace(matrix=self.matrix[rows])

    def for_kernel(self, row: int) -> "Block":
        """With only that row of its term weights."""
        return self._replace(term_weights=row_for(row, self.term_weights)[None])

    def weighted(self) -> Matrix:
        """Mx by the first row of term weights, at unit length if the block is normalised."""
        weights = self.term_weights[0].reshape(self.matrix.shape[1])
        if not sparse.issparse(self.matrix):
            dense = self.matrix * weights
            lengths = np.linalg.norm(dense, axis=1, keepdims=True)
            return dense / np.where(lengths > 0, lengths, 1) if self.normalize else dense
        matrix = sparse.csr_array(self.matrix, copy=True)
        matrix.data *= weights[matrix.indices]
        if self.normalize:
            lengths = np.sqrt(squared_lengths(matrix))
            matrix.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(matrix.indptr))
        return matrix

    def stored(self) -> dict[str, Any]:
        """All but the matrix, under the model file's keys."""
        return {
            "weights": self.term_weights,
            "normalize": self.normalize,
            "share": self.kernel_weight,
            "kernel": self.kernel if isinstance(self.kernel, str) else self.kernel.stored(),
        }

    @classmethod
    def restore(cls, stored: dict[str, Any], matrix: Matrix = None) -> "Block":
        kernel = stored.get("kernel", "rbf")  # formats 1 and 2 knew no other
        if not (kernel in KERNELS or isinstance(kernel, OwnFunction)):
            raise ValueError("That is no kernel.")
        normalize = bool(stored["normalize"])
        return cls(matrix, stored["weights"], normalize, stored["share"], kernel=kernel)


class Resources(NamedTuple):
    """How to train. None of this changes the result."""

    threads: int = 1
    cache_size: float = 1024
    verbose: bool = False


class Predictor(Protocol):
    """What a learner has learned."""

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        """From one matrix per view to documents × categories decision values."""

    def stored(self) -> dict[str, Any]:
        """Its "kind", one of the PREDICTORS, and the arguments of its `restore`."""


def stored_predictor(predictor: Predictor) -> dict[str, Any]:
    stored = predictor.stored()
    if stored.get("kind") not in PREDICTORS:
        raise TermKernelError(
            f"A model file cannot hold a {type(predictor).__name__}, only a LinearMachine or a "
            "KernelMachine."
        )
    return stored


def restore_predictor(kind: str, witness: object = None, **stored: Any) -> Predictor:
    return importlib.import_module(f"{__package__}.{PREDICTORS[kind]}").restore(**stored)


def row_for(category: int, rows: np.ndarray) -> np.ndarray:
    return rows[category if len(rows) > 1 else 0]


def squared_lengths(matrix: Matrix) -> np.ndarray:
    """Of a sparse matrix's rows. SciPy's own power would first sort their columns."""
    squares = as_csr(matrix.data**2, matrix.indices, matrix.indptr, matrix.shape[1])
    return squares.sum(axis=1)


def sees_something(matrix: Matrix) -> np.ndarray:
    """Marks the rows that are not all 0."""
    return squared_lengths(matrix) > 0 if sparse.issparse(matrix) else matrix.astype(bool).any(1)


def as_csr(values: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int) -> Matrix:
    """Without the constructor's checks, which would take a fifth of the time for one text."""
    matrix = copy(_empty(len(starts) - 1, width))
    matrix.data = values
    matrix.indices = columns.astype(starts.dtype, copy=False)
    matrix.indptr = starts
    return matrix


@lru_cache(maxsize=512)
def _empty(*shape: int) -> Matrix:
    return sparse.csr_array(shape)


def number_rows(matrix: Matrix) -> np.ndarray:
    """Equal rows get one number, in the order in which they first occur."""
    matrix = sparse.csr_array(matrix)
    numbers: dict[int, int] = {}
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    keys = (hash(matrix.indices[span].tobytes() + matrix.data[span].tobytes()) for span in spans)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
