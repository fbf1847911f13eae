"""Out-of-fold margins of the calibration rows, as like those of new texts as they can be."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.errors import TermKernelError
from termkernel.model.fitting import fit_model
from termkernel.model.folds import copies_of, deal_folds
from termkernel.model.model import Model
from termkernel.progress import progress
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources
from termkernel.views.sample import Sample

log = logging.getLogger(__name__)

MOST_CALIBRATION_ROWS = 3000
MOST_FOR_TEN_FOLDS = 1000  # with few labels, a model on four fifths of them is much worse


class OutOfFoldScores(NamedTuple):
    rows: np.ndarray  # of the sample, each a different text
    margins: np.ndarray
    left_out_fraction: float = 0.0  # of the labelled rows, which a row's model lacked


def fit_with_out_of_fold(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None = None
) -> tuple[Model, OutOfFoldScores]:
    """Take the learner's own scores if they will do, and else cross-validate."""
    fold_of = deal_folds(method, sample, 10 if len(sample.labels) <= MOST_FOR_TEN_FOLDS else 5)
    rows = _calibration_rows(method, sample, fold_of)
    sample = replace(sample, calibration_rows=rows)
    model = fit_model(method, sample, resources, first_weights)
    # A learner leaves out texts, not groups.
    if model.calibration_margins is not None and sample.groups is None:
        return model, OutOfFoldScores(rows, model.calibration_margins, model.left_out_fraction)
    if len(rows) >= FEWEST_TEXTS and fold_of.any():
        try:
            quiet = resources._replace(verbose=False)
            margins = _by_folds(method, sample, quiet, fold_of)
            return model, OutOfFoldScores(rows, margins, 1 / len(np.unique(fold_of)))
        except TermKernelError as error:  # the model is good, even if a part of its rows is not
            log.warning("No held-out scores: %s", error)
    return model, OutOfFoldScores(rows[:0], np.empty((0, len(sample.categories))))


def _calibration_rows(method: Method, sample: Sample, fold_of: np.ndarray) -> np.ndarray:
    """Of many rows, random ones come first, and then those of the first folds.

    The other folds then need no model.
    """
    _, distinct = np.unique(copies_of(method, sample), return_index=True)
    shuffled = np.random.default_rng(0).permutation(distinct)
    order = np.lexsort((fold_of[shuffled], ~sample.is_random[shuffled]))
    return shuffled[order[:MOST_CALIBRATION_ROWS]]


def _by_folds(
    method: Method, sample: Sample, resources: Resources, fold_of: np.ndarray
) -> np.ndarray:
    texts_by_view = list(map(sample.calibration_texts, method.views))
    folds = fold_of[sample.calibration_rows]
    margins = np.empty((len(folds), len(sample.categories)))
    for fold in progress(np.unique(folds), "Cross-validating"):
        model = fit_model(method, sample.take(fold_of != fold), resources)
        pairs = zip(model.views, texts_by_view, strict=True)
        matrices = [view.transform(texts.take(folds == fold)) for view, texts in pairs]
        margins[folds == fold] = model.margins_to_calibrate(matrices, resources.threads)
    return margins
