"""Texts and labels as Python programs hold them: lists, arrays, Series and DataFrames."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from termkernel.data.classes import class_key
from termkernel.data.dataset import Document, Votes
from termkernel.data.fields import Content, Field, is_table, names_of
from termkernel.data.kinds import Column, read_fields, settle_fields
from termkernel.data.sheets import PICKED, PICKS, UNKNOWN_PICK, as_one_cell
from termkernel.data.vector_file import FIELD_NAME
from termkernel.errors import TermKernelError, warn
from termkernel.io.notes import listed
from termkernel.io.references import lacks_abstract, reference_columns

JOINED = "joined"  # as `kinds`: every column is text, and only their joined text is read


@dataclass(frozen=True)
class Labels:
    rows: list[set[Any] | None]  # per text; None if it is unlabelled
    classes: list[Any]  # with their own type; each one's `str` is its name
    single_label: bool = False
    indicator: bool = False  # they came as a 0/1 matrix, whose columns are the classes

    @property
    def declared_categories(self) -> list[str]:
        """The columns of a 0/1 matrix count even if no row has them."""
        return list(map(str, self.classes)) if self.indicator else []


def read_texts(X: Any, columns: Sequence[str] = ()) -> list[str]:
    """A table's columns are joined, and a missing text is empty. Nothing else may pass for text.

    Of a DataFrame with several columns, only `columns` are read if they are given.
    """
    if isinstance(X, str | bytes):
        raise TermKernelError("Pass a list of texts, not one text.")
    if sparse.issparse(X):
        raise TermKernelError("X must hold texts. For a sparse matrix of terms, use TermKernelSVC.")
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
        return cell
    if is_missing(cell):
        return ""
    raise TermKernelError(f"Text {position} is {cell!r}, not a string.")


def column_names(X: Any) -> list[str]:
    """The names under which a model will look for its texts, if X has any."""
    names = list(X.columns) if isinstance(X, pd.DataFrame) else []
    if isinstance(X, pd.Series):
        names = [X.name]
    return names if all(isinstance(name, str) for name in names) else []


def read_labels(y: Any, may_be_matrix: bool = True) -> Labels:
    """Rows of equal length, two or more, that hold only 0 and 1 are a matrix; others are lists."""
    columns = None
    if isinstance(y, pd.DataFrame):
        columns = y.columns
        y = y.squeeze("columns").to_numpy(object)
    elif sparse.issparse(y):
        y = y.toarray()
    elif not isinstance(y, Iterable):
        y = np.asarray(y)
    given = list(y)
    rows = [_label_row(label, position) for position, label in enumerate(given)]
    labelled = [row for row in rows if row is not None]
    cells = [cell for row in labelled for cell in row]

    widths = set(map(len, labelled))
    if may_be_matrix and len(widths) == 1 and widths != {1} and cells and set(cells) <= {0, 1}:
        classes = with_one_type(range(widths.pop()) if columns is None else columns)
        ticked = [None if row is None else set(compress(classes, row)) for row in rows]
        return Labels(ticked, classes, indicator=True)
    values = with_one_type(cells)
    next_value = iter(values).__next__
    typed = [None if row is None else {next_value() for _ in row} for row in rows]
    return Labels(typed, sorted(set(values)), single_label=not any(map(_is_list, given)))


def read_labels_for(classes: Sequence[Any], indicator: bool, y: Any) -> Labels:
    """Read labels to be scored, as those of a model with these classes.

    1, 1.0 and True are one label. A matrix without names goes by the positions of its columns.
    """
    given = read_labels(y, may_be_matrix=indicator)
    by_position = given.indicator and not isinstance(y, pd.DataFrame)
    known = dict(enumerate(classes)) if by_position else {label: label for label in classes}
    rows = [row and {known.get(label, label) for label in row} for row in given.rows]
    return replace(given, rows=rows)


def refuse_labels_among_texts(X: Any, y: Any) -> None:
    _refuse_column_name(y, "y")
    if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and y.name in X.columns:
        raise TermKernelError(
            f"X has the column {y.name!r}, which holds the labels. Leave it out of X."
        )


def misalignments(X: Any, **given: Any) -> list[str]:
    """Values go with texts by position, so X's pandas index in another order is a likely slip."""
    if not isinstance(X, pd.Series | pd.DataFrame):
        return []
    return [
        f"{name} has the index of X in another order. Align it with {name}.loc[X.index], or "
        f"pass {name}.to_numpy() if the positions are right."
        for name, values in given.items()
        if isinstance(values, pd.Series | pd.DataFrame) and _is_reordered(values.index, X.index)
    ]


