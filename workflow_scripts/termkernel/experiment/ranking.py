"""Comparing k methods over N corpora by their ranks (Demšar, 2006).

Three or more methods get Friedman's χ², corrected for ties, with a p-value by permutation. If that
is significant, two methods differ where their mean ranks are at least Nemenyi's critical difference
apart, q √(k (k + 1) / 6N), which is a formula for large samples.

Two methods get the exact, two-sided sign test, without the corpora on which they tie. The critical
difference is then the least gap in mean rank that this test finds significant.
"""

from functools import lru_cache
from math import factorial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from termkernel.claims.intervals import LEVEL

# With no more arrangements of the ranks than this, SciPy goes through them all.
RESAMPLES = 99_999
RANKS_IN_A_BATCH = 1_000_000
SEED = 0

ROUNDING = 1e-9  # the sign test's critical difference can be met exactly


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
        tuple(columns),  # SciPy 1.15 takes no array here
        _disparity,
        permutation_type="samples",
        vectorized=True,
        n_resamples=RESAMPLES,
        batch=max(RANKS_IN_A_BATCH // columns.size, 1),
        rng=SEED,
    )
    return result.null_distribution


class Ranking(NamedTuple):
    """The test's figures are None if there are too few corpora, or a single method."""

    ranks: pd.Series  # each method's mean, best first
    corpora: int
    friedman_chi2: float | None = None
    p_value: float | None = None
    critical_difference: float | None = None

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value < LEVEL

    @property
    def groups(self) -> list[list[str]]:
        """The longest runs of methods that cannot be told apart."""
        if not self.is_significant:
            return [list(self.ranks.index)]
        ends = np.searchsorted(self.ranks, self.ranks + self.critical_difference - ROUNDING)
        firsts = np.unique(ends, return_index=True)[1]
        return [list(self.ranks.index[first : ends[first]]) for first in firsts]


def fewest_corpora(methods: int) -> int:
    """Two methods cannot differ at 5% on five corpora, even if one wins on all."""
    return 6 if methods == 2 else 5


def rank(scores: pd.DataFrame) -> Ranking:
    """`scores` is corpora × methods. Equal scores share their ranks."""
    corpora, methods = scores.shape
    ranks = scores.rank(axis="columns", ascending=False)
    means = ranks.mean().sort_values(kind="stable")
    if methods < 2 or corpora < fewest_corpora(methods):
        return Ranking(means, corpora)
    table = ranks.to_numpy()
    if methods == 2:
        p_value, critical = _sign_test(table)
    else:
        p_value = friedman_p_value(table)
        critical = _nemenyi_difference(corpora, methods)
    return Ranking(means, corpora, friedman_chi2(table), p_value, critical)


def _sign_test(ranks: np.ndarray) -> tuple[float, float]:
    """The p-value, and the least significant difference in mean rank. Ties are left out."""
    wins = np.count_nonzero(ranks[:, 0] < ranks[:, 1])
    untied = np.count_nonzero(ranks[:, 0] != ranks[:, 1])
    p_value = stats.binomtest(wins, untied).pvalue if untied else 1.0
    wins_needed = stats.binom.isf(LEVEL / 2, untied, 0.5) + 1
    losses_allowed = untied - wins_needed
    return float(p_value), float((wins_needed - losses_allowed) / len(ranks))


def _nemenyi_difference(corpora: int, methods: int) -> float:
    q = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(methods * (methods + 1) / (6 * corpora)))
