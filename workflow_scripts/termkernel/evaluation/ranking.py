"""Comparing methods over corpora by their ranks (Demšar, 2006); see docs/corpora.md."""

from math import factorial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from termkernel.confidence.inference import LEVEL


class Ranking(NamedTuple):
    """The test's figures are None if there are too few corpora, or a single method."""

    ranks: pd.Series  # each method's mean, best first
    corpora: int
    friedman_chi2: float | None = None
    p_value: float | None = None
    critical_difference: float | None = None

    @property
    def groups(self) -> list[list[str]]:
        """The longest runs of methods that cannot be told apart."""
        if self.p_value is None or self.p_value >= LEVEL:
            return [list(self.ranks.index)]
        ends = np.searchsorted(self.ranks, self.ranks + self.critical_difference)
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
    middle = (methods + 1) / 2
    most = corpora * (methods - 1)
    spread = ((ranks - middle) ** 2).to_numpy().sum()  # ties lower it, which corrects for them
    chi2 = most * corpora * ((means - middle) ** 2).sum() / spread if spread else 0.0
    if methods == 2:
        wins, losses = (int((ranks.iloc[:, 0] == place).sum()) for place in (1, 2))
        p_value = stats.binomtest(wins, wins + losses).pvalue if spread else 1.0
    else:
        iman_davenport = (corpora - 1) * chi2 / max(most - chi2, 1e-12)
        p_value = stats.f.sf(iman_davenport, methods - 1, (methods - 1) * (corpora - 1))
        p_value = max(p_value, (1 / factorial(methods)) ** (corpora - 1))  # that all agree
    q = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    critical = q * np.sqrt(methods * (methods + 1) / (6 * corpora))
    return Ranking(means, corpora, float(chi2), float(p_value), float(critical))
