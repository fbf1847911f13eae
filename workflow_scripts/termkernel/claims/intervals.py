"""Intervals and p-values: exact ones for proportions, and a block jackknife for other scores.

In an experiment two things are random: the R samples, and the n distinct test texts. The texts are
dealt into G ≤ MOST_BLOCKS blocks. Leaving out each block in turn gives an R × G table of
pseudo-values. For a difference two tables are subtracted, which pairs the methods on both samples
and documents. A two-way analysis of variance of the table gives

    S = variance of the row means / R                      from drawing the samples
    I = residual mean square / G                           from samples and documents together
    D = max(variance of the column means / G - I/R, 0)     from drawing the test documents
    T = D + min(f·I, D) + 2/n²

The variance is S + T, with (S + T)² / (S²/(R - 1) + T²/(G - 1)) degrees of freedom for Student's t.

With folds, a repeat is a whole round, which tests each document once, so more rounds do not shrink
D. There f is the sample's fraction of the tested documents, and otherwise it is 0. That term is a
rule of thumb, which tests/reporting/simulation.py checks. The 2/n² keeps a win on a handful of
documents from being significant. Break-even cuts stay where they are while a block is left out.

Texts in different blocks are taken to be independent. So many texts from one thread make the
intervals too narrow, unless a group column names the thread.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from termkernel.measures import tally

LEVEL = 0.05
FEWEST_REPEATS = 3
FEWEST_TEXTS = 10
# Bonett and Price's (2012) interval for paired proportions adds a row that differs each way, since
# what no row shows may still be there.
IMAGINED_ROWS = 2

# More blocks would only sharpen the variance's estimate, which is already good to a tenth.
MOST_BLOCKS = 200
ORDER = ("precision", "recall", "f1", "break_even", "accuracy")


class Estimate(NamedTuple):
    """Without `low`, `high` and `p_value`, nothing can be told."""

    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None  # two-sided, against zero

    @property
    def sign(self) -> int:
        """1 or -1 if the value is significantly above or below zero, else 0."""
        return int(np.sign(self.value)) if self.p_value is not None and self.p_value < LEVEL else 0


Figure = dict[str, float | None]


def as_figure(estimate: Estimate | None) -> Figure:
    """As JSON has it."""
    if estimate is None:
        return {"value": None, "low": None, "high": None}
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


@dataclass(frozen=True)
class Evidence:
    """What the repeats of one sample size are worth."""

    texts: int  # distinct test texts
    one_model: bool = False  # every repeat trained on the same documents
    overlap: float = 0.0  # with folds: the fraction of the tested documents that is in a sample

    def obstacle(self, repeats: int) -> str | None:
        if self.texts < FEWEST_TEXTS:
            return f"Too few test documents to tell: intervals need {FEWEST_TEXTS} distinct texts."
        if repeats < FEWEST_REPEATS and not self.one_model:
            return (
                "Too few repeats to tell a lead from the luck of the sample: "
                f"set repeats to {FEWEST_REPEATS} or more."
            )
        return None

    def estimate(self, pseudo: np.ndarray) -> Estimate:
        """`pseudo` is repeats × blocks: one cell's pseudo-values, or two cells' differences."""
        value = float(pseudo.mean())
        if self.obstacle(len(pseudo)) or pseudo.shape[1] < 2:
            return Estimate(value)
        repeats, blocks = pseudo.shape
        samples, documents = self._variances(pseudo)
        variance = samples + documents
        freedom = variance**2 / (samples**2 / max(repeats - 1, 1) + documents**2 / (blocks - 1))
        error = np.sqrt(variance)
        half_width = float(scipy.special.stdtrit(freedom, 1 - LEVEL / 2) * error)
        p_value = float(2 * scipy.special.stdtr(freedom, -abs(value) / error))
        return Estimate(value, value - half_width, value + half_width, p_value)

    def _variances(self, pseudo: np.ndarray) -> tuple[float, float]:
        """What the choice of samples, and that of test documents, adds to the mean's variance."""
        repeats, blocks = pseudo.shape
        by_repeat = pseudo.mean(axis=1)
        by_block = pseudo.mean(axis=0)
        samples = interplay = 0.0
        if repeats > 1:
            samples = by_repeat.var(ddof=1) / repeats
            interplay = (pseudo - by_repeat[:, None]).var(axis=0, ddof=1).sum() / blocks
            interplay /= blocks - 1
        # Both spreads hold the interplay of sample and document, which must count only once.
        documents = max(by_block.var(ddof=1) / blocks - interplay / repeats, 0)
        # In folds, two documents train each other's models, so their errors go together.
        mutual = min(self.overlap * interplay, documents)
        return samples, documents + mutual + IMAGINED_ROWS / self.texts**2


def overlap_factor(tested: int, trained: float) -> float:
    """Nadeau and Bengio's (2003) factor for the variance of a cross-validated score.

    The `tested` rows help to train each other's models, each of which has `trained` rows.
    """
    return 1 + tested / trained


