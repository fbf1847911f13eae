"""Calibration: Platt scaling in straight pieces, from margins to probabilities.

A margin m becomes the logit g(m) + offset, where g rises along four straight pieces and g(0) = 0.
With one label to a text the offsets are 0, and the logits go through a softmax. With several, each
category has its own offset and a logistic function. A label may then be predicted at a probability
below 0.5, since its threshold serves its F.

With n calibration rows and K categories, no probability is below 1 / (K (n + 4)).
"""

from typing import NamedTuple

import numpy as np

from termkernel.decision import CERTAIN

KNOTS = (0.25, 0.5, 0.75)  # as quantiles of the margins that decide
USUAL_SLOPE = 3.0
SPREAD_OF_SLOPES = 0.5  # of their logarithms, around their mean
SPREAD_OF_OFFSETS = 0.5
SPREAD_OF_COMMON_OFFSET = 3
LEAD = 1e-3  # in logits: enough to survive rounding


class Calibration(NamedTuple):
    """A logit rises with its margin, along straight pieces between the knots."""

    knots: np.ndarray
    slopes: np.ndarray  # below, between and above the knots
    offsets: np.ndarray  # per category; 0 where they compete, so that the best stays the likeliest
    floor: float = 0.0  # n labelled rows cannot show that a mistake is rarer than 1 in n

    def probabilities(
        self, margins: np.ndarray, decisions: np.ndarray, single_label: bool
    ) -> np.ndarray:
        """If the classes compete, none is likelier than the one that `decisions` choose."""
        logits = np.tensordot(self.slopes, _pieces(margins, self.knots), 1) + self.offsets
        if single_label:
            best = decisions.argmax(axis=1)
            overruled = np.flatnonzero(logits.argmax(axis=1) != best)
            logits[overruled, best[overruled]] = logits[overruled].max(axis=1) + LEAD
        above = 1 - self.floor * (logits.shape[1] if single_label else 2)
        return self.floor + above * np.exp(logits - _log_totals(logits, single_label))


def calibrate(margins: np.ndarray, truth: np.ndarray, single_label: bool) -> Calibration:
    """Minimise the cross-entropy of out-of-fold margins, under priors that steady a few labels."""
    from scipy.optimize import minimize

    # The constant of a category that a fold could not learn would outweigh all else.
    is_real = np.abs(margins) < CERTAIN / 2
    lowest = margins.min(where=is_real, initial=-1)
    highest = margins.max(where=is_real, initial=1)
    margins = margins.clip(lowest, highest)
    two_best = np.sort(margins)[:, -2:]
    knots = np.quantile(two_best, KNOTS) if len(margins) else np.zeros(len(KNOTS))
    pieces = _pieces(margins, knots)
    categories = margins.shape[1]

    def split(point: np.ndarray) -> list[np.ndarray]:
        """The logarithms of the slopes, the offset that all categories share, and their own."""
        return np.split(point, [len(pieces), len(pieces) + 1])

    def calibration_at(point: np.ndarray) -> Calibration:
        log_slopes, common, own = split(point)
        offsets = np.zeros(categories) if single_label else common + own
        return Calibration(knots, USUAL_SLOPE * np.exp(log_slopes), offsets)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        found = calibration_at(point)
        logits = np.tensordot(found.slopes, pieces, 1) + found.offsets
        totals = _log_totals(logits, single_label)
        cross_entropy = totals.sum() - np.where(truth, logits, 0).sum()
        errors = np.exp(logits - totals) - truth
        by_offset = np.zeros(categories) if single_label else errors.sum(axis=0)
        gradient = np.r_[found.slopes * np.tensordot(pieces, errors, 2), by_offset.sum(), by_offset]

        # Gaussian priors on the mean log slope, each one's bend away from it, and the offsets.
        log_slopes, common, own = split(point)
        bends = (log_slopes - log_slopes.mean()) / SPREAD_OF_SLOPES**2
        prior_gradient = np.r_[
            bends + log_slopes.mean() / len(log_slopes),
            common / SPREAD_OF_COMMON_OFFSET**2,
            own / SPREAD_OF_OFFSETS**2,
        ]
        prior = prior_gradient @ point / 2  # as for any quadratic form
        return cross_entropy + prior, gradient + prior_gradient

    start = np.zeros(len(pieces) + 1 + categories)
    best = minimize(loss, start, jac=True, bounds=[(-10, 10)] * len(start)).x
    return calibration_at(best)._replace(floor=1 / (len(margins) + 4) / categories)


def confidence_of(
    predicted: np.ndarray, probabilities: np.ndarray, single_label: bool
) -> np.ndarray:
    """The probability that a row's prediction is right: with several labels, all of it."""
    others = 1 if single_label else 1 - probabilities
    return np.where(predicted, probabilities, others).prod(axis=1)


def _pieces(margins: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """How far each margin is from 0 within each piece."""
    low, high = (ends[:, None, None] for ends in (np.r_[-np.inf, knots], np.r_[knots, np.inf]))
    return margins.clip(low, high) - np.clip(0, low, high)


def _log_totals(logits: np.ndarray, single_label: bool) -> np.ndarray:
    if not single_label:
        return np.logaddexp(0, logits)
    most = logits.max(axis=1, keepdims=True)
    return most + np.log(np.exp(logits - most).sum(axis=1, keepdims=True))
