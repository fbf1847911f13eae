"""What the public functions are given: a model and settings; and how they hand rows back."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from termkernel.config.load import load_settings
from termkernel.config.schema import Settings
from termkernel.data.dataset import Dataset
from termkernel.data.from_python import Given
from termkernel.errors import TermKernelError, warn
from termkernel.model.file import load_model
from termkernel.model.model import Model
from termkernel.options import option

Config = Mapping[str, Any] | Settings | None


def model_of(model: Any, name: str = "model") -> Model:
    """From a fitted estimator, or the path of a model file."""
    if isinstance(model, Model):
        return model
    if isinstance(model, str | os.PathLike):
        return load_model(Path(model).expanduser())
    from termkernel.model.estimator import TermKernelClassifier  # scikit-learn is slow to load

    if not isinstance(model, TermKernelClassifier):
        raise TermKernelError(
            f"{name} must be a fitted TermKernelClassifier or the path of a model file, not a "
            f"{type(model).__name__}."
        )
    return model.model_


def settings_of(config: Config) -> Settings:
    return config if isinstance(config, Settings) else load_settings(config or {})


def check_count(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise TermKernelError(f"{option(name)} must be a whole number from {least}, not {value!r}.")


class Listed(NamedTuple):
    """Some of a dataset's rows, as `suggest` and `check` list them."""

    positions: list[int]
    columns: dict[str, list[Any]]  # those to add
    summary: list[str]
    attrs: Mapping[str, Any] = MappingProxyType({})  # more for a program than the summary says

    def first(self, count: int | None) -> "Listed":
        columns = {name: values[:count] for name, values in self.columns.items()}
        return self._replace(positions=self.positions[:count], columns=columns)

    def followed_by(self, other: "Listed") -> "Listed":
        columns = {name: self.columns.get(name, []) + x for name, x in other.columns.items()}
        positions, summary = self.positions + other.positions, self.summary + other.summary
        return Listed(positions, columns, summary, {**self.attrs, **other.attrs})

    def as_frame(self, given: Given, dataset: Dataset, of_objects: Collection[str]) -> pd.DataFrame:
        """A column of X with an added one's name moves to NAME_in_X."""
        rows = given.rows_of(dataset, self.positions)
        found = rows.rename(columns={name: f"{name}_in_X" for name in {*self.columns, *of_objects}})
        for name, values in self.columns.items():
            found[name] = objects(values, found.index) if name in of_objects else values
        found.attrs = {"summary": self.summary, **self.attrs}
        return found


def check_places(dataset: Dataset) -> None:
    if len(set(dataset.places)) < len(dataset.places):
        warn("The index of X has repeats, so it cannot name the rows found. Reset it first.")


def objects(values: Sequence[Any], index: pd.Index) -> pd.Series:
    """A column in which None stays None, and so 1 does not become 1.0."""
    return pd.Series(values, index, dtype=object)
