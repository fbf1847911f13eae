"""The dual problem of one SVM, solved by sequential minimal optimisation (SMO).

It reaches libsvm's optimum, with kernel rows made on demand.

libsvm itself would not do. Even on a finished kernel matrix it would be the slowest step, and it
cannot start from an earlier solution, which the transductive SVM needs.
"""

import warnings

import numpy as np

from termkernel.svm.layouts import Pairs, RowCache

# Compiled code ignores Ctrl-C, so it returns after about this many document visits.
VISITS_PER_CALL = 10**8
MAX_STEPS = 10**8
# Rows are stored in single precision, as libsvm stores them, until C magnifies the rounding.
MAX_C_FOR_FLOAT32 = 1000


def new_cache(documents: int, megabytes: float, C: float) -> RowCache:
    """Room for as many rows as fit, and at least the two of one step. Unused pages cost nothing."""
    dtype = np.dtype(np.float32 if C <= MAX_C_FOR_FLOAT32 else np.float64)
    slots = max(2, min(documents, int(megabytes * 2**20 / (documents * dtype.itemsize))))
    return RowCache(
        rows=np.empty((slots, documents), dtype),
        diagonal=np.ones(documents, dtype),
        slot_of=np.full(documents, -1),
        owner=np.full(slots, -1),
        last_used=np.zeros(slots, np.int64),
        counters=np.zeros(2, np.int64),
        dots=np.empty(documents),
        penalties=np.empty((2, documents), np.float32),
    )


def filled_cache(gram: np.ndarray) -> RowCache:
    """It holds the whole kernel matrix, so the compiled RBF kernel is never asked for a row."""
    documents = len(gram)
    return new_cache(documents, megabytes=0, C=0)._replace(
        rows=gram,
        diagonal=gram.diagonal().copy(),
        slot_of=np.arange(documents),
        owner=np.arange(documents),
        last_used=np.zeros(documents, np.int64),
    )


def clear_cache(cache: RowCache) -> None:
    cache.slot_of[:] = -1
    cache.counters[:] = 0


class Dual:
    """Maximise y·β - βKβ/2 with Σβ = 0 and 0 ≤ yβ ≤ cost. Solving again starts from the last β."""

    def __init__(self, pairs: Pairs, cache: RowCache, signs: np.ndarray, costs: np.ndarray) -> None:
        self.pairs = pairs
        self.cache = cache
        self.signs = signs.astype(np.float64)
        self.costs = costs.astype(np.float64)
        self.coefficients = np.zeros(len(signs))
        self.residuals = self.signs.copy()

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        extreme = self.signs * self.costs
        return np.minimum(extreme, 0), np.maximum(extreme, 0)

    def kernel_row(self, document: int) -> np.ndarray:
        from termkernel.svm.loops import slot_of_row

        return self.cache.rows[slot_of_row(self.pairs, self.cache, int(document))]

    def solve(self, tolerance: float) -> None:
        from termkernel.svm.loops import smo_steps

        state = (self.pairs, self.cache, *self.bounds(), self.coefficients, self.residuals)
        steps = max(1, VISITS_PER_CALL // len(self.signs))
        for _ in range(0, MAX_STEPS, steps):
            if smo_steps(*state, float(tolerance), steps):
                return
        warnings.warn(f"The SVM has not converged in {MAX_STEPS:,} steps: lower C.", stacklevel=2)

    def intercept(self) -> float:
        """The free support vectors' mean residual; without any, the middle of the optimal range."""
        lower, upper = self.bounds()
        can_rise = self.coefficients < upper
        can_fall = self.coefficients > lower
        if (free := can_rise & can_fall).any():
            return float(self.residuals[free].mean())
        return float(self.residuals[can_rise].max() + self.residuals[can_fall].min()) / 2
