"""The one test of whether labelled rows are a random sample of other rows.

It compares their means in a few *signs*: each class's probability, and then two of the texts
themselves, their familiarity and the model's confidence.

Each sign gets a two-sample z-test, with Bonferroni's correction. A gap is *plain* if it is
significant and also above PLAIN_GAP. A plain gap makes `fit` withhold its claims, and a plain fall
in a sign of the texts is drift. `estimate` turns to label shift at any significant gap in a class.
"""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from termkernel.claims.calibration import confidence_of
from termkernel.claims.intervals import FEWEST_TEXTS, effective_fraction
from termkernel.decision import assign

ALARMS_BY_CLASSES = 0.02  # how often a random sample may fail, by any class
ALARMS_BY_TEXTS = 0.01
# In standard deviations. With thousands of rows, a far smaller gap would be significant.
PLAIN_GAP = 0.25
OF_CLASSES = slice(-2)
OF_TEXTS = slice(-2, None)
LOWER = ("more of their words are new to the model", "the model is less sure of them")
HIGHER = ("fewer of their words are new to the model", "the model is surer of them")


def signs_of(probabilities: np.ndarray, familiarity: np.ndarray, single_label: bool) -> np.ndarray:
    """Rows × signs."""
    predicted = assign(probabilities - 0.5, single_label)
    confidence = confidence_of(predicted, probabilities, single_label)
    return np.column_stack([probabilities, familiarity, confidence])


class Moments(NamedTuple):
    """All that the test needs of the other rows, so that a file can be streamed."""

    rows: int
    mean: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, signs: np.ndarray) -> Self:
        mean = signs.sum(axis=0) / max(len(signs), 1)
        return cls(len(signs), mean, ((signs - mean) ** 2).sum(axis=0) / max(len(signs), 1))

    @classmethod
    def of_counts(cls, rows: int, counts: np.ndarray) -> Self:
        """Of signs that are 0 or 1."""
        mean = counts / max(rows, 1)
        return cls(rows, mean, mean * (1 - mean))

    def joined(self, others: "Moments") -> "Moments":
        rows = self.rows + others.rows
        theirs = others.rows / max(rows, 1)
        gap = others.mean - self.mean
        within = (1 - theirs) * self.variance + theirs * others.variance
        return Moments(rows, self.mean + theirs * gap, within + theirs * (1 - theirs) * gap**2)


class Gaps(NamedTuple):
    """Per sign: how much higher the other rows' mean is than the labelled rows'."""

    sizes: np.ndarray  # in standard deviations
    is_significant: np.ndarray

    @property
    def is_plain(self) -> np.ndarray:
        return self.is_significant & (np.abs(self.sizes) > PLAIN_GAP)

    @property
    def in_texts(self) -> list[str]:
        """How the other rows' texts plainly differ."""
        each = zip(self.is_plain[OF_TEXTS], self.sizes[OF_TEXTS], LOWER, HIGHER, strict=True)
        return [lower if size < 0 else higher for holds, size, lower, higher in each if holds]


def compare(signs: np.ndarray, groups: np.ndarray, others: Moments, tests: int = 1) -> Gaps:
    """`signs` are the labelled rows', out of fold. So many `tests` share the false alarms."""
    own = Moments.of(signs)
    if min(own.rows, others.rows) < FEWEST_TEXTS:
        return Gaps(np.zeros_like(own.mean), np.zeros(len(own.mean), bool))
    worth = np.array([effective_fraction(sign, groups) for sign in signs.T])
    return judged(others.mean - own.mean, _gap_variance(own, others) / worth, signs, groups, tests)


def differ(own: Moments, others: Moments, tests: int = 1) -> bool:
    """Whether the means differ in any sign by more than chance."""
    if not (own.rows and others.rows):
        return False
    critical = NormalDist().inv_cdf(ALARMS_BY_TEXTS / tests / len(own.mean) / 2)
    allowed = critical**2 * _gap_variance(own, others) + 1e-9
    return bool(((own.mean - others.mean) ** 2 > allowed).any())


def _gap_variance(own: Moments, others: Moments) -> np.ndarray:
    # Whichever side has too few of a rare class also shows too little of its spread.
    pooled = own.joined(others).variance * (1 / own.rows + 1 / others.rows)
    apart = own.variance / own.rows + others.variance / others.rows
    return np.maximum(pooled, apart)


def are_of_one_period(dates: Moments, others: Moments, tests: int) -> bool:
    """Whether the mean dates of labelled and other rows differ only by chance."""
    if not (dates.rows and others.rows):
        return False
    variance = dates.joined(others).variance * (1 / dates.rows + 1 / others.rows)
    critical = NormalDist().inv_cdf(ALARMS_BY_TEXTS / tests / 2)
    return bool(((dates.mean - others.mean) ** 2 <= critical**2 * variance + 1e-9).all())


def judged(
    gaps: np.ndarray, variance: np.ndarray, signs: np.ndarray, groups: np.ndarray, tests: int
) -> Gaps:
    """From gaps with this `variance`, by Bonferroni's correction."""
    # A labelled row is scored without its group, but as many of the others may have their
    # relatives among the labelled rows. That makes them more familiar, and the model surer.
    _, sizes = np.unique(groups, return_counts=True)
    related = sizes[sizes > 1].sum() / len(groups)
    gaps = gaps.copy()
    gaps[OF_TEXTS] -= gaps[OF_TEXTS].clip(0, related * (1 - signs.mean(axis=0)[OF_TEXTS]))

    classes = len(gaps[OF_CLASSES])
    is_one_test = classes == 2 and np.allclose(signs[:, OF_CLASSES].sum(axis=1), 1)
    levels = np.full(len(gaps), ALARMS_BY_CLASSES / (1 if is_one_test else max(classes, 1)))
    levels[OF_TEXTS] = ALARMS_BY_TEXTS / len(LOWER)
    critical = np.array([-NormalDist().inv_cdf(level / tests / 2) for level in levels])
    is_significant = np.abs(gaps) > critical * np.sqrt(variance) + 1e-9
    return Gaps(gaps / signs.std(axis=0).clip(1e-9), is_significant)
