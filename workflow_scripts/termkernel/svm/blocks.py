"""What solvers are given and what they return. Nothing here needs compiling."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

Matrix = Any  # a CSR array with sorted columns, or a dense one


class Block(NamedTuple):
    """The documents in one view, and that view's kernel."""

    matrix: Matrix
    weights: np.ndarray  # M's diagonal: one row, or one per category
    normalize: bool = False  # whether Mx is scaled to unit length
    share: float = 1.0
    sigma_factor: float = 1.0
    sigma: float | str = "scale"


class Resources(NamedTuple):
    """How to train. None of this changes the result."""

    threads: int = 1
    cache_size: float = 1024
    verbose: bool = False


class Machine(Protocol):
    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        """From one matrix per view to documents × categories decision values."""

    def stored(self) -> dict[str, Any]: ...


def row_for(category: int, rows: np.ndarray) -> np.ndarray:
    return rows[category if len(rows) > 1 else 0]
