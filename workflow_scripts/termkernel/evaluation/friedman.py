"""Friedman's test, with the p-value from its permutation distribution."""

from functools import lru_cache
from math import factorial

import numpy as np
from scipy import stats

# With no more arrangements of the ranks than this, SciPy goes through them all.
RESAMPLES = 99_999
RANKS_IN_A_BATCH = 1_000_000
SEED = 0


def friedman_chi2(ranks: np.ndarray) -> float:
    """`ranks` is corpora × methods."""
    methods = ranks.shape[1]
    centred = _centred(ranks)
    spread = (centred**2).sum()  # ties lower it, which corrects for them
    return float((methods - 1) * _disparity(*centred.T) / spread) if spread else 0.0


def friedman_p_value(ranks: np.ndarray) -> float:
    """How often χ² is as large if each corpus deals its ranks, tied ones too, at random."""
    corpora, methods = ranks.shape
    centred = _centred(ranks)
    # Sorted, so that the order of corpora and methods cannot change a seeded result.
    dealt = tuple(sorted(map(tuple, np.sort(centred).tolist())))
    null = _null_distribution(dealt)
    as_large = np.count_nonzero(null >= _disparity(*centred.T))
    is_exact = factorial(methods) ** corpora <= RESAMPLES
    # Among random arrangements the observed one counts too, which keeps the test's level.
    return float(as_large / len(null) if is_exact else (as_large + 1) / (len(null) + 1))


def _centred(ranks: np.ndarray) -> np.ndarray:
    """Multiples of a half, whose sums and squares compare without rounding."""
    return ranks - (ranks.shape[1] + 1) / 2


def _disparity(*columns: np.ndarray, axis: int = -1) -> np.ndarray:
    """χ² without its factor, which is the same for every arrangement."""
    return np.sum([column.sum(axis) ** 2 for column in columns], axis=0)


@lru_cache(maxsize=16)
def _null_distribution(centred: tuple[tuple[float, ...], ...]) -> np.ndarray:
    """Sizes without ties share one."""
    columns = np.array(centred).T
    result = stats.permutation_test(
        columns,
        _disparity,
        permutation_type="samples",
        vectorized=True,
        n_resamples=RESAMPLES,
        batch=max(RANKS_IN_A_BATCH // columns.size, 1),
        rng=SEED,
    )
    return result.null_distribution
