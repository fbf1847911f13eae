"""Fitting a method as it is defined: its views, their weights, the learner and the thresholds."""

import importlib
from dataclasses import replace

import numpy as np

from termkernel.model.model import Model
from termkernel.model.thresholds import adaptive_thresholds
from termkernel.settings.method import Method
from termkernel.svm.blocks import Block, Resources
from termkernel.views.sample import Sample
from termkernel.views.tokeniser import Tokeniser
from termkernel.weighting.diagonal import fit_diagonal


def fit_as_defined(
    method: Method, sample: Sample, resources: Resources, first_weights: np.ndarray | None = None
) -> Model:
    """`first_weights` is the first view's M, if it has been computed already."""
    texts, labels = sample.texts, sample.labels
    if method.transductive:
        texts = replace(texts, rows=np.concatenate([texts.rows, sample.unlabelled.rows]))
    views, blocks = list(map(sample.fitted, method.views)), list[Block]()
    for view, fitted in zip(method.views, views, strict=True):
        matrix, weights = fitted.transform(texts), None if blocks else first_weights
        if not view.has_terms:
            weights = np.ones((1, matrix.shape[1]))
        elif weights is None:
            weights = fit_diagonal(matrix[: len(labels)], labels, **view.weighting)
        kernel = view.normalize, view.share, view.sigma_factor, view.sigma
        blocks.append(Block(matrix, weights, *kernel))
    learner = importlib.import_module(method.learner_module)
    machine = learner.fit(blocks, sample, resources, **method.parameters)

    adaptive, tokeniser = method.threshold == "adaptive", Tokeniser.of(**method.tokeniser)
    thresholds = np.full(labels.shape[1], 0.0 if adaptive else method.threshold)
    model = Model(
        method.name, sample.categories, sample.single_label, views, machine, thresholds, tokeniser
    )
    if not adaptive or sample.single_label:  # where the best class wins, there is nothing to adapt
        return model
    return replace(model, thresholds=adaptive_thresholds(labels, model.decide(sample.unlabelled)))
