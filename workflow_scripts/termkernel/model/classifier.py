"""`TextClassifier`: the estimator with lists for results, and a margin for every class."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from termkernel.corpus.fields import Content
from termkernel.errors import TermKernelError
from termkernel.model import inputs
from termkernel.model.class_inputs import as_listed
from termkernel.model.estimator import TermKernelClassifier
from termkernel.model.table_inputs import JOINED, InputColumns


class Classes(list[Any]):
    """A list, with as much of an array as scikit-learn's tools ask for."""

    shape = property(lambda self: (len(self),))

    def __eq__(self, other: Any) -> Any:
        return np.array(self) == other if np.isscalar(other) else list(self) == other

    def tolist(self) -> list[Any]:
        return list(self)


class TextClassifier(TermKernelClassifier):
    """`TermKernelClassifier` with the interface of termkernel's first release.

    It returns lists, and a margin for each class even if there are two. It reads every column of a
    table as text, numbers too, and refuses a missing text or label. New programs should use
    `TermKernelClassifier`.

    Parameters
    ----------
    method, config, threads, calibrate, accuracy, classes, multi_label
        As in `TermKernelClassifier`.

    References
    ----------
    The manual's page "The library", docs/library.md.

    Examples
    --------
    >>> texts = ["late parcel", "parcel lost", "wrong invoice", "invoice twice"]
    >>> model = TextClassifier("EW").fit(texts, ["delivery", "delivery", "billing", "billing"])
    >>> model.predict(["where is my parcel"])
    ['delivery']
    """

    def fit(self, texts: Any, labels: Any, unlabelled: Iterable[str] = ()) -> Self:  # type: ignore[override]
        """Give each text one label or a list of labels, or give a 0/1 matrix."""
        if self.kinds not in (None, JOINED):
            raise TermKernelError("TextClassifier joins all columns. Use TermKernelClassifier.")
        texts = _joined(texts)
        given = inputs.read_labels(labels)
        if None in given.rows:
            raise TermKernelError(
                f"A label is missing for text {given.rows.index(None)}. Pass texts without one as "
                "`unlabelled`."
            )
        class_list = self._class_list()
        given = as_listed(given, class_list, self._is_multi_label)
        documents = inputs.as_documents(texts, given)
        return self._fit(documents, given, class_list, _joined(unlabelled), InputColumns())

    @property
    def classes_(self) -> list[Any]:
        return Classes(self.model_.classes)

    def decision_function(self, texts: Any) -> np.ndarray:
        """Return documents × classes margins."""
        return super().decision_function(texts)

    def predict(self, texts: Any) -> Any:
        """Return what it was trained on: a list of labels, a list of lists, or a 0/1 matrix."""
        return super().predict(texts)

    @property
    def predict_proba(self) -> Callable[[Any], np.ndarray]:
        """Return documents × classes probabilities. With several labels, each stands alone."""
        self._has_probabilities()  # raises the error that says why not
        probabilities = super().predict_proba

        def predict_proba(texts: Any) -> np.ndarray:
            return probabilities(texts)

        return predict_proba

    def answer(self, texts: Any) -> list[Any]:
        """Return `predict`'s rows, with None where they would not keep the promised `accuracy`."""
        return list(super().answer(texts))

    def _texts(self, X: Any) -> list[Content]:
        return super()._texts(X) if self.model_.fields else _joined(X)

    def _as_decisions(self, margins: np.ndarray) -> np.ndarray:
        return margins

    def _as_labels(self, margins: np.ndarray) -> Any:
        labels = super()._as_labels(margins)
        return labels if self._model.indicator else labels.tolist()


def _joined(X: Any) -> list[Content]:
    if isinstance(X, str):
        raise TermKernelError("Pass a list of texts, not one text.")
    if getattr(X, "ndim", 1) == 2:
        rows = ([c for c in row if not inputs.is_missing(c)] for row in np.asarray(X, object))
        return [Content("\n".join(map(str, row))) for row in rows]
    texts = list(X)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise TermKernelError(f"Text {position} is {text!r}, not a string.")
    return list(map(Content, texts))
