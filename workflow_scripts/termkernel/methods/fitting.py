"""Training a method on one sample."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from termkernel.methods.features import Documents, Features
from termkernel.methods.method import Method
from termkernel.methods.problem import Problem, Resources
from termkernel.methods.thresholds import adaptive_thresholds
from termkernel.methods.weights import sample_weights
from termkernel.representation.lsi import Projection


class Machine(Protocol):
    def decide(self, matrix: sparse.csr_array, threads: int = 1) -> np.ndarray: ...


@dataclass(frozen=True)
class Sample:
    """All that a method may learn from. No test label has a place here."""

    documents: Documents
    labels: np.ndarray
    categories: list[str]
    single_label: bool
    unlabelled: Documents
    pooled: Mapping[int, Projection]  # decompositions of the training split, by their dimensions

    def take(self, rows: np.ndarray) -> "Sample":
        return replace(self, documents=self.documents.take(rows), labels=self.labels[rows])


@dataclass(frozen=True)
class Fitted:
    features: Features
    machine: Machine
    thresholds: np.ndarray

    def decide(self, documents: Documents, threads: int = 1) -> np.ndarray:
        return self.machine.decide(self.features.transform(documents), threads) - self.thresholds


def load_learner(method: Method) -> Callable[[Problem], Machine]:
    return importlib.import_module(method.learner_module).fit


def fit_method(
    method: Method, sample: Sample, resources: Resources, weights: np.ndarray | None = None
) -> Fitted:
    """`weights` is the sample's M, if it has been computed already."""
    features = Features.fit(method, sample.documents, sample.pooled)
    blocks = features.blocks(sample.documents)
    if not method.view.has_terms:
        weights = np.ones((1, blocks[0].shape[1]))
    elif weights is None:
        weights = sample_weights(sample.documents.counts, sample.labels, method.weighting)[1]
    unlabelled = features.transform(sample.unlabelled)
    extra_kernels: list[Any] = [
        (block.shape[1], view.share, view.sigma_factor)
        for block, view in zip(blocks[1:], method.extra_kernels, strict=True)
    ]
    problem = Problem(
        matrix=sparse.hstack(blocks, format="csr"),
        labels=sample.labels,
        categories=sample.categories,
        single_label=sample.single_label,
        weights=weights,
        normalize=method.normalize,
        extra_kernels=extra_kernels,
        unlabelled=unlabelled,
        parameters=method.parameters,
        resources=resources,
    )
    machine = load_learner(method)(problem)

    thresholds = np.zeros(sample.labels.shape[1])
    if method.threshold != "adaptive":
        thresholds += float(method.threshold)
    elif not sample.single_label:  # where the best class wins, there is no threshold to adapt
        thresholds = adaptive_thresholds(
            sample.labels, machine.decide(unlabelled, resources.threads)
        )
    return Fitted(features, machine, thresholds)
