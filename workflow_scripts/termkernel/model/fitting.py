"""Fitting a method to a sample: from its texts to matrices, and from those to a predictor."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf

import numpy as np

from termkernel.config.method import Method, View, column_title
from termkernel.data.duplicates import copy_numbers
from termkernel.decision import assign
from termkernel.errors import TermKernelError
from termkernel.features.columns import Columns
from termkernel.features.counts import copies_by_terms, stacked
from termkernel.features.large_samples import transform_in_batches
from termkernel.features.sample import MachineRows, Sample
from termkernel.features.texts import FittedView, trust_in
from termkernel.features.tokeniser import Tokeniser
from termkernel.features.unused import Unused
from termkernel.io.notes import listed
from termkernel.learners.protocol import RefitTermWeights, RowSets, TrainingSet
from termkernel.learners.registry import find_learner
from termkernel.model.folds import calibration_rows, several_folds, usual_folds
from termkernel.model.machine_labels import Stacking
from termkernel.model.model import Scorer, Taught
from termkernel.model.thresholds import adaptive_thresholds
from termkernel.model.tuning import tune
from termkernel.options import option
from termkernel.svm.blend import without_vetoes
from termkernel.svm.blocks import Block, Matrix, Resources, sees_something
from termkernel.weighting.diagonal import fit_diagonal
from termkernel.weighting.relevance import relevance


def fit_model(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None = None
) -> Scorer:
    """Tune and fit. `first_weights` is the first view's M, if it has been computed already."""
    tuned = tune(method, sample, lambda each, folds: cross_validate(each, sample, resources, folds))
    method = tuned.method
    learner = find_learner(method.learner)
    machine = _taught(sample, resources) if sample.teacher else sample.machine
    machine_weight = 0.0
    if machine:
        views, stacking = _stacking(method, sample, machine, resources)
        training = stacking.training
        fit, ((_, machine_weight), _) = stacking.fit()
    else:
        calibrated = learner.gives_out_of_fold
        views, training = make_training_set(method, sample, calibrated, first_weights)
        fit = learner.train(training, resources, method.parameters)

    is_adaptive = method.threshold == "adaptive"
    model = Scorer(
        method=method.name,
        categories=sample.categories,
        single_label=sample.single_label,
        views=_used(views, fit.kernel_weights),
        predictor=fit.predictor,
        thresholds=np.full(len(sample.categories), 0.0 if is_adaptive else method.threshold),
        tokeniser=Tokeniser.by(method.model_tokeniser),
        weight_by_title=weight_by_title(method, views, training.blocks, fit.kernel_weights),
        kernel_weights=fit.kernel_weights,
        machine_weight=float(machine_weight),
    )
    thresholds = model.thresholds
    if is_adaptive and not sample.single_label:  # where the best class wins, none is needed
        thresholds = adaptive_thresholds(training.labels, model.decide(sample.unlabelled))
    model = replace(model, thresholds=thresholds + tuned.shifts)
    if not fit.out_of_fold:
        return model
    labelled = taught = None
    if fit.out_of_fold.labelled is not None:
        margins = fit.out_of_fold.labelled - model.thresholds
        labelled, of_machine = np.split(margins, [len(sample.labels)])
        taught = Taught.of(machine.texts, of_machine) if machine else None
    return replace(
        model,
        calibration_model=fit.out_of_fold.calibration_model,
        taught=taught,
        out_of_fold=labelled,
        calibration_margins=fit.out_of_fold.calibration - model.thresholds,
        left_out_fraction=fit.out_of_fold.left_out_fraction,
    )


def _taught(sample: Sample, resources: Resources) -> MachineRows:
    """The rows that the sample's teacher labels, once it has learned from the sample."""
    assert sample.teacher
    teacher = fit_model(sample.teacher.method, sample.for_teacher, resources)
    rows = sample.teacher.rows
    margins = teacher.decide(rows.texts)
    soft_labels = (1 + without_vetoes(margins)) / 2
    return rows._replace(labels=assign(margins, sample.single_label), soft_labels=soft_labels)


def _stacking(
    method: Method, sample: Sample, machine: MachineRows, resources: Resources
) -> tuple[list[FittedView], Stacking]:
    whole = sample.followed_by(machine)
    if len(sample.labels) and not len(sample.calibration_rows):
        rows = calibration_rows(method, sample, usual_folds(method, sample))
        whole = replace(whole, calibration_rows=rows)
    views, training = make_training_set(method, whole, calibrated=True)
    read = (whole.with_unlabelled if method.semi_supervised else sample.texts).rows

    def retaught(rows: np.ndarray) -> TrainingSet:
        part = replace(sample.take(rows), teacher=sample.teacher)
        anew = sample.followed_by(_taught(part, resources._replace(verbose=False)))
        return replace(training, labels=anew.labels, soft_labels=anew.soft_labels)

    return views, Stacking(
        learner=find_learner(method.learner),
        parameters=method.parameters,
        training=training,
        resources=resources,
        peoples=len(sample.labels),
        is_random=sample.is_random,
        unlabelled=np.flatnonzero(np.isin(read, sample.unlabelled.rows) & method.semi_supervised),
        deal_folds=partial(several_folds, method, whole),
        retaught=retaught if sample.teacher else None,
    )


def _used(views: list[FittedView], kernel_weights: np.ndarray | None) -> list[FittedView]:
    if kernel_weights is None:
        return views
    return [view if used else Unused() for view, used in zip(views, kernel_weights, strict=True)]


def cross_validate(method: Method, sample: Sample, resources: Resources, folds: int) -> np.ndarray:
    """Decide each row with a model that was fitted, and tuned, without that row's fold."""
    fold_of = several_folds(method, sample, folds)
    decisions = np.empty(sample.labels.shape)
    for fold in np.unique(fold_of):
        model = fit_model(method, sample.take(fold_of != fold), resources)
        decisions[fold_of == fold] = model.decide(sample.texts.take(fold_of == fold))
    return decisions


