"""What the public functions are given: a model, settings, and the caller's rows."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from termkernel.config.load import load_settings
from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data import frames
from termkernel.data.class_list import ClassList
from termkernel.data.dataset import Document
from termkernel.data.fields import Field
from termkernel.data.frame_labels import as_listed, with_votes
from termkernel.data.frames import as_table, read_rows, read_training_rows
from termkernel.data.giveaways import giveaway_warnings
from termkernel.errors import TermKernelError, warn
from termkernel.features.sample import Sample
from termkernel.io.references import lacks_abstract, reference_columns
from termkernel.methods.definitions import define_method
from termkernel.model.file import load_model
from termkernel.model.model import Model
from termkernel.model.training import default_method, settle_method, whole_sample
from termkernel.options import option

Config = Mapping[str, Any] | Settings | None


def model_of(model: Any) -> Model:
    """From a fitted estimator, or the path of a model file."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return load_model(Path(model).expanduser())
    from termkernel.model.estimator import TermKernelClassifier  # scikit-learn is slow to load

    if not isinstance(model, TermKernelClassifier):
        raise TermKernelError(
            "model must be a fitted TermKernelClassifier or the path of a model file, not a "
            f"{type(model).__name__}."
        )
    return model.model_


def settings_of(config: Config) -> Settings:
    return config if isinstance(config, Settings) else load_settings(config or {})


def check_count(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise TermKernelError(f"{option(name)} must be a whole number from {least}, not {value!r}.")


@dataclass(frozen=True)
class Rows:
    """The caller's rows that have a text."""

    frame: pd.DataFrame  # X, with its own index
    documents: list[Document]
    labels: frames.Labels
    class_list: ClassList | None = None
    fields: Sequence[Field] = ()

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        groups: Any = None,
        selected: Any = None,
        model: Model | None = None,
        coders: Any = None,
        class_list: ClassList | None = None,
        multi_label: bool = False,
        kinds: Any = None,
        before_check: Any = None,
    ) -> Self:
        """Without `y`, no row is labelled. With a `model`, X and y are read as it reads them."""
        frames.refuse_labels_among_texts(X, y)
        if isinstance(X, Iterator):
            X = list(X)
        if model:
            fields = model.fields
            texts = read_rows(X, model.text_columns, fields)
        else:
            texts, (_, fields) = read_training_rows(X, kinds)
        frame = _as_frame(X)
        if slips := frames.misalignments(
            frame, y=y, groups=groups, selected=selected, before_check=before_check
        ):
            raise TermKernelError(slips[0])
        y, votes = with_votes(frame, texts, y, coders)
        if y is None:
            y = [None] * len(texts)
        if model:
            labels = frames.read_labels_for(model.classes, model.indicator, y)
        else:
            labels = as_listed(frames.read_labels(y), class_list, multi_label)
        documents = frames.as_documents(texts, labels, groups, selected, votes, before_check)

        has_text = [not content.is_empty for content in texts]
        if lost := sum(d.labelled and d.content.is_empty for d in documents):
            warn(f"{lost:,} labelled row(s) have no text, and are left out.")
        documents = list(compress(documents, has_text))
        return cls(frame[np.array(has_text, bool)], documents, labels, class_list, fields)

    def method(self, name: str | None, settings: Settings) -> Method:
        """The named method or the default, with the encoders that suit these texts."""
        defined = define_method(name or default_method(self.documents, self.class_list), settings)
        return settle_method(defined, self.documents, self.fields)

    def sample(
        self, method: Method, positions: np.ndarray, settings: Settings, threads: int
    ) -> Sample:
        """Of the rows at these positions, labelled or not."""
        return whole_sample(
            method,
            [self.documents[position] for position in positions],
            settings,
            self.labels.single_label,
            threads,
            self.labels.declared_categories,
            with_unlabelled=True,
            class_list=self.class_list,
            fields=self.fields,
        )

    @property
    def bare_titles(self) -> np.ndarray:
        """Marks the references without an abstract. Two titled "Editorial" are no duplicates."""
        reference = reference_columns(list(map(str, self.frame.columns)))
        if reference is None:
            return np.zeros(len(self.frame), bool)
        abstracts = self.frame.iloc[:, reference.abstract]
        return np.array([frames.is_missing(x) or lacks_abstract(x) for x in abstracts], bool)

    def warn_of_slips(self) -> None:
        """For a function that learns from these rows, and hands some of them back."""
        frames.warn_of_odd_classes(self.labels)
        for warning in giveaway_warnings(self.fields, self.documents):
            warn(f"In X, {warning}.")
        if not self.frame.index.is_unique:
            warn("The index of X has repeats, so it cannot name the rows found. Reset it first.")

    def take(self, positions: Any, making_room_for: Sequence[str]) -> pd.DataFrame:
        """A copy of these rows. A column of X with one of those names moves to NAME_in_X."""
        taken = {name: f"{name}_in_X" for name in making_room_for}
        return self.frame.iloc[positions].rename(columns=taken).copy()

    def name(self, position: int) -> str:
        """How a sentence refers to a row."""
        index = self.frame.index[position]
        return index if isinstance(index, str) else f"row {index}"

    def label(self, marks: np.ndarray, categories: Sequence[str]) -> Any:
        """The marked categories in the caller's own terms: a label, or a list of them."""
        typed = {str(label): label for label in self.labels.classes}
        labels = [typed[name] for name in compress(categories, marks)]
        return labels[0] if self.labels.single_label and len(labels) == 1 else labels


def objects(values: Sequence[Any], index: pd.Index) -> pd.Series:
    """A column in which None stays None, and so 1 does not become 1.0."""
    return pd.Series(values, index, dtype=object)


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.Series):
        return X.to_frame(X.name if X.name is not None else "text")
    if isinstance(X, pd.DataFrame):
        return X
    table = as_table(X)
    return pd.DataFrame({"text": frames.read_texts(X)}) if table is None else table
