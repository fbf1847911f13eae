"""A definition's `tune`: a grid search by cross-validation on the sample."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from termkernel.config.method import Method, Tuning
from termkernel.decision import CERTAIN
from termkernel.features.sample import Sample
from termkernel.measures import tally
from termkernel.model.folds import deal_folds
from termkernel.model.thresholds import best_threshold
from termkernel.parameters import Cost

log = logging.getLogger(__name__)

# A threshold this far out lies next to the constant decision of a fold without positives.
LARGEST_SHIFT = CERTAIN / 4


@dataclass(frozen=True)
class Tuned:
    method: Method
    shifts: np.ndarray  # of each category's threshold
    macro_f: float = 0.0


def tune(
    method: Method, sample: Sample, cross_validate: Callable[[Method, int], np.ndarray]
) -> Tuned:
    """Return the candidate with the best out-of-fold macro F.

    A category takes part if it has at least as many positives and negatives as there are folds.
    """
    labels = sample.labels
    untuned = Tuned(method, np.zeros(len(sample.categories)))
    if not (grid := method.tune):
        return untuned
    folds = grid.folds
    is_tunable = np.minimum(labels.sum(axis=0), (~labels).sum(axis=0)) >= folds
    if not (is_tunable.any() and deal_folds(method, sample, folds).any()):
        log.debug("No category has %d positives and negatives: nothing is tuned.", folds)
        return untuned

    def attempt(candidate: Method) -> Tuned:
        decisions = cross_validate(candidate, folds)
        shifts = np.zeros(len(is_tunable))
        for category in np.flatnonzero(is_tunable) if grid.threshold else ():
            threshold = best_threshold(decisions[:, category], labels[:, category])
            shifts[category] = threshold if abs(threshold) < LARGEST_SHIFT else 0
        scores = tally(decisions - shifts, labels, sample.single_label).per_category()
        return Tuned(candidate, shifts, scores["f1"][is_tunable].mean())

    candidates = _candidates(method, grid)
    best = max(map(attempt, candidates), key=lambda tuned: tuned.macro_f)
    sigma_factor = best.method.views[0].sigma_factor
    log.debug(
        "Tuned: %s, σ × %g, macro F %.3f.", best.method.parameters, sigma_factor, best.macro_f
    )
    return best


def _candidates(method: Method, grid: Tuning) -> Iterator[Method]:
    """The grid, with the method's own values first, so that they win a tie."""
    (first, *others), own = method.views, method.parameters
    each_cost: list[object] = []
    if isinstance(own, Cost):
        each_cost = [replace(own, C=cost) for cost in sorted(grid.C, key=lambda C: C != own.C)]
    factors = sorted(grid.sigma_factor, key=lambda factor: factor != first.sigma_factor)
    for parameters, factor in product(each_cost or [own], factors or [first.sigma_factor]):
        views = (replace(first, sigma_factor=factor), *others)
        yield replace(method, views=views, parameters=parameters, tune=None)
