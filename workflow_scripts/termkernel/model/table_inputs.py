"""X as rows with fields: a DataFrame by its columns' kinds, and an array of numbers as vectors."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from termkernel.corpus.column_kinds import read_fields, settle_fields
from termkernel.corpus.column_values import Column
from termkernel.corpus.fields import Content, Field, is_table, names_of
from termkernel.corpus.vector_file import FIELD_NAME
from termkernel.errors import TermKernelError, warn
from termkernel.model import inputs
from termkernel.tables.notes import listed
from termkernel.tables.references import lacks_abstract, reference_columns

JOINED = "joined"  # as `kinds`: every column is text, and only their joined text is read


class InputColumns(NamedTuple):
    """How X was read, and so how later rows are."""

    text_columns: Sequence[str] = ()
    fields: Sequence[Field] = ()  # none if there is only a text


def read_training_rows(X: Any, kinds: Any) -> tuple[list[Content], InputColumns]:
    if not (
        kinds is None or isinstance(kinds, Mapping) or (isinstance(kinds, str) and kinds == JOINED)
    ):
        raise TermKernelError(f"kinds must be a dict of columns and their kinds, or {JOINED!r}.")
    table = None if kinds == JOINED else as_table(X)
    if table is None or (not kinds and _is_one_column_of_text(table)):
        if kinds and kinds != JOINED:
            raise TermKernelError("kinds is for the columns of a DataFrame, and X has none.")
        return list(map(Content, inputs.read_texts(X))), InputColumns(inputs.column_names(X))

    columns = _columns(table, list(table.columns))
    declared = {name: "category" for name in table if table[name].dtype == "category"}
    given = {str(name): kind for name, kind in kinds.items()} if isinstance(kinds, Mapping) else {}
    fields, warnings = settle_fields(list(columns.values()), declared | given)
    for warning in warnings:
        warn(f"In X, {warning}.")
    contents, fields = read_fields(fields, columns)
    return contents, InputColumns(names_of("text", fields), fields if is_table(fields) else ())


def read_rows(X: Any, text_columns: Sequence[str], fields: Sequence[Field]) -> list[Content]:
    """Read X as the training rows were read. Further columns are passed over."""
    if not fields:
        return list(map(Content, inputs.read_texts(X, text_columns)))
    names = [field.name for field in fields]
    is_one_vector = [field.kind for field in fields] == ["vector"]
    # An array has no names, so there the columns go by their order.
    if is_one_vector and isinstance(X, pd.DataFrame) and names[0] not in map(str, X.columns):
        X = X.to_numpy() if X.shape[1] == fields[0].length else X
    if not is_one_vector and isinstance(X, np.ndarray) and X.shape[1:] == (len(names),):
        X = pd.DataFrame(X, columns=names)
    table = as_table(X, names[0] if is_one_vector else FIELD_NAME)
    if table is None and is_one_vector:
        raise TermKernelError(f"X must be an array of numbers, as rows × {fields[0].length:,}.")
    if table is None:
        raise TermKernelError(
            f"X must be a DataFrame with the columns {listed(names)}. For a model that reads "
            f"any text, fit with kinds={JOINED!r}."
        )
    if lacking := [name for name in names if name not in table.columns]:
        raise inputs.lacking_columns(lacking, table)
    return read_fields(fields, _columns(table, names))[0]


def as_table(X: Any, vector_name: str = FIELD_NAME) -> pd.DataFrame | None:
    """With strings for its columns' names. None if X has one dimension, as a list of texts has."""
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        X = pd.DataFrame(X)
    if isinstance(X, pd.DataFrame):
        table = X.set_axis(list(map(str, X.columns)), axis="columns")
        if table.columns.has_duplicates:
            repeated = table.columns[table.columns.duplicated()]
            raise TermKernelError(f"X has several columns named {listed(repeated[:1])}.")
        return table
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind not in "fiub":
        return as_table(pd.DataFrame(X))
    if isinstance(X, np.ndarray | pd.Series | list | tuple) and _has_vectors(X):
        return pd.DataFrame({vector_name: pd.Series(list(X), dtype=object)})
    return None


def _has_vectors(X: Any) -> bool:
    if isinstance(X, np.ndarray) and X.ndim != 1:
        return X.ndim == 2
    return any(isinstance(row, list | tuple | np.ndarray) for row in X)


def _is_one_column_of_text(table: pd.DataFrame) -> bool:
    cells = table.to_numpy(object).ravel()
    return table.shape[1] <= 1 and all(isinstance(x, str) or inputs.is_missing(x) for x in cells)


def _columns(table: pd.DataFrame, names: Sequence[str]) -> dict[str, Column]:
    reference = reference_columns(names)
    columns = {}
    for position, name in enumerate(names):
        column = table[name]
        # NumPy's own scalars, since a float32 would gain digits as a Python float.
        values = column.to_numpy() if column.dtype == np.float32 else column.astype(object)
        cells = [None if is_blank else x for x, is_blank in zip(values, column.isna(), strict=True)]
        if reference and position == reference.abstract:
            cells = [None if lacks_abstract(cell) else cell for cell in cells]
        columns[name] = Column(name, cells, lambda row: f"X, row {table.index[row]}")
    return columns
