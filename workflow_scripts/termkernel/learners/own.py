"""The user's scikit-learn estimator, on the texts themselves or on their weighted vectors.

`predict` gives the labels, and its scores rank the texts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.decision import CERTAIN, constant_decisions
from termkernel.errors import TermKernelError
from termkernel.features.strings import NEEDS_PICKLE
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import OwnEstimator
from termkernel.plugins import OwnFunction, seeded
from termkernel.svm import linear
from termkernel.svm.blocks import Block, Matrix, Resources

MEMORY_MB = 1300  # a guess
LEAD = 1e-4  # enough to survive single precision


@dataclass
class OwnPredictor:
    blocks: Sequence[Block]  # without their matrices
    fitted: list[tuple[Any, np.ndarray]]  # each estimator with the categories that it decides
    constants: np.ndarray
    names: np.ndarray | None  # of the categories, if they compete

    @seeded()
    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        blocks = [b._replace(matrix=x) for b, x in zip(self.blocks, matrices, strict=True)]
        decisions = np.tile(self.constants, (matrices[0].shape[0], 1))
        for estimator, columns in self.fitted:
            X = _as_given(blocks, columns[0])
            if self.names is None:
                decisions[:, columns] = _for_each(estimator, X, len(columns))
            else:
                decisions[:, columns] = _competing(estimator, X, self.names[columns])
        return decisions

    def stored(self) -> dict[str, Any]:
        raise TermKernelError(NEEDS_PICKLE)


@seeded()
def fit(training: TrainingSet, resources: Resources, own: OwnEstimator) -> Fit:
    """With several labels, it gets a 0/1 matrix if it takes one, else one category at a time.

    It always gets one at a time if each category has its own M.
    """
    from sklearn.base import clone

    built = OwnFunction("estimator", own.estimator, own.params)()
    if not (hasattr(built, "fit") and hasattr(built, "predict")):
        raise TermKernelError(f"{own.estimator} returned {built!r}, which lacks fit or predict.")
    blocks = training.blocks
    labels = training.labels
    constants = constant_decisions(labels)
    names = np.array(training.categories)
    trainable = np.flatnonzero(constants == 0)
    has_one_input = linear.has_common_weights(blocks)
    classes_compete = training.single_label and has_one_input
    if classes_compete:
        tasks = [(names[labels.argmax(axis=1)], trainable)] if len(trainable) else []
    elif has_one_input and len(trainable) > 1 and _takes_matrix(built):
        tasks = [(labels[:, trainable].astype(int), trainable)]
    else:
        tasks = [(labels[:, column].astype(int), np.array([column])) for column in trainable]
    fitted = []
    for targets, columns in tasks:
        copy = _with_seeds(clone(built, safe=False), training.seed)
        copy.fit(_as_given(blocks, columns[0]), targets)
        fitted.append((copy, columns))
    without_rows = [block._replace(matrix=None) for block in blocks]
    return Fit(OwnPredictor(without_rows, fitted, constants, names if classes_compete else None))


def _as_given(blocks: Sequence[Block], category: int) -> Any:
    """The category's vectors; or a list of texts; or a DataFrame, if columns were asked for."""
    if blocks[0].matrix.dtype != object:
        vectors = linear.features(blocks, category)
        return vectors if any(sparse.issparse(b.matrix) for b in blocks) else vectors.toarray()
    rows = blocks[0].matrix[:, 0].tolist()
    if not (rows and isinstance(rows[0], dict)):
        return rows
    import pandas as pd

    return pd.DataFrame(rows)


def _with_seeds(estimator: Any, seed: int) -> Any:
    """These reach other processes too."""
    given = estimator.get_params() if hasattr(estimator, "set_params") else {}
    seeds = {
        key: seed for key, own in given.items() if key.endswith("random_state") and own is None
    }
    return estimator.set_params(**seeds) if seeds else estimator


def _takes_matrix(estimator: Any) -> bool:
    from sklearn.utils import get_tags

    try:
        tags = get_tags(estimator)
    except AttributeError:  # it is no BaseEstimator
        return False
    return tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)


def _competing(estimator: Any, X: Any, names: np.ndarray) -> np.ndarray:
    """Margins in which the class that the estimator predicts has the lead."""
    predicted = np.ravel(estimator.predict(X))
    is_predicted = predicted.astype(str)[:, None] == names
    if is_predicted.shape[0] != _rows(X) or not is_predicted.any(axis=1).all():
        raise TermKernelError(
            "The estimator must predict one of its training labels for each text, such as "
            f"'{names[0]}'. It gave {predicted[:3].tolist()} for {_rows(X):,} texts."
        )
    scores = _scores(estimator, X)
    if scores is not None and scores.shape[1] == 1:
        scores = np.c_[-scores, scores]
    classes = list(map(str, getattr(estimator, "classes_", sorted(names))))
    if scores is None or scores.shape != is_predicted.shape:  # SVC may score each pair of classes
        return np.where(is_predicted, 1.0, -1.0)
    scores = scores[:, [classes.index(name) for name in names]]
    rival = np.where(is_predicted, -np.inf, scores).max(axis=1, keepdims=True)
    return np.where(is_predicted, np.maximum(scores, rival + LEAD * (1 + abs(rival))), scores)


def _for_each(estimator: Any, X: Any, categories: int) -> np.ndarray:
    predicted = estimator.predict(X)
    dense = predicted.toarray() if sparse.issparse(predicted) else np.asarray(predicted)
    is_predicted = dense.reshape(_rows(X), categories) > 0
    scores = _scores(estimator, X)
    scores = np.where(is_predicted, 1.0, -1.0) if scores is None else scores[:, -categories:]
    return np.where(is_predicted, np.maximum(scores, LEAD), np.minimum(scores, 0))


def _rows(X: Any) -> int:
    return X.shape[0] if sparse.issparse(X) else len(X)


def _scores(estimator: Any, X: Any) -> np.ndarray | None:
    """Margins, or else the log odds of its probabilities."""
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(X)
    elif hasattr(estimator, "predict_proba"):
        from scipy.special import logit

        probabilities = np.asarray(estimator.predict_proba(X), float)
        if probabilities.ndim == 3:  # several labels, as one table of no and yes for each
            probabilities = probabilities[..., -1].T
        scores = logit(np.clip(probabilities, 1e-15, 1 - 1e-15))
    else:
        return None
    if np.isnan(scores).any():
        raise TermKernelError("The estimator's scores hold NaN.")
    return np.clip(scores, -CERTAIN / 8, CERTAIN / 8).reshape(_rows(X), -1)


LEARNER = Learner(
    fit,
    description="Your own estimator",
    parameters=OwnEstimator,
    slow_imports=("sklearn.base",),
    relative_time=20,
    memory_mb=lambda documents, cache_size: MEMORY_MB,
)
