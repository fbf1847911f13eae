"""Quantification: the classes' prevalence among some texts, under either of two assumptions.

If the labelled rows are a random sample, `Rectifier` gives prediction-powered inference
(Angelopoulos and others, 2023). Let the n labelled rows have the labels y and the out-of-fold
probabilities p, and the file's N new rows the probabilities q:

    prevalence = mean y + λ (mean q - mean p)
    variance   = (var(y - λp) + 2/n) (1/n + 1/N)

λ lies from 0 to 1 and minimises the variance, so a useless model leaves the labels' own estimate.
The 2/n stands for Bonett and Price's two imagined rows. The interval is Wilson's, narrowed as far
as this variance is below that of the labels alone.

Under label shift, `adjusted_count` gives the probabilistic adjusted count (Bella and others, 2010).
Row c of a matrix C has the mean p of the labelled rows of class c, and the prevalences π solve

    π C = mean q

by non-negative least squares. With several labels to a text, C comes from a linear regression of p
on y, and the solution is clipped. The interval is Fieller's, given the errors of both C and mean q.
The labelled rows train each other's models, so the variance of C is doubled for the model's part.
The assumption is tested too: there is no estimate if π is significantly outside 0 to 1, or if the
file's familiarity or confidence plainly differs from what that mix would have.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy
from scipy import sparse

from termkernel.claims.intervals import IMAGINED_ROWS, bounds, effective_fraction, overlap_factor
from termkernel.claims.sampling import OF_CLASSES, OF_TEXTS, Moments, judged

Z = 1.96
FEWEST_FOR_WEIGHT = 30  # a λ from fewer rows would bias their own estimate

CANDIDATES = np.linspace(0, 1, 2001)  # the shares that are tested, to make an interval
LARGEST_CONDITION = 1e8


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


class NoLabelShiftError(Exception):
    """A change in the classes' mix cannot account for the file. The message says why not."""


def adjusted_count(
    signs: np.ndarray,
    truth: np.ndarray,
    groups: np.ndarray,
    others: Moments,
    single_label: bool,
    tests: int = 1,
    learned: float = 1.0,
) -> Prevalence:
    """From the labelled rows' out-of-fold `signs`, for the file whose signs are the `others`.

    The `learned` part of a probability comes from a model of the other labelled rows.
    """
    rows, classes = truth.shape
    # With several labels to a text, each adds to the signs of a text that has none.
    design = truth.astype(float) if single_label else np.c_[truth, np.ones(rows)]
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise NoLabelShiftError("some class has too few random labelled rows")
    # For the mix x, `by_mix @ x` weights the labelled rows so that they have that mix.
    by_mix = np.linalg.pinv(design).T
    effects = by_mix.T @ signs
    slopes = effects[:classes, OF_CLASSES]
    if np.linalg.cond(slopes) > LARGEST_CONDITION:
        raise NoLabelShiftError("the model cannot tell some classes apart")
    to_shares = np.linalg.inv(slopes)
    wanted = others.mean - effects[classes:].sum(axis=0)
    unbounded = wanted[OF_CLASSES] @ to_shares
    value = _nearest_mix(slopes, wanted[OF_CLASSES]) if single_label else unbounded.clip(0, 1)

    leverages = (by_mix * design).sum(axis=1, keepdims=True)
    residuals = (signs - design @ effects) / np.sqrt((1 - leverages).clip(1e-9))
    errors = residuals[:, OF_CLASSES] @ to_shares  # each row's, as a count of each class
    # As in Bonett and Price's interval, one row of the class and one other are taken to be wrong.
    positives = truth.sum(axis=0)
    squares = errors**2 + np.where(truth, 1 / positives, 1 / (rows - positives).clip(1))
    worth = effective_fraction(errors, groups)
    overlap = overlap_factor(tested=rows, trained=rows)
    of_classes = 1 + learned * (overlap - 1)
    weights = by_mix @ np.r_[value, np.ones(design.shape[1] - classes)]
    towards = by_mix[:, :classes] - (by_mix @ _rivals(value).T if single_label else 0)

    def variance(steps: np.ndarray | float) -> np.ndarray:
        """Of each class's estimate, were its share so much higher."""
        of_sample = weights**2 @ squares + 2 * steps * (weights @ (towards * squares))
        of_sample += steps**2 * (towards**2 * squares).sum(axis=0)
        of_file = (weights @ squares + steps * (towards * squares).sum(axis=0)).clip(0)
        return (of_classes * of_sample + of_file / others.rows) / worth

    text_slopes = effects[:classes, OF_TEXTS]
    unexplained = residuals[:, OF_TEXTS] - errors @ text_slopes
    of_texts = overlap * weights**2 @ unexplained**2 + unexplained.var(axis=0) / others.rows
    of_texts += others.variance[OF_TEXTS] / others.rows
    misses = np.r_[unbounded - unbounded.clip(0, 1), wanted[OF_TEXTS] - unbounded @ text_slopes]
    gaps = judged(misses, np.r_[variance(0), of_texts / worth], signs, groups, tests)
    if gaps.in_texts:
        raise NoLabelShiftError(f"whatever their mix, {', and '.join(gaps.in_texts)}")
    if gaps.is_significant[OF_CLASSES].any():
        raise NoLabelShiftError("no mix of the labelled rows' classes looks like them")

    # Fieller's interval has each share that a test would not reject. A weak model rejects few.
    shares = CANDIDATES[:, None]
    is_possible = (shares - unbounded.clip(0, 1)) ** 2 <= Z**2 * variance(shares - value)
    low = np.where(is_possible, shares, value).min(axis=0)
    high = np.where(is_possible, shares, value).max(axis=0)
    return Prevalence(value, np.minimum(low, value), np.maximum(high, value))


def _nearest_mix(slopes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    mix = scipy.optimize.nnls(slopes.T, probabilities, maxiter=100 * len(slopes))[0]
    return mix / mix.sum()


def _rivals(mix: np.ndarray) -> np.ndarray:
    """For each class, the mix of the other classes, at whose cost it would grow."""
    rivals = (mix + 1e-9) * (1 - np.eye(len(mix)))
    return rivals / rivals.sum(axis=1, keepdims=True)
