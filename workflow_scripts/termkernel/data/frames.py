"""X as Python programs hold it: texts, a DataFrame by its columns' kinds, or vectors."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from termkernel.data.columns import plain_text
from termkernel.data.dataset import Schema
from termkernel.data.fields import VECTOR_FIELD, Content, is_table, names_of
from termkernel.data.kinds import Column, read_fields, settle_fields
from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes, listed, the_named
from termkernel.io.references import lacks_abstract, reference_columns

JOINED = "joined"  # as `kinds`: every column is text, and only their joined text is read


def read_texts(X: Any, columns: Sequence[str] = ()) -> list[str]:
    """A table's columns are joined, and a missing text is empty. Nothing else may pass for text.

    Of a DataFrame with several columns, only `columns` are read if they are given.
    """
    if isinstance(X, str | bytes):
        raise TermKernelError("Pass a list of texts, not one text.")
    if sparse.issparse(X):
        raise TermKernelError("X must hold texts. For a sparse matrix of terms, use TermKernelSVC.")
    if isinstance(X, Mapping):
        raise TermKernelError("X is a dict. Pass its texts as a list, or make it a DataFrame.")
    if not isinstance(X, Iterable | np.ndarray):
        X = np.asarray(X)
    if isinstance(X, np.ndarray) and X.ndim not in (1, 2):
        given = repr(X.item()) if X.ndim == 0 else f"an array of {X.ndim} dimensions"
        raise TermKernelError(f"Pass a list or a table of texts, not {given}.")
    if not isinstance(X, pd.DataFrame | np.ndarray) or X.ndim == 1:
        return [as_text(cell, position) for position, cell in enumerate(X)]
    table = _chosen_columns(pd.DataFrame(X), columns if isinstance(X, pd.DataFrame) else ())
    cells = [_column_texts(name, column) for name, column in table.items()]
    if reference := reference_columns(list(map(str, table.columns))):
        abstracts = cells[reference.abstract]
        cells[reference.abstract] = ["" if lacks_abstract(text) else text for text in abstracts]
    return ["\n".join(filter(None, row)) for row in zip(*cells, strict=True)]


def as_text(cell: Any, position: int) -> str:
    if isinstance(cell, str):
        return plain_text(cell)
    if is_missing(cell):
        return ""
    raise TermKernelError(f"Text {position} is {cell!r}, not a string.")


def column_names(X: Any) -> list[str]:
    """The names under which a model will look for its texts, if X has any."""
    names = list(X.columns) if isinstance(X, pd.DataFrame) else []
    if isinstance(X, pd.Series):
        names = [X.name]
    return names if all(isinstance(name, str) for name in names) else []


def check_aligned(X: Any, **given: Any) -> None:
    """Values go with texts by position, so X's pandas index in another order is a likely slip."""
    for name, values in given.items() if isinstance(X, pd.Series | pd.DataFrame) else ():
        if isinstance(values, pd.Series | pd.DataFrame) and _is_reordered(values.index, X.index):
            raise TermKernelError(
                f"{name} has the index of X in another order. Align it with {name}.loc[X.index], "
                f"or pass {name}.to_numpy() if the positions are right."
            )


def as_frame(X: Any) -> pd.DataFrame:
    """With X's own index, if it has one."""
    if isinstance(X, pd.Series):
        return X.to_frame(X.name if X.name is not None else "text")
    if isinstance(X, pd.DataFrame):
        return X
    table = as_table(X)
    return (
        pd.DataFrame({"text": list(X if isinstance(X, Iterable) else np.asarray(X))})
        if table is None
        else table
    )


def lacking_columns(names: Sequence[str], table: pd.DataFrame) -> TermKernelError:
    return TermKernelError(
        f"X lacks {the_named('column', names)}, from which the model has learned. Its columns "
        f"are {listed(table.columns)}."
    )


def is_missing(value: Any) -> bool:
    return not is_list(value) and bool(pd.isna(value))


def _is_reordered(index: pd.Index, original: pd.Index) -> bool:
    return len(index) == len(original) and not index.equals(original) and index.isin(original).all()


def _chosen_columns(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    if not len(table.columns):
        raise TermKernelError("X has no columns.")
    lacking = [name for name in columns if name not in table.columns]
    if lacking and len(table.columns) > 1:
        raise lacking_columns(lacking, table)
    return table[list(columns)] if columns and not lacking else table


def _column_texts(name: object, column: pd.Series) -> list[str]:
    try:
        return [as_text(cell, position) for position, cell in enumerate(column)]
    except TermKernelError:
        example = next(cell for cell in column if not (isinstance(cell, str) or is_missing(cell)))
        raise TermKernelError(
            f"The column {name!r} of X holds {example!r}, which is not a string. Leave the column "
            "out, or convert it with astype(str) if it should be read as words."
        ) from None


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def read_training_rows(X: Any, kinds: Any, notes: Notes) -> tuple[list[Content], Schema]:
    if not (
        kinds is None or isinstance(kinds, Mapping) or (isinstance(kinds, str) and kinds == JOINED)
    ):
        raise TermKernelError(f"kinds must be a dict of columns and their kinds, or {JOINED!r}.")
    table = None if kinds == JOINED else as_table(X)
    if table is None or (not kinds and _is_one_column_of_text(table)):
        if kinds and kinds != JOINED:
            raise TermKernelError("kinds is for the columns of a DataFrame, and X has none.")
        return list(map(Content, read_texts(X))), Schema(column_names(X))

    columns = _columns(table, list(table.columns))
    declared = {name: "category" for name in table if table[name].dtype == "category"}
    given = {str(name): kind for name, kind in kinds.items()} if isinstance(kinds, Mapping) else {}
    fields, warnings = settle_fields(list(columns.values()), declared | given)
    for warning in warnings:
        notes.warn(warning)
    contents, fields = read_fields(fields, columns)
    return contents, Schema(names_of("text", fields), fields=fields if is_table(fields) else ())


def read_rows(X: Any, schema: Schema) -> list[Content]:
    """Read X as the training rows were read. Further columns are passed over."""
    fields = schema.fields
    if not fields:
        return list(map(Content, read_texts(X, schema.text_columns)))
    names = [field.name for field in fields]
    is_one_vector = [field.kind for field in fields] == ["vector"]
    # An array has no names, so there the columns go by their order.
    if is_one_vector and isinstance(X, pd.DataFrame) and names[0] not in map(str, X.columns):
        X = X.to_numpy() if X.shape[1] == fields[0].length else X
    if not is_one_vector and isinstance(X, np.ndarray) and X.shape[1:] == (len(names),):
        X = pd.DataFrame(X, columns=names)
    table = as_table(X, names[0] if is_one_vector else VECTOR_FIELD)
    if table is None and is_one_vector:
        raise TermKernelError(f"X must be an array of numbers, as rows × {fields[0].length:,}.")
    if table is None:
        raise TermKernelError(
            f"X must be a DataFrame with the columns {listed(names)}. For a model that reads "
            f"any text, fit with kinds={JOINED!r}."
        )
    if lacking := [name for name in names if name not in table.columns]:
        raise lacking_columns(lacking, table)
    return read_fields(fields, _columns(table, names))[0]


def as_table(X: Any, vector_name: str = VECTOR_FIELD) -> pd.DataFrame | None:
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
    return table.shape[1] <= 1 and all(isinstance(x, str) or is_missing(x) for x in cells)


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
