"""The user's scikit-learn estimator. `predict` gives the labels, and its scores rank the texts."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn.base import clone
from sklearn.utils import get_tags

from termkernel.decision import CERTAIN, constant_decisions
from termkernel.errors import TermKernelError
from termkernel.plugins import load_plugin
from termkernel.svm.blocks import Block, Machine, Matrix, Resources
from termkernel.views.sample import Sample

LEAD = 1e-4  # enough to survive single precision


@contextmanager
def _seeded() -> Iterator[None]:
    """Splitters, the candidates of a grid and users' own steps draw from the global generators."""
    numpys, pythons = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(0)  # noqa: NPY002
    random.seed(0)
    try:
        yield
    finally:
        np.random.set_state(numpys)  # noqa: NPY002
        random.setstate(pythons)


@dataclass
class OwnMachine:
    fitted: list[tuple[Any, np.ndarray]]  # each estimator with the categories that it decides
    constants: np.ndarray
    names: np.ndarray | None  # of the categories, if they compete

    @_seeded()
    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        texts = matrices[0][:, 0].tolist()
        decisions = np.tile(self.constants, (len(texts), 1))
        for estimator, columns in self.fitted:
            if self.names is None:
                decisions[:, columns] = _for_each(estimator, texts, len(columns))
            else:
                decisions[:, columns] = _competing(estimator, texts, self.names[columns])
        return decisions

    def stored(self) -> dict[str, Any]:
        raise TypeError("Only pickle could store this.")


@_seeded()
def fit(
    blocks: list[Block], sample: Sample, resources: Resources, estimator: str | Callable[[], Any]
) -> Machine:
    """With several labels, it gets a 0/1 matrix if it takes one, else one category at a time."""
    build = load_plugin(estimator, "estimator") if isinstance(estimator, str) else estimator
    if not (hasattr(built := build(), "fit") and hasattr(built, "predict")):
        raise TermKernelError(f"{estimator} returned {built!r}, which lacks fit or predict.")
    texts, labels, constants = (
        sample.texts.strings(),
        sample.labels,
        constant_decisions(sample.labels),
    )
    trainable, names = np.flatnonzero(constants == 0), np.array(sample.categories)
    if sample.single_label:
        tasks = [(names[labels.argmax(axis=1)], trainable)] if len(trainable) else []
    elif len(trainable) > 1 and _takes_matrix(built):
        tasks = [(labels[:, trainable].astype(int), trainable)]
    else:
        tasks = [(labels[:, column].astype(int), np.array([column])) for column in trainable]
    fitted = [(clone(built, safe=False), columns) for _, columns in tasks]
    for (copy, _), (targets, _) in zip(fitted, tasks, strict=True):
        _with_seeds(copy).fit(texts, targets)
    return OwnMachine(fitted, constants, names if sample.single_label else None)


def _with_seeds(estimator: Any) -> Any:
    """These reach other processes too."""
    given = estimator.get_params() if hasattr(estimator, "set_params") else {}
    seeds = {key: 0 for key, seed in given.items() if key.endswith("random_state") and seed is None}
    return estimator.set_params(**seeds) if seeds else estimator


def _takes_matrix(estimator: Any) -> bool:
    try:
        tags = get_tags(estimator)
    except AttributeError:  # it is no BaseEstimator
        return False
    return tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)


def _competing(estimator: Any, texts: list[str], names: np.ndarray) -> np.ndarray:
    called = (predicted := np.ravel(estimator.predict(texts))).astype(str)[:, None] == names
    if called.shape[0] != len(texts) or not called.any(axis=1).all():
        raise TermKernelError(
            "The estimator must predict one of its training labels for each text, such as "
            f"'{names[0]}'. It gave {predicted[:3].tolist()} for {len(texts):,} texts."
        )
    scores = _scores(estimator, texts)
    scores = np.c_[-scores, scores] if scores is not None and scores.shape[1] == 1 else scores
    classes = list(map(str, getattr(estimator, "classes_", sorted(names))))
    if scores is None or scores.shape != called.shape:  # SVC may score each pair of classes
        return 2.0 * called - 1
    scores = scores[:, [classes.index(name) for name in names]]
    rival = np.where(called, -np.inf, scores).max(axis=1, keepdims=True)
    return np.where(called, np.maximum(scores, rival + LEAD * (1 + abs(rival))), scores)


def _for_each(estimator: Any, texts: list[str], categories: int) -> np.ndarray:
    predicted = estimator.predict(texts)
    dense = predicted.toarray() if sparse.issparse(predicted) else np.asarray(predicted)
    called, scores = dense.reshape(len(texts), categories) > 0, _scores(estimator, texts)
    scores = 2.0 * called - 1 if scores is None else scores[:, -categories:]
    return np.where(called, np.maximum(scores, LEAD), np.minimum(scores, 0))


def _scores(estimator: Any, texts: list[str]) -> np.ndarray | None:
    """Margins, or else the log odds of its probabilities."""
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(texts)
    elif hasattr(estimator, "predict_proba"):
        chances = np.asarray(estimator.predict_proba(texts), float)
        # Several labels may come as one table of no and yes for each.
        scores = special.logit(
            np.clip(chances[..., -1].T if chances.ndim == 3 else chances, 1e-15, 1 - 1e-15)
        )
    else:
        return None
    if np.isnan(scores).any():
        raise TermKernelError("The estimator's scores hold NaN.")
    return np.clip(scores, -CERTAIN / 8, CERTAIN / 8).reshape(len(texts), -1)
