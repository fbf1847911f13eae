"""All that a method may learn from. No test label has a place here."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from termkernel.settings.method import View
from termkernel.views.texts import FittedView, Texts, fit_view


@dataclass(frozen=True)
class Sample:
    texts: Texts
    labels: np.ndarray  # documents × categories
    categories: list[str]
    single_label: bool
    pool: Texts  # every text that a view may be fitted on
    unlabelled: Texts  # those that the learner or the threshold asks for
    pooled: dict[str, FittedView] = field(default_factory=dict)  # fitted on the pool, by name

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, texts=self.texts.take(rows), labels=self.labels[rows])

    def fitted(self, view: View) -> FittedView:
        if not view.pooled:
            return fit_view(self.texts, view.kind, view.options)
        if view.name not in self.pooled:
            self.pooled[view.name] = fit_view(self.pool, view.kind, view.options)
        return self.pooled[view.name]


def unlabelled_rows(
    source: tuple[str, int] | None, sample: np.ndarray, pool: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Return a fixed random choice from a method's `unlabelled_source`."""
    side, most = source or ("all", 0)
    rows = np.random.default_rng(0).permutation(test if side == "test" else pool)
    return (rows[~np.isin(rows, sample)] if side == "others" else rows)[:most]
