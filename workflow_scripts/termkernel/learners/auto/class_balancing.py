"""Class balancing: from decisions that aim at 0 and 1 to margins that are fair to rare classes.

Least squares pulls a rare class's decisions towards 0, so that it would seldom be predicted.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from termkernel.decision import assign
from termkernel.learners.auto.parameters import Parameters
from termkernel.measures import f_scores

THRESHOLD_STEP = 0.01


@dataclass(frozen=True)
class MarginScale:
    """margin = decision · scale + offset, for each category."""

    scales: np.ndarray
    offsets: np.ndarray
    # What each would be had the class k - 1 examples in place of its k.
    with_one_less: "MarginScale | None" = None

    @classmethod
    def unbalanced(cls, categories: int) -> Self:
        """2f - 1, so that 1 and -1 mean what they do for an SVM."""
        return cls(np.full(categories, 2.0), np.full(categories, -1.0))

    def __call__(self, decisions: np.ndarray) -> np.ndarray:
        return decisions * self.scales + self.offsets

    def for_left_out_rows(self, decisions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """A row that is left out makes its class rarer, which would then have got more help."""
        for_own_class = self.with_one_less or self
        return np.where(labels, for_own_class(decisions), self(decisions))

    def with_constants(self, constants: np.ndarray) -> "MarginScale":
        """Where a constant is not 0, it is the category's margin whatever the decision."""
        scales = np.where(constants, 0, self.scales)
        offsets = np.where(constants, constants, self.offsets)
        with_one_less = self.with_one_less and self.with_one_less.with_constants(constants)
        return MarginScale(scales, offsets, with_one_less)


def balance_competing_classes(
    leave_one_out: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    class_sizes: np.ndarray,
    params: Parameters,
) -> MarginScale:
    """Even out the spread of the classes' decisions, and take away a part of their mean."""
    decisions = np.vstack([leave_one_out, unlabelled])
    is_trained = labels.any(axis=0)
    means = decisions.mean(axis=0)
    deviations = decisions.std(axis=0)
    mean_spread = (deviations + params.least_spread)[is_trained].mean()

    def margin_scale(shrinkage: float, power: float, kept: np.ndarray | float = 1) -> MarginScale:
        """margin = scale · (f - shrinkage · class's mean) + 2 · shrinkage · common mean - 1

        That is 2f - 1 for a class with the common mean and spread. A class's mean and variance
        grow with its examples, of which the fraction `kept` stay.
        """
        spreads = deviations * np.sqrt(kept) + params.least_spread
        scales = 2 * ((mean_spread / spreads) ** power).clip(*params.scale_limits)
        offsets = shrinkage * (2 * means.mean() - scales * (means * kept)) - 1
        return MarginScale(scales, offsets)

    def penalised_macro_f(choice: tuple[float, float]) -> float:
        predicted = assign(margin_scale(*choice)(leave_one_out), single_label=True)
        usual = params.mean_shrinkages[0], params.spread_powers[0]
        departure = np.abs(np.subtract(choice, usual)).sum()
        return f_scores(predicted, labels)[is_trained].mean() - params.departure_penalty * departure

    best = max(product(params.mean_shrinkages, params.spread_powers), key=penalised_macro_f)
    # Leaving out a lone example would leave no class to balance.
    kept = np.where(class_sizes > 1, 1 - 1 / class_sizes.clip(1), 1)
    return replace(margin_scale(*best), with_one_less=margin_scale(*best, kept))


def tune_thresholds(
    leave_one_out: np.ndarray,
    labels: np.ndarray,
    unlabelled: np.ndarray,
    unlabelled_fraction: float,
    params: Parameters,
    are_least_squares: bool = True,
) -> MarginScale:
    """For multi-label data: put each category's threshold where its F is best.

    Two estimates of that threshold are averaged: where the leave-one-out F peaks, and half the
    height of that peak, which is best for true probabilities. With few positives, each leans on
    the other categories. Only least squares' decisions come near to probabilities, so for others
    the peak alone counts.
    """
    positives = labels.sum(axis=0)
    is_trained = labels.any(axis=0)
    grid = np.arange(*params.threshold_range, THRESHOLD_STEP)
    curves = [f_scores(leave_one_out > threshold, labels) for threshold in grid]
    smooth = gaussian_filter1d(curves, params.threshold_smoothing, axis=0, mode="nearest")

    def shrunk(own: np.ndarray | float, common: float, prior: float) -> np.ndarray:
        return (positives * own + prior * common) / (positives + prior)

    common_peak = grid[smooth.mean(axis=1).argmax()]
    heights = smooth.max(axis=0)
    at_peak = shrunk(grid[smooth.argmax(axis=0)], common_peak, params.peak_prior)
    half_height = shrunk(heights, heights[is_trained].mean(), params.height_prior) / 2
    thresholds = (at_peak + half_height) / 2 if are_least_squares else at_peak

    if len(unlabelled):
        # If the labelled rows lack texts of no category, the thresholds are too low for new texts.
        labelled_rate = (leave_one_out > thresholds).any(axis=1).mean()
        unlabelled_rate = (unlabelled > thresholds).any(axis=1).mean()
        rise = params.threshold_rise * max(labelled_rate - unlabelled_rate, 0) * unlabelled_fraction
        thresholds += shrunk(rise, 0, params.rise_prior)
    return MarginScale(np.full(len(thresholds), 2.0), -2 * thresholds)
