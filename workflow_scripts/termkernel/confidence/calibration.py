"""From margins to probabilities. docs/confidence.md gives the formulas."""

from typing import NamedTuple

import numpy as np

from termkernel.decision import CERTAIN

KNOTS = (0.25, 0.5, 0.75)  # as quantiles of the margins that decide
USUAL_SLOPE = 3.0
SPREAD_OF_SLOPES = 0.5  # of their logarithms, around their mean
SPREAD_OF_OFFSETS = 0.5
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
    """Minimise the cross-entropy of held-out margins, under priors that steady a few labels."""
    from scipy.optimize import minimize

    # The constant of a category that a fold could not learn would outweigh all else.
    real = np.abs(margins) < CERTAIN / 2
    margins = margins.clip(margins.min(where=real, initial=-1), margins.max(where=real, initial=1))
    deciding = np.sort(margins)[:, -2:]
    knots = np.quantile(deciding, KNOTS) if len(margins) else np.zeros(len(KNOTS))
    pieces = _pieces(margins, knots)

    def unpacked(point: np.ndarray) -> Calibration:
        logs, shared, own = np.split(point, [len(pieces), len(pieces) + 1])
        return Calibration(knots, USUAL_SLOPE * np.exp(logs), (shared + own) * (not single_label))

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        _, slopes, offsets, _ = unpacked(point)
        logits = np.tensordot(slopes, pieces, 1) + offsets
        totals = _log_totals(logits, single_label)
        errors = np.exp(logits - totals) - truth
        by_offset = errors.sum(axis=0) * (not single_label)
        gradient = np.r_[slopes * np.tensordot(pieces, errors, 2), by_offset.sum(), by_offset]
        logs, shared, own = np.split(point, [len(pieces), len(pieces) + 1])
        bends = (logs - logs.mean()) / SPREAD_OF_SLOPES**2
        prior = np.r_[bends + logs.mean() / len(logs), shared / 9, own / SPREAD_OF_OFFSETS**2]
        return totals.sum() - (logits * truth).sum() + prior @ point / 2, gradient + prior

    start = np.zeros(len(pieces) + 1 + margins.shape[1])
    found = minimize(loss, start, jac=True, bounds=[(-10, 10)] * len(start)).x
    return unpacked(found)._replace(floor=1 / (len(margins) + 4) / margins.shape[1])


def chance_of(chosen: np.ndarray, probabilities: np.ndarray, single_label: bool) -> np.ndarray:
    """The probability that a row's prediction is right: with several labels, all of it."""
    others = 1 if single_label else 1 - probabilities
    return np.where(chosen, probabilities, others).prod(axis=1)


def _pieces(margins: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """How far each margin is from 0 within each piece."""
    low, high = (ends[:, None, None] for ends in (np.r_[-np.inf, knots], np.r_[knots, np.inf]))
    return margins.clip(low, high) - np.clip(0, low, high)


def _log_totals(logits: np.ndarray, single_label: bool) -> np.ndarray:
    if not single_label:
        return np.logaddexp(0, logits)
    most = logits.max(axis=1, keepdims=True)
    return most + np.log(np.exp(logits - most).sum(axis=1, keepdims=True))