def warn_of_odd_classes(labels: Labels) -> None:
    """A program's labels are taken as they are, also where a file's would be merged."""
    spellings = defaultdict(list)
    for name in map(str, labels.classes):
        spellings[class_key(name)].append(name)
    if alike := [name for names in spellings.values() if len(names) > 1 for name in names]:
        warn(f"The labels {listed(alike, 10)} are separate classes. If they are one, respell them.")
    if "nan" in labels.classes:
        warn("The string 'nan' is a class. For a missing label use None, in an array of objects.")


def as_documents(
    texts: Sequence[Content],
    labels: Labels,
    groups: Any = None,
    selected: Any = None,
    votes: Sequence[Votes] | None = None,
    before_check: Any = None,
) -> list[Document]:
    if len(texts) != len(labels.rows):
        raise TermKernelError(f"There are {len(texts)} texts but {len(labels.rows)} labels.")
    groups, selected = (
        _one_for_each(values, name, len(texts))
        for name, values in (("groups", groups), ("selected", selected))
    )
    picks = {None: "", False: "", True: UNKNOWN_PICK} | {pick: pick for pick in PICKS}
    if others := [mark for mark in selected if mark not in list(picks)]:
        raise TermKernelError(
            f"selected must hold True or False, or be the column {PICKED}, not {others[0]!r}."
        )
    before = [None] * len(texts) if before_check is None else read_labels(before_check).rows
    if len(before) != len(texts):
        raise TermKernelError(f"There are {len(texts)} texts but {len(before)} in before_check.")
    return [
        Document(
            id=str(position),
            text=text,
            fields=fields,
            labels=tuple(sorted(map(str, row or ()))),
            part="unlabelled" if row is None else "train",
            group="" if groups[position] is None else str(groups[position]),
            picked=picks[selected[position]],
            votes=votes[position] if votes else (),
            before_check=None if was is None else as_one_cell(list(map(str, was))),
        )
        for position, ((text, fields), row, was) in enumerate(
            zip(texts, labels.rows, before, strict=True)
        )
    ]


def lacking_columns(names: Sequence[str], table: pd.DataFrame) -> TermKernelError:
    return TermKernelError(
        f"X lacks the column(s) {listed(names)}, from which the model has learned. Its columns "
        f"are {listed(table.columns)}."
    )


def is_missing(value: Any) -> bool:
    return not _is_list(value) and bool(pd.isna(value))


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


def _label_row(label: Any, position: int) -> list[Any] | None:
    row = list(label) if _is_list(label) else [label]
    if any(map(_is_list, row)):
        raise TermKernelError(f"The labels of text {position} are not a flat list: {label!r}.")
    are_blank = [is_missing(each) or not str(each).strip() for each in row]
    if row and all(are_blank):
        return None
    if any(are_blank):
        raise TermKernelError(f"A label is missing for text {position}, beside others that it has.")
    return row


def _one_for_each(values: Any, name: str, count: int) -> list[Any]:
    """With None for a missing value."""
    _refuse_column_name(values, name)
    values = [None] * count if values is None else list(values)
    if len(values) != count:
        raise TermKernelError(f"There are {count} texts, but {name} has {len(values)} values.")
    return [None if is_missing(value) else value for value in values]


def _refuse_column_name(values: Any, name: str) -> None:
    if isinstance(values, str):
        raise TermKernelError(f"{name} needs a value for each text: pass table[{values!r}].")


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def with_one_type(labels: Iterable[Any]) -> list[Any]:
    """Labels keep their type if they share one that a model file can hold."""
    values = [x.item() if isinstance(x, np.number | np.bool_) else x for x in labels]
    keeps_type = {*map(type, values)} in ({int}, {bool}, {float})
    return values if keeps_type else list(map(str, values))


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
        return list(map(Content, read_texts(X))), InputColumns(column_names(X))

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
        return list(map(Content, read_texts(X, text_columns)))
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
        raise lacking_columns(lacking, table)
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
