"""Quantification: the classes' prevalence among some texts, by prediction-powered inference.

See Angelopoulos and others (2023). docs/confidence-methods.md has the formulas.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from termkernel.confidence.inference import IMAGINED_ROWS
from termkernel.confidence.proportions import bounds, effective_fraction

Z = 1.96
FEWEST_FOR_WEIGHT = 30  # a λ from fewer rows would bias their own estimate


class Prevalence(NamedTuple):
    """Per category, with a 95% interval. The value is NaN where nothing can be told."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def unknown(cls, categories: int) -> Self:
        return cls(np.full(categories, np.nan), np.zeros(categories), np.ones(categories))

    @classmethod
    def of_repeats(
        cls, labels: sparse.csr_array, labelled: np.ndarray, own: np.ndarray, further: np.ndarray
    ) -> Self:
        """As counts of rows, for texts of which so many `labelled` copies had these mean `labels`.

        A file has `own` of those very rows, and `further` copies, whose labels may be others.
        """
        count = (own + further) @ labels
        means = labels[np.flatnonzero(further)].toarray().clip(0, 1)
        labelled, further = (each[further > 0, None] for each in (labelled, further))
        low, high = bounds(means * labelled, labelled)
        # The further copies are a sample too.
        spread = np.sqrt(1 + labelled / further)
        below = further * np.minimum(spread * (means - low), means)
        above = further * np.minimum(spread * (high - means), 1 - means)
        below, above = np.linalg.norm([below, above], axis=1)
        return cls(count, count - below, count + above)

    def with_repeats(self, new: int, repeats: "Prevalence", total: int) -> "Prevalence":
        """From the prevalence among `new` rows to that among `total`. `repeats` has counts."""
        if np.isnan(self.value).any() and new:
            ends = np.array([repeats.low, repeats.high + new]) / total
            return Prevalence(self.value, *ends.clip(0, 1))
        among_new = np.nan_to_num(self.value)
        count = among_new * new + repeats.value
        below = np.hypot((among_new - self.low) * new, repeats.value - repeats.low)
        above = np.hypot((self.high - among_new) * new, repeats.high - repeats.value)
        return Prevalence(*(np.array([count, count - below, count + above]) / total).clip(0, 1))

    def minus(self, other: "Prevalence") -> "Prevalence":
        """The difference between independent estimates, with Newcombe's interval (1998)."""
        value = self.value - other.value
        below = np.hypot(self.value - self.low, other.high - other.value)
        above = np.hypot(self.high - self.value, other.value - other.low)
        is_unknown = np.isnan(value)
        return Prevalence(
            value,
            np.where(is_unknown, self.low - other.high, value - below),
            np.where(is_unknown, self.high - other.low, value + above),
        )


class Rectifier(NamedTuple):
    """What labelled rows say of the error in a mean probability. Arrays are per category."""

    rows: float  # their effective sample size
    weight: float  # λ: the probabilities count as far as they explain the labels
    labelled: np.ndarray  # the mean label
    predicted: np.ndarray  # the mean out-of-fold probability
    residual: np.ndarray  # the variance of label - λ · probability
    worth: float  # of a row, if rows come in groups, as the file's then do too

    @classmethod
    def of(cls, probabilities: np.ndarray, truth: np.ndarray, groups: np.ndarray) -> Self:
        """One λ for all categories, so that the prevalences of competing ones sum to 1."""
        rows = len(truth)
        spread = probabilities.var(axis=0)
        labelled = truth.mean(axis=0)
        weight = 0.0
        if rows >= FEWEST_FOR_WEIGHT:
            covariance = ((truth - labelled) * probabilities).mean(axis=0)
            weight = float(np.clip(covariance.sum() / max(spread.sum(), 1e-12), 0, 1))
        residuals = truth - weight * probabilities
        worth = effective_fraction(residuals, groups)
        return cls(
            rows=rows * worth,
            weight=weight,
            labelled=labelled,
            predicted=probabilities.mean(axis=0),
            # λ was fitted to these rows: that shrinks their residuals, and adds an error.
            residual=residuals.var(axis=0) * rows / (rows - 2 if weight else rows),
            worth=worth,
        )

    @classmethod
    def of_labels_alone(cls, truth: np.ndarray, groups: np.ndarray) -> Self:
        return cls.of(np.zeros(truth.shape), truth, groups)

    @property
    def design_effect(self) -> np.ndarray:
        """The estimate's variance over that of the labels alone."""
        unseen = IMAGINED_ROWS / self.rows
        return (self.residual + unseen) / (self.labelled * (1 - self.labelled) + unseen)

    def prevalence(self, predicted: np.ndarray, new: int, single_label: bool) -> Prevalence:
        """Among so many `new` rows, whose mean probabilities are `predicted`."""
        value = (self.labelled + self.weight * (predicted - self.predicted)).clip(0, 1)
        if single_label:  # a correction may have overshot 0
            value /= value.sum()
        # Wilson's interval, for a finite number of new rows. It holds each prevalence whose
        # distance d from the value has d² ≤ scale · p (1 - p), where p = value + pull · d is that
        # of the labelled and the new rows together.
        scale = Z**2 * self.design_effect * (1 / self.rows + 1 / (self.worth * new))
        pull = new / (self.rows / self.worth + new)
        quadratic = 1 + scale * pull**2
        centre = scale * pull * (0.5 - value) / quadratic
        radius = np.sqrt(centre**2 + scale * value * (1 - value) / quadratic)
        return Prevalence(value, *(value + centre + np.array([-radius, radius])).clip(0, 1))

    def with_more_labels(self, others: "Rectifier") -> "Rectifier":
        """Add rows that have no probabilities. Each side counts by its precision."""
        worth = self.rows / self.design_effect.mean()
        own = worth / (worth + others.rows)
        labelled = own * self.labelled + (1 - own) * others.labelled
        variance = own**2 * self.residual / self.rows
        variance += (1 - own) ** 2 * labelled * (1 - labelled) / others.rows
        rows = self.rows + others.rows
        return self._replace(
            rows=rows, weight=own * self.weight, labelled=labelled, residual=rows * variance
        )


def labels_needed(variance: float, half_width: float, total: int) -> int:
    """How many random rows of `total` give a prevalence to within `half_width`.

    `variance` is that of one row's residual.
    """
    if_endless = Z**2 * variance / half_width**2
    return int(np.ceil(if_endless * total / (if_endless + total)))
