"""All that a method may learn from. No test label has a place here."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import regex

from termkernel.settings.method import View
from termkernel.views.counts import counts_of, shared_terms
from termkernel.views.texts import FittedView, Texts, fit_view
from termkernel.views.tokeniser import Tokeniser


@dataclass(frozen=True)
class Sample:
    texts: Texts
    labels: np.ndarray  # documents × categories
    categories: list[str]
    single_label: bool
    pool: Texts  # every text that a view may be fitted on
    unlabelled: Texts  # those that the learner or the threshold asks for
    pooled: dict[str, FittedView] = field(default_factory=dict)  # fitted on the pool, by name
    groups: np.ndarray | None = None  # one number for the rows that no fold may part
    chosen: np.ndarray | None = None  # marks the rows that a model chose
    # The rows whose held-out decisions, as new texts, a learner should give if that is cheap.
    rehearsed: np.ndarray = field(default_factory=lambda: np.arange(0))

    def take(self, rows: np.ndarray) -> Self:
        per_row = {"labels": self.labels, "groups": self.groups, "chosen": self.chosen}
        taken: dict[str, Any] = {k: v[rows] for k, v in per_row.items() if v is not None}
        return replace(self, texts=self.texts.take(rows), rehearsed=self.rehearsed[:0], **taken)

    @property
    def fair(self) -> np.ndarray:
        """Marks the rows that may be a random sample."""
        return np.ones(len(self.labels), bool) if self.chosen is None else ~self.chosen

    def as_new(self, view: View) -> Texts:
        """The rehearsed texts without the terms that the view knows only from them.

        A new text's unknown terms drop out, which makes the rest of it weigh more.
        """
        texts, among = self.texts.take(self.rehearsed), self.pool if view.pooled else self.texts
        alone = texts.beside(texts.strings())
        for tokeniser in (Tokeniser.of(**options) for options in view.tokenisers):
            counts = alone.made[tokeniser] = counts_of(texts, tokeniser)
            counts.matrix.data *= shared_terms(among, tokeniser)[counts.matrix.indices]
            counts.matrix.eliminate_zeros()
        return alone

    @property
    def with_unlabelled(self) -> Texts:
        return replace(self.texts, rows=np.concatenate([self.texts.rows, self.unlabelled.rows]))

    @property
    def names(self) -> Texts | None:
        names = spoken_names(self.categories)
        return self.texts.beside(names) if names else None

    def fitted(self, view: View) -> FittedView:
        if not view.pooled:
            texts = self.with_unlabelled if "encoder" in view.options else self.texts
            return fit_view(texts, view.kind, view.options)
        if view.name not in self.pooled:
            self.pooled[view.name] = fit_view(self.pool, view.kind, view.options)
        return self.pooled[view.name]


def spoken_names(categories: list[str]) -> list[str]:
    """The names as texts, such as "card lost" for cardLost; none if most are codes, as C04 is."""
    spaced = (regex.sub(r"(?<=\p{Ll})(?=\p{Lu})|[_\W]+", " ", name).strip() for name in categories)
    names = list(spaced)
    worded = [regex.fullmatch(r"\D*(\p{L}{3}|\p{Han})\D*", name) for name in names]
    return names if 2 * sum(map(bool, worded)) > len(names) else []


def unlabelled_rows(
    source: tuple[str, int] | None, sample: np.ndarray, pool: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Return a fixed random choice from a method's `unlabelled_source`."""
    side, most = source or ("all", 0)
    rows = np.random.default_rng(0).permutation(test if side == "test" else pool)
    return (rows[~np.isin(rows, sample)] if side == "others" else rows)[:most]
