"""The model, as Python programs use it."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from termkernel.confidence.assurance import Verdict
from termkernel.confidence.promise import check_accuracy, unkept
from termkernel.corpus.documents import Document
from termkernel.decision import assign
from termkernel.errors import TermKernelError
from termkernel.model.batches import Judge, batches
from termkernel.model.estimator import held_out_decisions
from termkernel.model.file import load_model, save_model
from termkernel.model.inputs import read_labels, read_texts
from termkernel.model.model import Model
from termkernel.model.training import DEFAULT_METHOD, train_model, whole_sample
from termkernel.settings.definitions import define_method
from termkernel.settings.load import load_settings
from termkernel.settings.method import Method
from termkernel.settings.schema import Settings
from termkernel.svm.blocks import Resources
from termkernel.views.texts import Texts


class NotFittedError(TermKernelError, exceptions.NotFittedError):
    pass


class NotCalibratedError(TermKernelError, AttributeError):
    """As an AttributeError, it tells scikit-learn's tools that there is no `predict_proba`."""


class Classes(list[Any]):
    """A list, with as much of an array as scikit-learn's tools ask for."""

    shape = property(lambda self: (len(self),))

    def __eq__(self, other: Any) -> Any:
        return np.array(self) == other if np.isscalar(other) else list(self) == other

    def tolist(self) -> list[Any]:
        return list(self)


