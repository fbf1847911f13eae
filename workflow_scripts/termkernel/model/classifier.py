"""The model, as Python programs use it."""

import os
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from termkernel.corpus.documents import Document
from termkernel.decision import assign
from termkernel.errors import TermKernelError
from termkernel.model.file import load_model, save_model
from termkernel.model.trained import Model
from termkernel.model.training import DEFAULT_METHOD, train_model
from termkernel.settings.definitions import define_method
from termkernel.settings.load import load_settings

TEXTS_PER_BATCH = 8192


class TextClassifier:
    """Any named method, from raw texts to labels. It reads and writes `termkernel fit`'s files.

    Parameters
    ----------
    method : str
        A method that comes with termkernel, or one from `config["definitions"]`.
    config : dict or None
        Settings as in config.yaml; `definitions`, `svm`, `tokeniser` and `encoder` matter here.
    threads : int

    Attributes
    ----------
    classes_ : list of str
        The categories, in the order of `decision_function`'s columns.

    Examples
    --------
    >>> texts = ["late parcel", "parcel lost", "wrong invoice", "invoice twice"]
    >>> model = TextClassifier("EW").fit(texts, ["delivery", "delivery", "billing", "billing"])
    >>> model.predict(["where is my parcel"])
    ['delivery']
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        config: Mapping[str, Any] | None = None,
        threads: int = 1,
    ) -> None:
        self.method = method
        self.config = config
        self.threads = threads

    def fit(
        self,
        texts: Iterable[str],
        labels: Iterable[str | Iterable[str]],
        unlabelled: Iterable[str] = (),
    ) -> Self:
        """Give each text one label, or (for multi-label data) a list of labels."""
        texts, labels = _texts(texts), list(labels)
        if len(texts) != len(labels):
            raise TermKernelError(f"There are {len(texts)} texts but {len(labels)} labels.")
        documents = [
            Document("", text, _names(label), "train")
            for text, label in zip(texts, labels, strict=True)
        ]
        if len({document.labels for document in documents}) < 2:
            raise TermKernelError("The labels hold only one class; at least two are needed.")
        documents += [Document("", text, (), "unlabelled") for text in _texts(unlabelled)]
        settings = load_settings(self.config or {})
        self._model = train_model(
            documents,
            self.method,
            define_method(self.method, settings.definitions, settings.svm),
            settings,
            single_label=not any(map(_is_list, labels)),
            threads=self.threads,
        )
        return self

    @property
    def classes_(self) -> list[str]:
        return list(self._fitted().categories)

    def decision_function(self, texts: Iterable[str]) -> np.ndarray:
        """Return documents × categories margins."""
        model, remaining = self._fitted(), iter(_texts(texts))
        batches = iter(lambda: list(islice(remaining, TEXTS_PER_BATCH)), [])
        return np.vstack([model.decide([]), *(model.decide(b, self.threads) for b in batches)])

    def predict(self, texts: Iterable[str]) -> list[str] | list[list[str]]:
        """Return a label for each text, or a list of labels if it was trained on lists."""
        model = self._fitted()
        chosen = assign(self.decision_function(texts), model.single_label)
        names = [[model.categories[column] for column in np.flatnonzero(row)] for row in chosen]
        return [name for (name,) in names] if model.single_label else names

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self._fitted(), Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], threads: int = 1) -> Self:
        model = load_model(Path(path))
        classifier = cls(model.method, threads=threads)
        classifier._model = model
        return classifier

    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise TermKernelError("This TextClassifier is not fitted: call fit or load first.")
        return self._model


def _texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise TermKernelError("Pass a list of texts, not one text.")
    listed = list(texts)
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            raise TermKernelError(f"Text {position} is {text!r}, not a string.")
    return listed


def _is_list(label: object) -> bool:
    return isinstance(label, Iterable) and not isinstance(label, str)


def _names(label: Any) -> tuple[str, ...]:
    names = list(label) if _is_list(label) else [label]
    if any(name is None or name != name for name in names):
        raise TermKernelError("A label is missing. Pass texts without one as `unlabelled`.")
    if len(names) > 1 and all(name in (0, 1) for name in names):
        raise TermKernelError(
            "The labels look like a 0/1 matrix. Give each text its labels' names."
        )
    return tuple(sorted(set(map(str, names))))