def make_training_set(
    method: Method, sample: Sample, calibrated: bool, first_weights: np.ndarray | None = None
) -> tuple[list[FittedView], TrainingSet]:
    """Fit the views too. If `calibrated`, it has the sample's calibration rows."""
    labels = sample.labels
    texts = sample.with_unlabelled if method.semi_supervised else sample.texts
    repeated = sample.calibration_rows if calibrated else np.arange(0)
    class_texts = sample.class_texts(method)
    names = sample.texts.beside(class_texts.texts) if class_texts.texts else None
    if not (len(labels) or names):
        raise TermKernelError(
            f"With no labels, {method.name} needs to know what the classes are about, and most of "
            f"their names are codes, such as {listed(sample.categories[:2])}. Describe them with "
            f"{option('classes')}."
        )
    unlabelled = len(texts.rows) - len(labels)
    rows = RowSets.of(len(labels), unlabelled, len(repeated), len(class_texts.texts))
    most_exact = find_learner(method.learner).most_exact(method.parameters)
    # A student is wanted for its speed, and on soft labels the model for many is as accurate.
    is_large = len(labels) > most_exact or (sample.soft_labels is not None and most_exact < inf)
    if is_large:
        method = replace(method, views=tuple(view.for_many_labels() for view in method.views))
        first_weights = None  # that M may be of another vocabulary
    left_out = method.views_for_few_labels if is_large else []
    views = [
        Unused() if view in left_out else sample.fitted(view, is_large) for view in method.views
    ]
    views = [x.for_later_rows(sample.texts, labels) if isinstance(x, Columns) else x for x in views]
    in_batches = transform_in_batches(views, texts) if is_large else []

    trust = np.array(list(map(trust_in, views)))
    blocks: list[Block] = []
    refits: list[RefitTermWeights | None] = []
    # One by one, so that an M that would not fit is refused early.
    for view, fitted in zip(method.views, views, strict=True):
        of_texts = in_batches.pop(0) if is_large else [fitted.transform(texts)]
        as_new = sample.texts.take(repeated) if len(repeated) else None
        if as_new and view not in left_out:  # a view that is left out need count no terms
            as_new = sample.calibration_texts(view, is_large)
        others = [fitted.transform(part) for part in (as_new, names) if part]
        matrix = stacked([*of_texts, *(each.astype(of_texts[0].dtype) for each in others)])
        is_weighted = view.supervised and view not in left_out
        refit = partial(fit_diagonal, weighting=view.weighting) if is_weighted else None
        if not blocks and first_weights is not None:
            term_weights = first_weights
        elif isinstance(fitted, Columns):
            term_weights, trust[len(blocks)] = _by_relevance(fitted, matrix[rows.labelled], labels)
        elif refit:
            term_weights = refit(matrix[rows.labelled], labels)
        else:
            term_weights = np.ones((1, matrix.shape[1]))
        blocks.append(_block(view, matrix, term_weights))
        refits.append(refit)
    if not any(sees_something(block.matrix).any() for block in blocks):
        cause = "hold no terms: check the texts and the tokeniser settings."
        if method.hashes_terms:
            cause += f" {method.name} keeps a number only if two different texts have it."
        raise TermKernelError(f"The training documents {cause}")
    return views, TrainingSet(
        blocks=blocks,
        rows=rows,
        labels=labels,
        copies=_copies(method, sample),
        groups=sample.group_numbers,
        categories=sample.categories,
        single_label=sample.single_label,
        calibration_sources=repeated,
        named_classes=np.array(class_texts.columns, int),
        has_class_list=sample.descriptions is not None,
        is_large=is_large,
        pool_size=len(sample.pool.rows),
        trust=trust,
        seed=sample.seed,
        refit_term_weights=refits,
        soft_labels=sample.soft_labels,
    )


def _copies(method: Method, sample: Sample) -> np.ndarray | None:
    if method.reads_fields:
        return copy_numbers(sample.texts.contents())
    if method.hashes_terms and (tokenisers := method.views[0].tokenisers):
        # Its matrix lacks the rarest terms, which may be all that tells two codes apart.
        return copies_by_terms(sample.texts, Tokeniser.by(tokenisers[0]))
    return None


def _by_relevance(view: Columns, matrix: Matrix, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """The view's M, and how far to trust it as a whole."""
    scores = relevance(matrix, view.widths, labels)
    return np.repeat(np.sqrt(scores), view.widths)[None], scores.max()


def _block(view: View, matrix: Matrix, term_weights: np.ndarray) -> Block:
    return Block(
        matrix,
        term_weights,
        view.normalize,
        view.kernel_weight,
        view.sigma_factor,
        view.sigma,
        view.kernel,
    )


def weight_by_title(
    method: Method,
    views: Sequence[FittedView],
    blocks: Sequence[Block],
    kernel_weights: np.ndarray | None,
) -> dict[str, float]:
    """Views with one title, such as the several LSI views, are one to the user.

    The weight of several columns together is divided among them, as their M divides it.
    """
    if kernel_weights is None:
        return {}
    by_title: dict[str, float] = defaultdict(float)
    for title, view, block, weight in zip(
        method.titles, views, blocks, kernel_weights, strict=True
    ):
        if not isinstance(view, Columns):
            by_title[title] += float(weight)
            continue
        squares = block.term_weights[0, np.cumsum(view.widths) - 1] ** 2
        for aspect, square in zip(view.aspects, squares, strict=True):
            by_title[column_title(aspect.field)] += float(weight * square / squares.sum())
    return dict(by_title)
