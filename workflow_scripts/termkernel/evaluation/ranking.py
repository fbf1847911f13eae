"""Comparing methods over corpora by their ranks (Demšar, 2006); see docs/statistics.md."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from termkernel.confidence.inference import LEVEL
from termkernel.evaluation.friedman import friedman_chi2, friedman_p_value

ROUNDING = 1e-9  # the sign test's critical difference can be met exactly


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