@dataclass(repr=False, eq=False)
class TextClassifier(ClassifierMixin, BaseEstimator):
    """Any named method, from raw texts to labels. It reads and writes `termkernel fit`'s files.

    Parameters
    ----------
    method : str
        A method that comes with termkernel, or one from `config["definitions"]`.
    config : dict or None
        Settings as in config.yaml; `definitions`, `svm`, `tokeniser` and `encoder` matter here.
    threads : int
    calibrate : bool
        Give probabilities, by cross-validation. The AUTO methods always have them.
    accuracy : float or None
        The accuracy, such as 0.95, that `answer` keeps with 90% confidence. It implies `calibrate`.

    Attributes
    ----------
    classes_ : list
        The labels, sorted or as a 0/1 matrix had them: the order of `decision_function`'s columns.
    expected_ : dict or None
        With probabilities or from `termkernel fit`: the held-out scores, with 95% intervals.

    Examples
    --------
    >>> texts = ["late parcel", "parcel lost", "wrong invoice", "invoice twice"]
    >>> model = TextClassifier("EW").fit(texts, ["delivery", "delivery", "billing", "billing"])
    >>> model.predict(["where is my parcel"])
    ['delivery']
    """

    method: str = DEFAULT_METHOD
    config: Mapping[str, Any] | None = None
    threads: int = 1
    calibrate: bool = False
    accuracy: float | None = None

    def fit(self, texts: Any, labels: Any, unlabelled: Iterable[str] = ()) -> Self:
        """Give each text one label or a list of labels, or give a 0/1 matrix."""
        check_accuracy(self.accuracy)
        texts, given = read_texts(texts), read_labels(labels)
        names = [tuple(sorted(map(str, row))) for row in given.rows]
        if len(texts) != len(names):
            raise TermKernelError(f"There are {len(texts)} texts but {len(names)} labels.")
        if len(set(names)) < 2:
            raise TermKernelError("The labels hold only one class; at least two are needed.")
        documents = [Document("", *row, "train") for row in zip(texts, names, strict=True)]
        documents += [Document("", text, (), "unlabelled") for text in read_texts(unlabelled)]
        method, settings = self._defined()
        columns = list(map(str, given.classes)) if given.indicator else []
        sample = whole_sample(
            method, documents, settings, given.single_label, self.threads, columns
        )
        classes = [label for label in given.classes if str(label) in sample.categories]
        model = train_model(
            method, sample, settings, calibrate=self.calibrate, accuracy=self.accuracy
        )
        if self.calibrate and not model.expected:
            warnings.warn("Too few texts to hold out: the probabilities are guesses.", stacklevel=2)
        if model.promise and model.promise.cut is None:
            warnings.warn(unkept(model.promise), stacklevel=2)
        self._model = replace(model, classes=classes, indicator=given.indicator)
        self._training = method, sample, Resources(self.threads, settings.svm.cache_size)
        return self

    @property
    def classes_(self) -> list[Any]:
        return Classes(self._fitted().classes)

    @property
    def expected_(self) -> dict[str, Any] | None:
        return self._fitted().expected

    def decision_function(self, texts: Any) -> np.ndarray:
        """Return documents × classes margins."""
        model, parts = self._fitted(), batches(enumerate(read_texts(texts)))
        each = (Texts.of([text for _, text in part], self.threads) for part in parts)
        return self._by_class(np.vstack(list(map(model.decide, each))))

    @property
    def predict_proba(self) -> Callable[[Any], np.ndarray]:
        """Return documents × classes probabilities. With several labels, each stands alone."""
        try:
            if self.__sklearn_is_fitted__():
                self._model.assured("predict_proba")
            elif not (self.calibrate or self.accuracy or self._defined()[0].learns_shares):
                raise TermKernelError(f"For probabilities from {self.method}, set calibrate=True.")
        except TermKernelError as error:
            raise NotCalibratedError(error) from None

        def predict_proba(texts: Any) -> np.ndarray:
            return self._by_class(self._judged(texts)[1].probabilities)

        return predict_proba

    def answer(self, texts: Any) -> list[Any]:
        """Return `predict`'s rows, with None where they would not keep the promised `accuracy`."""
        if not self._fitted().promise:
            raise TermKernelError("This model promises nothing. Fit it again with accuracy=0.95.")
        decisions, verdict = self._judged(texts)
        rows = zip(self._labels(self._by_class(decisions)), verdict.answered, strict=True)
        return [labels if answered else None for labels, answered in rows]

    def held_out_decisions(self, folds: int | None = None) -> np.ndarray:
        """Return margins for the training rows, each from a model that saw no copy of that text.

        Without `folds`, AUTO leaves out one text at a time, and other methods use five folds.
        """
        exact = getattr(self._fitted().machine, "held_out", None)
        if folds is None and exact is not None:
            return self._by_class(exact - self._model.thresholds)
        if not hasattr(self, "_training"):
            raise TermKernelError("A saved or pickled model has no training rows: fit it again.")
        if folds is not None and (not isinstance(folds, int | np.integer) or folds < 2):
            raise TermKernelError(f"folds: {folds!r} is not a whole number of at least 2.")
        return self._by_class(held_out_decisions(*self._training, folds or 5))

    def predict(self, texts: Any) -> Any:
        """Return what it was trained on: a list of labels, a list of lists, or a 0/1 matrix."""
        return self._labels(self.decision_function(texts))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of the texts that get exactly their labels."""
        model, given = self._fitted(), read_labels(y, self._fitted().indicator)
        # 1, 1.0 and True are one label; a matrix without names goes by the columns' places.
        by_place = given.indicator and not hasattr(y, "columns")
        names = {place if by_place else label: label for place, label in enumerate(model.classes)}
        true = ({str(names.get(label, label)) for label in row} for row in given.rows)
        chosen = assign(self.decision_function(X), model.single_label)
        ours = (set(map(str, compress(model.classes, row))) for row in chosen)
        return float(
            np.average([a == b for a, b in zip(ours, true, strict=True)], weights=sample_weight)
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self._fitted(), Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], threads: int = 1) -> Self:
        model = load_model(Path(path))
        classifier = cls(
            model.method,
            None,
            threads,
            bool(model.assurance),
            model.promise and model.promise.accuracy,
        )
        classifier._model = model
        return classifier

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_training"}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.classifier_tags.multi_label = True
        return tags

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This TextClassifier is not fitted: call fit or load first.")
        return self._model

    def _defined(self) -> tuple[Method, Settings]:
        settings = load_settings(self.config or {})
        return define_method(self.method, settings), settings

    def _judged(self, texts: Any) -> tuple[np.ndarray, Verdict]:
        judge = Judge(self._fitted(), self.threads)
        decisions, _, _, verdict = judge.whole(read_texts(texts))
        for warning in judge.warnings:
            warnings.warn(warning[0].upper() + warning[1:], stacklevel=3)
        assert verdict
        return decisions, verdict

    def _labels(self, decisions: np.ndarray) -> Any:
        model = self._model
        chosen = assign(decisions, model.single_label)
        if model.indicator:
            return chosen.astype(int)
        if model.single_label:
            return [model.classes[best] for best in chosen.argmax(axis=1).tolist()]
        return [list(compress(model.classes, row)) for row in chosen]

    def _by_class(self, decisions: np.ndarray) -> np.ndarray:
        return decisions[:, self._model.class_columns]
