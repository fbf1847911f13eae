"""Class balancing: from decisions that aim at 0 and 1 to margins that are fair to rare classes.

Least squares pulls a rare class's decisions towards 0, so that it would seldom be predicted.
Competing classes are therefore brought to a like spread and level, and where a text can have
several labels, each gets a threshold.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from termkernel.decision import assign
from termkernel.learners.auto.parameters import Parameters
from termkernel.measures import f_scores

THRESHOLD_STEP = 0.01
PASSES = 5  # the guesses and the backgrounds depend on each other, and have settled by then
TEXTS_FOR_HALF_TRUST = 3  # the background of a few texts is mostly those texts' own subjects


@dataclass(frozen=True)
class MarginScale:
    """margin = decision · scale + offset, for each category."""

    scales: np.ndarray
    offsets: np.ndarray
    # What they would be without so many examples of each class. The arrays get a row for each case.
    without: "Callable[[np.ndarray], MarginScale] | None" = None

    @classmethod
    def unbalanced(cls, categories: int) -> Self:
        """2f - 1, so that 1 and -1 mean what they do for an SVM."""
        return cls(np.full(categories, 2.0), np.full(categories, -1.0))

    def __call__(self, decisions: np.ndarray) -> np.ndarray:
        return decisions * self.scales + self.offsets

    def for_left_out_rows(self, decisions: np.ndarray, left_out: np.ndarray) -> np.ndarray:
        """The examples `left_out` with a row make their classes rarer, and those get more help."""
        return (self.without(left_out) if self.without else self)(decisions)

    def with_constants(self, constants: np.ndarray) -> "MarginScale":
        """Where a constant is not 0, it is the category's margin whatever the decision."""
        scales = np.where(constants, 0, self.scales)
        offsets = np.where(constants, constants, self.offsets)
        if not (without := self.without):
            return MarginScale(scales, offsets)
        return MarginScale(scales, offsets, lambda lost: without(lost).with_constants(constants))


def balance_competing_classes(
    decisions: np.ndarray, is_trained: np.ndarray, class_sizes: np.ndarray, params: Parameters
) -> MarginScale:
    """Even out the spread of the classes' decisions, and take away a part of their mean.

    A class's scale is 2 · (mean spread / its spread) ** `spread_power`, within `scale_limits`.
    A left-out row was still counted in its class, which makes its margins too pessimistic where a
    class has few labels. For the claims, `without` therefore scales that class's mean and variance
    by (k - 1)/k, where k > 1 is its number of examples.
    """
    means = decisions.mean(axis=0)
    deviations = decisions.std(axis=0)
    mean_spread = (deviations + params.least_spread)[is_trained].mean()

    def margin_scale(kept: np.ndarray | float) -> MarginScale:
        """margin = scale · (f - shrinkage · class's mean) + 2 · shrinkage · common mean - 1

        That is 2f - 1 for a class with the common mean and spread. A class's mean and variance
        grow with its examples, of which the fraction `kept` stay.
        """
        spreads = deviations * np.sqrt(kept) + params.least_spread
        scales = 2 * ((mean_spread / spreads) ** params.spread_power).clip(*params.scale_limits)
        offsets = params.mean_shrinkage * (2 * means.mean() - scales * (means * kept)) - 1
        return MarginScale(scales, offsets)

    def without(left_out: np.ndarray) -> MarginScale:
        # Leaving out all of a class would leave nothing to balance.
        return margin_scale(np.where(class_sizes > left_out, 1 - left_out / class_sizes.clip(1), 1))

    return replace(margin_scale(1), without=without)


def tune_thresholds(
    out_of_fold: np.ndarray,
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

    Let u be the fraction of the unlabelled texts that get no category, less that of the labelled
    ones. If it is above 0, the threshold of a category with P positives rises by
    `threshold_rise` · u · P/(P + `rise_prior`), times the fraction of all texts that is unlabelled.
    """
    positives = labels.sum(axis=0)
    is_trained = labels.any(axis=0)
    grid = np.arange(*params.threshold_range, THRESHOLD_STEP)
    curves = [f_scores(out_of_fold > threshold, labels) for threshold in grid]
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
        labelled_rate = (out_of_fold > thresholds).any(axis=1).mean()
        unlabelled_rate = (unlabelled > thresholds).any(axis=1).mean()
        rise = params.threshold_rise * max(labelled_rate - unlabelled_rate, 0) * unlabelled_fraction
        thresholds += shrunk(rise, 0, params.rise_prior)
    return MarginScale(np.full(len(thresholds), 2.0), -2 * thresholds)


def balance_by_background(
    decisions: np.ndarray, single_label: bool, params: Parameters
) -> MarginScale:
    """Without labels. The guesses get margins around 1, and the classes' backgrounds are at -1.

    Some names are near every text, and would win them all. Taking each class's mean decision away
    would mend that, but would also make the classes equally common. So what is taken away is the
    class's background: its mean decision on the texts that are guessed to be of other classes.
    """
    trust = len(decisions) / (len(decisions) + TEXTS_FOR_HALF_TRUST)
    spreads = decisions.std(axis=0) + params.least_spread
    power = trust * params.spread_power
    scales = ((spreads.mean() / spreads) ** power).clip(*params.scale_limits)

    backgrounds = decisions.mean(axis=0)
    for _ in range(PASSES):
        levels = trust * backgrounds + (1 - trust) * backgrounds.mean()
        is_guessed = assign((decisions - levels) * scales, single_label=True)
        backgrounds = _means(decisions, ~is_guessed, otherwise=backgrounds)
    height = ((decisions - levels) * scales).max(axis=1).mean()
    scales = 2 * scales / max(height, params.least_spread)
    competing = MarginScale(scales, -scales * levels - 1)
    if single_label:
        return competing

    # A threshold lies halfway from the background to the guesses.
    margins = competing(decisions)
    of_guesses = _means(margins, assign(margins, single_label=True), otherwise=1)
    return MarginScale(scales, competing.offsets - (of_guesses - 1) / 2)


def _means(values: np.ndarray, among: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    """Of each column, over the rows that `among` marks in it."""
    counts = among.sum(axis=0)
    return np.where(counts, values.sum(axis=0, where=among) / counts.clip(1), otherwise)
