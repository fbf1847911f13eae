"""The one way to train, for the workflow, the command and Python users."""

from dataclasses import replace

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.learners.registry import find_learner
from termkernel.model.folds import deal_folds
from termkernel.model.kernel_weights import weight_by_title
from termkernel.model.model import Model
from termkernel.model.thresholds import adaptive_thresholds
from termkernel.model.training_set import make_training_set
from termkernel.model.tuning import tune
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources
from termkernel.views.sample import Sample
from termkernel.views.texts import FittedView
from termkernel.views.tokeniser import Tokeniser
from termkernel.views.unused import Unused


def fit_model(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None = None
) -> Model:
    """Tune and fit. `first_weights` is the first view's M, if it has been computed already."""
    tuned = tune(method, sample, lambda each, folds: cross_validate(each, sample, resources, folds))
    method = tuned.method
    learner = find_learner(method.learner)
    views, training = make_training_set(method, learner, sample, first_weights)
    fit = learner.train(training, resources, method.parameters)

    is_adaptive = method.threshold == "adaptive"
    model = Model(
        method=method.name,
        categories=sample.categories,
        single_label=sample.single_label,
        views=_used(views, fit.kernel_weights),
        predictor=fit.predictor,
        thresholds=np.full(len(sample.categories), 0.0 if is_adaptive else method.threshold),
        tokeniser=Tokeniser.of(**method.model_tokeniser),
        weight_by_title=weight_by_title(method, views, training.blocks, fit.kernel_weights),
        kernel_weights=fit.kernel_weights,
    )
    thresholds = model.thresholds
    if is_adaptive and not sample.single_label:  # where the best class wins, none is needed
        thresholds = adaptive_thresholds(sample.labels, model.decide(sample.unlabelled))
    model = replace(model, thresholds=thresholds + tuned.shifts)
    if not fit.out_of_fold:
        return model
    labelled = fit.out_of_fold.labelled
    return replace(
        model,
        calibration_model=fit.out_of_fold.calibration_model,
        out_of_fold=None if labelled is None else labelled - model.thresholds,
        calibration_margins=fit.out_of_fold.calibration - model.thresholds,
        left_out_fraction=fit.out_of_fold.left_out_fraction,
    )


def _used(views: list[FittedView], kernel_weights: np.ndarray | None) -> list[FittedView]:
    if kernel_weights is None:
        return views
    return [view if used else Unused() for view, used in zip(views, kernel_weights, strict=True)]


def cross_validate(method: Method, sample: Sample, resources: Resources, folds: int) -> np.ndarray:
    """Decide each row with a model that was fitted, and tuned, without that row's fold."""
    fold_of = deal_folds(method, sample, folds)
    if not fold_of.any():
        raise TermKernelError("The texts are too few, or too much alike, to hold any out.")
    decisions = np.empty(sample.labels.shape)
    for fold in np.unique(fold_of):
        model = fit_model(method, sample.take(fold_of != fold), resources)
        decisions[fold_of == fold] = model.decide(sample.texts.take(fold_of == fold))
    return decisions
