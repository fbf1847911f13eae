"""Class balancing without labels, as dataless (zero-shot) classification needs it.

Some names are near every text, and would win them all. Taking each class's mean decision away
would mend that, but would also make the classes equally common. So what is taken away is the
class's background: its mean decision on the texts that are guessed to be of other classes.
"""

import numpy as np

from termkernel.decision import assign
from termkernel.learners.auto.class_balancing import MarginScale
from termkernel.learners.auto.parameters import Parameters

PASSES = 5  # the guesses and the backgrounds depend on each other, and have settled by then
TEXTS_FOR_HALF_TRUST = 3  # the background of a few texts is mostly those texts' own subjects


def balance_by_background(decisions: np.ndarray, params: Parameters) -> MarginScale:
    """For competing classes. The guesses get margins around 1, and the backgrounds are at -1."""
    trust = len(decisions) / (len(decisions) + TEXTS_FOR_HALF_TRUST)
    spreads = decisions.std(axis=0) + params.least_spread
    power = trust * params.spread_powers[0]
    scales = ((spreads.mean() / spreads) ** power).clip(*params.scale_limits)

    backgrounds = decisions.mean(axis=0)
    for _ in range(PASSES):
        levels = trust * backgrounds + (1 - trust) * backgrounds.mean()
        is_guessed = assign((decisions - levels) * scales, single_label=True)
        backgrounds = _means(decisions, ~is_guessed, otherwise=backgrounds)
    height = ((decisions - levels) * scales).max(axis=1).mean()
    scales = 2 * scales / max(height, params.least_spread)
    return MarginScale(scales, -scales * levels - 1)


def margin_scale_without_labels(
    decisions: np.ndarray, single_label: bool, params: Parameters
) -> MarginScale:
    """With several labels to a text, a threshold is halfway from background to guesses."""
    competing = balance_by_background(decisions, params)
    if single_label:
        return competing
    margins = competing(decisions)
    of_guesses = _means(margins, assign(margins, single_label=True), otherwise=1)
    thresholds = (of_guesses - 1) / 2
    return MarginScale(competing.scales, competing.offsets - thresholds)


def _means(values: np.ndarray, among: np.ndarray, otherwise: np.ndarray | float) -> np.ndarray:
    """Of each column, over the rows that `among` marks in it."""
    counts = among.sum(axis=0)
    return np.where(counts, values.sum(axis=0, where=among) / counts.clip(1), otherwise)
