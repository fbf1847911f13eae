"""Out-of-fold margins of the calibration rows, as like those of new texts as they can be."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.config.method import Method
from termkernel.errors import TermKernelError
from termkernel.features.sample import Sample
from termkernel.features.unused import Unused
from termkernel.model.fitting import fit_model
from termkernel.model.folds import calibration_rows, copies_of, usual_folds
from termkernel.model.model import Scorer
from termkernel.progress import progress
from termkernel.svm.blocks import Resources

log = logging.getLogger(__name__)


class OutOfFoldScores(NamedTuple):
    rows: np.ndarray  # of the sample, each a different text
    margins: np.ndarray
    left_out_fraction: float = 0.0  # of the labelled rows, which a row's model lacked


def fit_with_out_of_fold(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None = None
) -> tuple[Scorer, OutOfFoldScores]:
    """Take the learner's own scores if it has any, and else cross-validate."""
    fold_of = usual_folds(method, sample)
    rows = calibration_rows(method, sample, fold_of)
    sample = replace(sample, calibration_rows=rows)
    model = fit_model(method, sample, resources, first_weights)
    if model.calibration_margins is not None:
        return model, OutOfFoldScores(rows, model.calibration_margins, model.left_out_fraction)
    if len(rows) >= FEWEST_TEXTS and fold_of.any():
        try:
            quiet = resources._replace(verbose=False)
            margins = _by_folds(method, sample, quiet, fold_of)
            return model, OutOfFoldScores(rows, margins, 1 / len(np.unique(fold_of)))
        except TermKernelError as error:  # the model is good, even if a part of its rows is not
            log.warning("No held-out scores: %s", error)
    return model, OutOfFoldScores(rows[:0], np.empty((0, len(sample.categories))))


def fit_with_scores_before_check(
    method: Method, sample: Sample, resources: Resources
) -> tuple[Scorer, OutOfFoldScores]:
    """Labels that were corrected where a model doubted them agree with models too often.

    Scoring on the old labels would not do, since a row's neighbours have taken those on. So the
    scores, and with them the probabilities, are those of a model that knows only the old labels.
    """
    earlier, scores = fit_with_out_of_fold(method, sample.before_check, resources)
    if sample.before_check is sample:
        return earlier, scores
    model = fit_model(method, sample, resources)
    pairs = zip(model.views, earlier.views, strict=True)
    return replace(
        model,
        views=[other if isinstance(view, Unused) else view for view, other in pairs],
        calibration_model=earlier.calibration_model or earlier.predictor,
    ), scores


def further_scores(
    method: Method, sample: Sample, resources: Resources, wanted: np.ndarray
) -> OutOfFoldScores | None:
    """Of the different texts among the `wanted` rows. It takes a fit for each fold."""
    _, distinct = np.unique(copies_of(method, sample), return_index=True)
    rows = np.intersect1d(distinct, wanted)
    if not len(rows) or not (fold_of := usual_folds(method, sample)).any():
        return None
    quiet = resources._replace(verbose=False)
    margins = _by_folds(method, replace(sample, calibration_rows=rows), quiet, fold_of)
    return OutOfFoldScores(rows, margins, 1 / len(np.unique(fold_of)))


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