def holm(estimates: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """Correct the p-values for their number. The intervals stay as they are."""
    ranked = sorted((e.p_value, name) for name, e in estimates.items() if e.p_value is not None)
    corrected = dict(estimates)
    highest = 0.0
    for rank, (p_value, name) in enumerate(ranked):
        highest = max(highest, min(p_value * (len(ranked) - rank), 1.0))
        corrected[name] = estimates[name]._replace(p_value=highest)
    return corrected


def lower_bound(hits: Any, trials: Any, risk: float) -> np.ndarray:
    bound = scipy.special.betaincinv(np.maximum(hits, 1e-9), trials - hits + 1, risk)
    return np.where(hits > 0, bound, 0)


def bounds(hits: Any, trials: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's interval, by default for 95%."""
    return lower_bound(hits, trials, level / 2), 1 - lower_bound(trials - hits, trials, level / 2)


def effective_fraction(values: np.ndarray, groups: np.ndarray, risk: float = LEVEL / 2) -> float:
    """The effective sample size over the number of rows, if the rows of a group go together.

    `values` has a number for each row, or several, whose variances are pooled. Few groups say
    little of their own variance, so a bound with this `risk` gets fewer rows still (Korn and
    Graubard, 1998).
    """
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = len(sizes)
    if count == len(values):
        return 1.0
    deviations = values - values.mean(axis=0)
    by_group = np.zeros((count, *values.shape[1:]))
    np.add.at(by_group, group_of, deviations)
    between_groups = (by_group**2).sum() * count / max(count - 1, 1)
    ratio = count / len(values)  # if the values show nothing, each group counts as one row
    if count > 1 and between_groups:
        if_all_alike = len(values) / (sizes**2).sum()
        ratio = max((deviations**2).sum() / between_groups, if_all_alike)
    of_rows, of_groups = scipy.special.stdtrit([len(values) - 1, max(count - 1, 1)], risk)
    return float(min(ratio * (of_rows / of_groups) ** 2, 1))


def proportion(marks: np.ndarray, trials: float) -> Estimate:
    """The fraction of marked rows, whose effective sample size is `trials`."""
    fraction = float(marks.mean())
    return Estimate(fraction, *map(float, bounds(fraction * trials, trials)))


def paired_difference(gains: np.ndarray, trials: float, level: float = LEVEL) -> Estimate:
    """Of two proportions. Each row's gain is 1, 0 or -1.

    Each end is the further of two. Bonett and Price's interval alone leaves out zero too often
    where few rows differ. The exact one for the share that is won of those rows leaves it out
    only if McNemar's exact test does, but takes their number for certain.
    """
    wins, losses = ((gains == sign).mean() * trials for sign in (1, -1))
    rows = trials + IMAGINED_ROWS
    won, lost = (wins + 1) / rows, (losses + 1) / rows
    reach = scipy.special.ndtri(1 - level / 2) * np.sqrt((won + lost - (won - lost) ** 2) / rows)
    exact = (2 * np.array(bounds(wins, wins + losses, level)) - 1) * (wins + losses) / trials
    ends = np.clip([min(won - lost - reach, exact[0]), max(won - lost + reach, exact[1])], -1, 1)
    return Estimate(float(gains.mean()), *ends.tolist())


def paired_lead(
    own: np.ndarray, other: np.ndarray, groups: np.ndarray, level: float = LEVEL, overlap: float = 1
) -> Estimate:
    """How much more of the same rows `own` marks, if the rows of a group go together."""
    gains = own.astype(int) - other
    fraction = effective_fraction(gains, groups, level / 2)
    # The rows that differ may be few, and all copies of one text. Then they count as one
    # (Durkalski and others, 2003).
    if by_group := (np.bincount(groups, gains) ** 2).sum():
        fraction = min(fraction, np.abs(gains).sum() / by_group)
    return paired_difference(gains, len(gains) * fraction / overlap, level)


@dataclass(frozen=True)
class Jackknife:
    """The test documents, dealt into blocks that are left out one at a time."""

    truth: np.ndarray  # test documents × categories
    single_label: bool
    block_of: np.ndarray  # per test document

    @classmethod
    def deal(cls, truth: np.ndarray, single_label: bool, groups: np.ndarray, seed: int) -> Self:
        """Documents of one group are copies of a text, so they share a block."""
        distinct, group_of = np.unique(groups, return_inverse=True)
        blocks = np.random.default_rng([seed, 4]).permutation(len(distinct)) % MOST_BLOCKS
        return cls(truth, single_label, blocks[group_of])

    def pseudo_values(self, decisions: np.ndarray) -> dict[str, np.ndarray]:
        """Per measure, repeats × blocks. A row's mean is that repeat's score, and its values
        scatter as if each were the score of one block alone."""
        tallies = (tally(v, self.truth, self.single_label, self._count) for v in decisions)
        repeats = [counted.averages(self.single_label) for counted in tallies]
        pseudo = {}
        # In intervals.csv, each measure's macro and micro mean stand together.
        for name in sorted(repeats[0], key=lambda name: ORDER.index(name.split("_", 1)[-1])):
            scores = np.array([measures[name] for measures in repeats])
            whole = scores[:, :1]
            without = scores[:, 1:]
            shifts = without.mean(axis=1, keepdims=True) - without
            pseudo[name] = whole + (without.shape[1] - 1) * shifts
        return pseudo

    def _count(self, marks: np.ndarray) -> np.ndarray:
        """Per category, the marked documents: all of them, and then without each block."""
        blocks = self.block_of.max() + 1
        categories = marks.shape[1]
        rows, columns = np.divmod(np.flatnonzero(marks), categories)
        places = self.block_of[rows] * categories + columns
        inside = np.bincount(places, minlength=blocks * categories).reshape(blocks, categories)
        return inside.sum(axis=0) - np.vstack([np.zeros(categories), inside])
