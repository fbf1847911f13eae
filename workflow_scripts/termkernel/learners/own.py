"""The user's scikit-learn estimator. `predict` gives the labels, and its scores rank the texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.decision import CERTAIN, constant_decisions
from termkernel.errors import TermKernelError
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.plugins import OwnFunction, seeded
from termkernel.svm.blocks import Matrix, Resources

MEMORY_MB = 1300  # a guess
LEAD = 1e-4  # enough to survive single precision


@dataclass
class OwnPredictor:
    fitted: list[tuple[Any, np.ndarray]]  # each estimator with the categories that it decides
    constants: np.ndarray
    names: np.ndarray | None  # of the categories, if they compete

    @seeded()
    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        texts = _as_given(matrices[0])
        decisions = np.tile(self.constants, (len(texts), 1))
        for estimator, columns in self.fitted:
            if self.names is None:
                decisions[:, columns] = _for_each(estimator, texts, len(columns))
            else:
                decisions[:, columns] = _competing(estimator, texts, self.names[columns])
        return decisions

    def stored(self) -> dict[str, Any]:
        raise TypeError("Only pickle could store this.")


@seeded()
def fit(
    training: TrainingSet,
    resources: Resources,
    estimator: str | Callable[..., Any],
    params: dict[str, Any],
) -> Fit:
    """With several labels, it gets a 0/1 matrix if it takes one, else one category at a time."""
    from sklearn.base import clone

    built = OwnFunction("estimator", estimator, params)()
    if not (hasattr(built, "fit") and hasattr(built, "predict")):
        raise TermKernelError(f"{estimator} returned {built!r}, which lacks fit or predict.")
    texts = _as_given(training.blocks[0].matrix)
    labels = training.labels
    constants = constant_decisions(labels)
    names = np.array(training.categories)
    trainable = np.flatnonzero(constants == 0)
    if training.single_label:
        tasks = [(names[labels.argmax(axis=1)], trainable)] if len(trainable) else []
    elif len(trainable) > 1 and _takes_matrix(built):
        tasks = [(labels[:, trainable].astype(int), trainable)]
    else:
        tasks = [(labels[:, column].astype(int), np.array([column])) for column in trainable]
    fitted = []
    for targets, columns in tasks:
        copy = _with_seeds(clone(built, safe=False), training.seed)
        copy.fit(texts, targets)
        fitted.append((copy, columns))
    return Fit(OwnPredictor(fitted, constants, names if training.single_label else None))


def _as_given(matrix: Matrix) -> Any:
    """A list of texts, or a DataFrame if the estimator has asked for the columns."""
    rows = matrix[:, 0].tolist()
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


def _competing(estimator: Any, texts: Any, names: np.ndarray) -> np.ndarray:
    """Margins in which the class that the estimator predicts has the lead."""
    predicted = np.ravel(estimator.predict(texts))
    is_predicted = predicted.astype(str)[:, None] == names
    if is_predicted.shape[0] != len(texts) or not is_predicted.any(axis=1).all():
        raise TermKernelError(
            "The estimator must predict one of its training labels for each text, such as "
            f"'{names[0]}'. It gave {predicted[:3].tolist()} for {len(texts):,} texts."
        )
    scores = _scores(estimator, texts)
    if scores is not None and scores.shape[1] == 1:
        scores = np.c_[-scores, scores]
    classes = list(map(str, getattr(estimator, "classes_", sorted(names))))
    if scores is None or scores.shape != is_predicted.shape:  # SVC may score each pair of classes
        return np.where(is_predicted, 1.0, -1.0)
    scores = scores[:, [classes.index(name) for name in names]]
    rival = np.where(is_predicted, -np.inf, scores).max(axis=1, keepdims=True)
    return np.where(is_predicted, np.maximum(scores, rival + LEAD * (1 + abs(rival))), scores)


def _for_each(estimator: Any, texts: Any, categories: int) -> np.ndarray:
    predicted = estimator.predict(texts)
    dense = predicted.toarray() if sparse.issparse(predicted) else np.asarray(predicted)
    is_predicted = dense.reshape(len(texts), categories) > 0
    scores = _scores(estimator, texts)
    scores = np.where(is_predicted, 1.0, -1.0) if scores is None else scores[:, -categories:]
    return np.where(is_predicted, np.maximum(scores, LEAD), np.minimum(scores, 0))


def _scores(estimator: Any, texts: Any) -> np.ndarray | None:
    """Margins, or else the log odds of its probabilities."""
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(texts)
    elif hasattr(estimator, "predict_proba"):
        from scipy.special import logit

        probabilities = np.asarray(estimator.predict_proba(texts), float)
        if probabilities.ndim == 3:  # several labels, as one table of no and yes for each
            probabilities = probabilities[..., -1].T
        scores = logit(np.clip(probabilities, 1e-15, 1 - 1e-15))
    else:
        return None
    if np.isnan(scores).any():
        raise TermKernelError("The estimator's scores hold NaN.")
    return np.clip(scores, -CERTAIN / 8, CERTAIN / 8).reshape(len(texts), -1)


LEARNER = Learner(
    fit,
    description="Your own estimator",
    slow_imports=("sklearn.base",),
    relative_time=20,
    memory_mb=lambda documents, cache_size: MEMORY_MB,
)
