"""The one way to train, for the workflow, `fit` and Python users; and held-out decisions."""

import importlib
import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.corpus.strata import deal, linked
from termkernel.decision import CERTAIN
from termkernel.errors import TermKernelError
from termkernel.measures import tally
from termkernel.memory import require_memory
from termkernel.model.model import Model
from termkernel.model.thresholds import adaptive_thresholds, best_threshold
from termkernel.settings.method import Method
from termkernel.svm.blocks import Block, Matrix, Resources, number_rows
from termkernel.views.counts import counts_of
from termkernel.views.sample import Sample
from termkernel.views.tokeniser import Tokeniser
from termkernel.weighting.diagonal import fit_diagonal

log = logging.getLogger(__name__)

# A cut this far out lies next to the constant decision of a fold without positives.
LARGEST_SHIFT = CERTAIN / 4
BYTES_PER_CLASS_AND_ROW = 80  # at the peak of learning the shares


def fit_model(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None = None
) -> Model:
    """Tune and fit. `first_weights` is the first view's M, if it has been computed already."""
    shifts = np.zeros(len(sample.categories))
    if method.tune:
        method, shifts = _tuned(method, sample, resources, **method.tune)
    model = _fit_as_defined(method, sample, resources, first_weights)
    return replace(model, thresholds=model.thresholds + shifts)


def held_out_decisions(
    method: Method, sample: Sample, resources: Resources, folds: int
) -> np.ndarray:
    """Decide each row with a model that was fitted, and tuned, without that row's fold."""
    if not (fold_of := deal_folds(method, sample, folds)).any():
        raise TermKernelError("The texts are too few, or too much alike, to hold any out.")
    decisions = np.empty(sample.labels.shape)
    for fold in np.unique(fold_of):
        model = fit_model(method, sample.take(fold_of != fold), resources)
        decisions[fold_of == fold] = model.decide(sample.texts.take(fold_of == fold))
    return decisions


def copies_of(method: Method, sample: Sample) -> np.ndarray:
    """One number for the texts with the same terms: each gives the others' label away."""
    return number_rows(counts_of(sample.texts, Tokeniser.of(**method.tokeniser)).matrix)


def deal_folds(method: Method, sample: Sample, folds: int) -> np.ndarray:
    groups = linked(copies_of(method, sample), sample.groups)
    return deal(sample.labels, groups, [1 / folds] * folds, np.random.default_rng(0))


def _fit_as_defined(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None
) -> Model:
    labels, texts = sample.labels, sample.with_unlabelled if method.transductive else sample.texts
    names = sample.names if method.parameters.get("class_names") else None
    if method.learns_shares:
        rows, advice = len(texts.rows) + len(sample.rehearsed), "or train on a sample"
        require_memory(labels.shape[1], rows, "documents", advice, BYTES_PER_CLASS_AND_ROW)
    views, blocks = [], list[Block]()
    for view in method.views:  # one by one, so that an M that would not fit is refused early
        views.append(fitted := sample.fitted(view))
        rehearsed = sample.as_new(view) if method.learns_shares and len(sample.rehearsed) else None
        matrix, *more = map(fitted.transform, filter(None, (texts, rehearsed, names)))
        if more:
            matrix = (
                sparse.vstack([matrix, *more], "csr")
                if view.has_terms
                else np.vstack([matrix, *more])
            )
        weigh = partial(_weights, matrix, labels, view.weighting) if view.supervised else None
        weights = None if blocks else first_weights
        if weights is None:
            weights = weigh(np.arange(len(labels))) if weigh else np.ones((1, matrix.shape[1]))
        kernel = view.normalize, view.share, view.sigma_factor, view.sigma
        blocks.append(Block(matrix, weights, *kernel, getattr(fitted, "trust", 1), weigh))
    if not any(block.matrix.astype(bool).sum() for block in blocks):
        raise TermKernelError(
            "The training documents hold no terms: check the texts and the tokeniser settings."
        )
    learner = importlib.import_module(method.learner_module)
    machine = learner.fit(blocks, sample, resources, **method.parameters)

    adaptive, tokeniser = method.threshold == "adaptive", Tokeniser.of(**method.tokeniser)
    thresholds = np.full(labels.shape[1], 0.0 if adaptive else method.threshold)
    model = Model(
        method.name, sample.categories, sample.single_label, views, machine, thresholds, tokeniser
    )
    if method.learns_shares:
        model = replace(model, mix=_in_plain_words(method, machine.blocks))
    if not adaptive or sample.single_label:  # where the best class wins, there is nothing to adapt
        return model
    return replace(model, thresholds=adaptive_thresholds(labels, model.decide(sample.unlabelled)))


def _weights(matrix: Matrix, labels: np.ndarray, weighting: Any, rows: np.ndarray) -> np.ndarray:
    return fit_diagonal(matrix[rows], labels[rows], **weighting)


def _in_plain_words(method: Method, blocks: list[Block]) -> dict[str, float]:
    mix = dict.fromkeys((view.title for view in method.views), 0.0)
    for view, block in zip(method.views, blocks, strict=True):
        mix[view.title] += block.share
    return mix


def _tuned(
    method: Method, sample: Sample, resources: Resources, folds: int, threshold: bool, **grid: Any
) -> tuple[Method, np.ndarray]:
    """Return the candidate with the best held-out macro F, and the shifts of its thresholds.

    A category takes part if it has at least as many positives and negatives as there are folds.
    """
    labels = sample.labels
    tunable = np.minimum(labels.sum(axis=0), (~labels).sum(axis=0)) >= folds
    if not (tunable.any() and deal_folds(method, sample, folds).any()):
        log.debug("No category has %d positives and negatives: nothing is tuned.", folds)
        return method, np.zeros(len(tunable))

    def attempt(candidate: Method) -> tuple[float, Method, np.ndarray]:
        decisions = held_out_decisions(candidate, sample, resources, folds)
        shifts = np.zeros(len(tunable))
        for category in np.flatnonzero(tunable) if threshold else ():
            cut = best_threshold(decisions[:, category], labels[:, category])
            shifts[category] = cut if abs(cut) < LARGEST_SHIFT else 0
        scores = tally(decisions - shifts, labels, sample.single_label).per_category()
        return scores["f1"][tunable].mean(), candidate, shifts

    f, best, shifts = max(map(attempt, _candidates(method, **grid)), key=lambda tried: tried[0])
    log.debug("Tuned: %s, σ × %g, macro F %.3f.", best.parameters, best.views[0].sigma_factor, f)
    return best, shifts


def _candidates(method: Method, C: list[float], sigma_factor: list[float]) -> Iterator[Method]:
    """The grid, with the method's own values first, so that they win a tie."""
    (first, *others), own = method.views, method.parameters
    costs = [own | {"C": cost} for cost in sorted(C, key=lambda cost: cost != own["C"])]
    factors = sorted(sigma_factor, key=lambda factor: factor != first.sigma_factor)
    for parameters, factor in product(costs or [own], factors or [first.sigma_factor]):
        views = (replace(first, sigma_factor=factor), *others)
        yield replace(method, views=views, parameters=parameters, tune=None)
