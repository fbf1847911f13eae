"""From least-squares decisions, which aim at 0 and 1, to margins that are fair to rare classes."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from termkernel.decision import assign
from termkernel.measures import Tally

# docs/auto.md says how these were chosen.
PULLS, POWERS = (0.25, 0.0, 0.5, 0.75), (0.5, 0.25, 0.0)  # the usual ones come first
COST_OF_STRAYING = 0.04  # in held-out macro F
CUTS = np.arange(0.05, 0.65, 0.01)
RISE = 0.7


class Margins(NamedTuple):
    scales: np.ndarray  # per category
    offsets: np.ndarray
    with_one_less: "Margins | None" = None  # what each would be with one example less

    def __call__(self, decisions: np.ndarray) -> np.ndarray:
        return decisions * self.scales + self.offsets

    def left_out(self, decisions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """A row that is left out makes its class rarer, which would then have got more help."""
        return np.where(labels, (self.with_one_less or self)(decisions), self(decisions))


def balanced(
    held_out: np.ndarray, labels: np.ndarray, unlabelled: np.ndarray, examples: np.ndarray
) -> Margins:
    """For classes that compete: even out their spread, and take away a part of their mean.

    A class's mean and variance grow with the number of its `examples`.
    """
    both, trained = np.vstack([held_out, unlabelled]), labels.any(axis=0)
    means, deviations = both.mean(axis=0), both.std(axis=0)

    def margins(pull: float, power: float, kept: np.ndarray | float = 1) -> Margins:
        spreads, usual = deviations * np.sqrt(kept) + 0.005, (deviations + 0.005)[trained].mean()
        scales = 2 * ((usual / spreads) ** power).clip(0.5, 3)
        return Margins(scales, pull * (2 * means.mean() - scales * (means * kept)) - 1)

    def merit(choice: tuple[float, float]) -> float:
        called = assign(margins(*choice)(held_out), single_label=True)
        strayed = np.abs(np.subtract(choice, (PULLS[0], POWERS[0]))).sum()
        return _f(called, labels)[trained].mean() - COST_OF_STRAYING * strayed

    best = max(product(PULLS, POWERS), key=merit)
    kept = np.where(examples > 1, 1 - 1 / examples.clip(1), 1)  # a lone example leaves no class
    return margins(*best)._replace(with_one_less=margins(*best, kept))


def at_best_cuts(
    held_out: np.ndarray, labels: np.ndarray, unlabelled: np.ndarray, unlabelled_share: float
) -> Margins:
    """For categories that stand alone: cut each where its F is best.

    Two estimates of that cut are averaged: where the held-out F peaks, and half of that peak, which
    is best for true probabilities. With few positives, each leans on the other categories. The
    cuts rise if the unlabelled texts get no category more often than the held-out ones do.
    """
    positives, trained = labels.sum(axis=0), labels.any(axis=0)
    curves = gaussian_filter1d([_f(held_out > cut, labels) for cut in CUTS], 3, 0, mode="nearest")
    peaks, usual_cut = curves.max(axis=0), CUTS[curves.mean(axis=1).argmax()]
    at_peak = (positives * CUTS[curves.argmax(axis=0)] + 10 * usual_cut) / (positives + 10)
    half_peak = (positives * peaks + 5 * peaks[trained].mean()) / (positives + 5) / 2
    cuts = (at_peak + half_peak) / 2
    if len(unlabelled):
        inside, outside = ((part > cuts).any(axis=1).mean() for part in (held_out, unlabelled))
        cuts += RISE * max(inside - outside, 0) * unlabelled_share * positives / (positives + 20)
    return Margins(np.full(len(cuts), 2.0), -2 * cuts)


def _f(called: np.ndarray, labels: np.ndarray) -> np.ndarray:
    counts = [marks.sum(axis=0) for marks in (called & labels, called, labels)]
    return Tally(*counts, *counts[:2]).per_category()["f1"]
