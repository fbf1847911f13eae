"""Choosing C, σ and thresholds by cross-validation inside the sample."""

import logging
from dataclasses import replace
from itertools import product

import numpy as np

from termkernel.decision import CERTAIN, assign
from termkernel.methods.fitting import Fitted, Sample, fit_method
from termkernel.methods.method import Method
from termkernel.methods.problem import Resources
from termkernel.methods.thresholds import best_threshold
from termkernel.sampling.strata import deal

log = logging.getLogger(__name__)

# A cut this far out lies next to the constant decision of a fold without positives.
LARGEST_SHIFT = CERTAIN / 4


def fit_tuned(
    method: Method, sample: Sample, resources: Resources, weights: np.ndarray | None = None
) -> Fitted:
    """Fit the method, after tuning what it asks to have tuned.

    A category takes part if it has at least as many positives and negatives as there are folds.
    The others keep their threshold; if none takes part, the method is fitted as it is defined.
    """
    if method.tune is None:
        return fit_method(method, sample, resources, weights)
    folds, labels = method.tune["folds"], sample.labels
    tunable = np.minimum(labels.sum(axis=0), (~labels).sum(axis=0)) >= folds
    if not tunable.any():
        log.debug("No category has %d positives and negatives: nothing is tuned.", folds)
        return fit_method(method, sample, resources, weights)

    fold_of = deal(labels, _duplicates(sample), [1 / folds] * folds, np.random.default_rng(0))
    if len(np.unique(fold_of)) < 2:
        return fit_method(method, sample, resources, weights)
    best_f = -1.0
    for candidate in _candidates(method, method.tune):
        decisions = cross_validate(candidate, sample, fold_of, resources)
        shifts = np.zeros(len(tunable))
        for category in np.flatnonzero(tunable) if method.tune["threshold"] else ():
            cut = best_threshold(decisions[:, category], labels[:, category])
            shifts[category] = cut if abs(cut) < LARGEST_SHIFT else 0
        predicted, true = (
            assign(decisions - shifts, sample.single_label)[:, tunable],
            labels[:, tunable],
        )
        f = np.mean(2 * (predicted & true).sum(axis=0) / (predicted.sum(axis=0) + true.sum(axis=0)))
        if f > best_f:
            best_f, best, best_shifts = f, candidate, shifts

    log.debug("Tuned on %d documents: %s, macro F %.3f.", len(labels), best.parameters, best_f)
    fitted = fit_method(best, sample, resources, weights)
    return replace(fitted, thresholds=fitted.thresholds + best_shifts)


def cross_validate(
    method: Method, sample: Sample, fold_of: np.ndarray, resources: Resources
) -> np.ndarray:
    """Decide each document with a vocabulary, idf, M and SVM that were fitted without its fold."""
    decisions = np.empty(sample.labels.shape)
    for fold in np.unique(fold_of):
        held_out, rest = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
        fitted = fit_method(method, sample.take(rest), resources)
        decisions[held_out] = fitted.decide(sample.documents.take(held_out), resources.threads)
    return decisions


def _candidates(method: Method, tune: dict[str, list[float]]) -> list[Method]:
    """The grid, with the method's own values first, so that they win a tie."""
    grid = {name: tune[name] for name in ("C", "sigma_factor") if tune[name]}
    choices = (
        sorted(values, key=lambda value: value != method.parameters[name])
        for name, values in grid.items()
    )
    return [
        replace(method, parameters={**method.parameters, **dict(zip(grid, values, strict=True))})
        for values in product(*choices)
    ]


def _duplicates(sample: Sample) -> np.ndarray:
    counts, numbers = sample.documents.counts, dict[bytes, int]()
    rows = np.split(np.column_stack([counts.indices, counts.data]), counts.indptr[1:-1])
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows])
