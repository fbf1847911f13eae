"""Held-out margins of labelled rows, as like those of new texts as they can be."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.errors import TermKernelError
from termkernel.model.estimator import copies_of, deal_folds, fit_model
from termkernel.model.model import Model
from termkernel.progress import progress
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources
from termkernel.views.sample import Sample

log = logging.getLogger(__name__)

MOST_ROWS = 3000
MOST_FOR_TEN_FOLDS = 1000  # with few labels, a model on four fifths of them is much worse


class Rehearsal(NamedTuple):
    rows: np.ndarray  # of the sample, each a different text
    margins: np.ndarray


def fit_and_rehearse(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None = None
) -> tuple[Model, Rehearsal]:
    """Of many rows, those of the first folds are taken, so that the other folds need no model."""
    fold_of = deal_folds(method, sample, 10 if len(sample.labels) <= MOST_FOR_TEN_FOLDS else 5)
    distinct = np.unique(copies_of(method, sample), return_index=True)[1]
    shuffled = np.random.default_rng(0).permutation(distinct)
    rows = shuffled[np.lexsort((fold_of[shuffled], ~sample.fair[shuffled]))[:MOST_ROWS]]
    sample = replace(sample, rehearsed=rows)
    model = fit_model(method, sample, resources, first_weights)
    margins = getattr(model.machine, "rehearsal", None)
    if margins is not None and sample.groups is None:  # it leaves out texts, not groups
        return model, Rehearsal(rows, margins - model.thresholds)
    if len(rows) >= FEWEST_TEXTS and fold_of.any():
        try:
            quiet = resources._replace(verbose=False)
            return model, Rehearsal(rows, _by_folds(method, sample, quiet, fold_of))
        except TermKernelError as error:  # the model is good, even if a part of its rows is not
            log.warning("No held-out scores: %s", error)
    return model, Rehearsal(rows[:0], np.empty((0, len(sample.categories))))


def _by_folds(
    method: Method, sample: Sample, resources: Resources, fold_of: np.ndarray
) -> np.ndarray:
    as_new, folds = list(map(sample.as_new, method.views)), fold_of[sample.rehearsed]
    margins = np.empty((len(folds), len(sample.categories)))
    for fold in progress(np.unique(folds), "Cross-validating"):
        model = fit_model(method, sample.take(fold_of != fold), resources)
        pairs = zip(model.views, as_new, strict=True)
        matrices = [view.transform(texts.take(folds == fold)) for view, texts in pairs]
        margins[folds == fold] = model.margins(matrices, resources.threads)
    return margins
