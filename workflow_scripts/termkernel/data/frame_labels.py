"""y as Python programs hold it: labels, a 0/1 matrix, several coders' labels, a list of classes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from termkernel.data.class_file import class_list_of, table_of_classes
from termkernel.data.class_list import ClassList
from termkernel.data.classes import class_key, class_names
from termkernel.data.coders import majority, one_coders_classes
from termkernel.data.dataset import Schema, Votes
from termkernel.data.fields import Content
from termkernel.data.frames import check_aligned, is_list, is_missing
from termkernel.data.label_checks import ONLY_BLANK, marks_for_no_label
from termkernel.data.labels import machine_answer
from termkernel.data.renaming import is_outdated
from termkernel.errors import TermKernelError, warn
from termkernel.io.notes import Notes, counted
from termkernel.io.table import Row, Table, tidy
from termkernel.options import ReadOptions

SOURCE = "The argument classes"


@dataclass(frozen=True)
class Labels:
    rows: list[set[Any] | None]  # per text; None if it is unlabelled
    classes: list[Any]  # with their own type; each one's `str` is its name
    single_label: bool = False
    indicator: bool = False  # they came as a 0/1 matrix, whose columns are the classes

    @property
    def are_names(self) -> bool:
        """If so, they are as a file's labels, and their spellings are merged."""
        return not self.indicator and all(isinstance(label, str) for label in self.classes)


def read_labels(
    y: Any, may_be_matrix: bool = True, unlabelled: Sequence[str] = (), known: Sequence[str] = ()
) -> Labels:
    """Rows of equal length, two or more, that hold only 0 and 1 are a matrix; others are lists.

    `unlabelled` are the user's marks for no label, and `known` are known to be classes.
    """
    columns = None
    if isinstance(y, pd.DataFrame):
        columns = y.columns
        y = y.squeeze("columns").to_numpy(object)
    elif sparse.issparse(y):
        y = y.toarray()
    elif not isinstance(y, Iterable):
        y = np.asarray(y)
    given = list(y)
    written = {label: class_key(tidy(label)) for label in {x for x in given if isinstance(x, str)}}
    marks = marks_for_no_label("y", written, unlabelled, known)
    given = [None if isinstance(x, str) and written[x] in marks else x for x in given]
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
    return Labels(typed, sorted(set(values)), single_label=not any(map(is_list, given)))


def read_labels_for(schema: Schema, y: Any) -> Labels:
    """Read labels to be scored, as those of a model with this `schema`.

    1, 1.0 and True are one label. A matrix without names goes by the positions of its columns.
    """
    classes = schema.classes
    given = read_labels(y, schema.indicator, schema.unlabelled, schema.names)
    by_position = given.indicator and not isinstance(y, pd.DataFrame)
    known = dict(enumerate(classes)) if by_position else {label: label for label in classes}
    by_key = {class_key(str(label)): label for label in classes}

    def as_known(label: Any) -> Any:
        return known[label] if label in known else by_key.get(class_key(tidy(label)), label)

    rows = [row and set(map(as_known, row)) for row in given.rows]
    return replace(given, rows=rows)


def read_answers(
    machine_labels: Any, classes: Sequence[Any], separator: str | None = None
) -> tuple[list[tuple[str, ...] | None], Labels]:
    """A machine's answers as texts, and what they show of the classes: their type, or a matrix's.

    `classes` name the columns of a 0/1 matrix that has no names of its own.
    """
    is_table = sparse.issparse(machine_labels) or getattr(machine_labels, "ndim", 1) == 2
    if not is_table:
        machine_labels = list(machine_labels)
    cells = [] if is_table else [x for x in machine_labels if not is_missing(x)]
    if is_table or (cells and all(map(_is_row_of_ticks, cells)) and classes):
        given = read_labels(machine_labels, True, [ONLY_BLANK])
        names = dict(zip(given.classes, map(str, given.classes), strict=True))
        if given.indicator and classes and not isinstance(machine_labels, pd.DataFrame):
            if len(classes) != len(names):
                raise TermKernelError(
                    f"machine_labels has {len(names)} columns for {len(classes)} classes."
                )
            names = dict(enumerate(map(str, classes)))
        return [None if x is None else tuple(map(names.__getitem__, x)) for x in given.rows], given

    def answer(cell: Any) -> tuple[str, ...] | None:
        if is_list(cell) and not isinstance(cell, dict):
            return tuple(str(each) for each in cell if not is_missing(each))
        return None if is_missing(cell) else machine_answer(cell, separator)

    values = with_one_type(x for cell in cells for x in (cell if is_list(cell) else [cell]))
    # Missing answers turn a column of whole numbers into floats.
    values = [int(x) if isinstance(x, float) and x.is_integer() else x for x in values]
    return list(map(answer, machine_labels)), Labels([], list(set(values)), single_label=True)


def _is_row_of_ticks(cell: Any) -> bool:
    return is_list(cell) and len(row := list(cell)) > 1 and all(x in (0, 1) for x in row)


def with_one_type(labels: Iterable[Any]) -> list[Any]:
    """Labels keep their type if they share one that a model file can hold."""
    values = [x.item() if isinstance(x, np.number | np.bool_) else x for x in labels]
    keeps_type = {*map(type, values)} in ({int}, {bool}, {float})
    return values if keeps_type else list(map(str, values))


def _label_row(label: Any, position: int) -> list[Any] | None:
    row = list(label) if is_list(label) else [label]
    if any(map(is_list, row)):
        raise TermKernelError(f"The labels of text {position} are not a flat list: {label!r}.")
    are_blank = [is_missing(each) or not str(each).strip() for each in row]
    if row and all(are_blank):
        return None
    if any(are_blank):
        raise TermKernelError(f"A label is missing for text {position}, beside others that it has.")
    return row


def read_classes(options: ReadOptions) -> ClassList | None:
    """From names, a dict of their descriptions, a DataFrame or a file."""
    classes = options.classes
    if isinstance(classes, pd.DataFrame):
        cells = classes.astype(object).where(classes.notna(), None).to_numpy().tolist()
        rows = (Row(number, row) for number, row in enumerate(cells))
        table = Table(SOURCE, list(map(str, classes)), rows, Notes(SOURCE))
        return table_of_classes(table, options.class_column, options.description_column)
    if isinstance(classes, pd.Series) and pd.api.types.is_string_dtype(classes.index):
        classes = classes.astype(object).where(classes.notna(), None).to_dict()
    found = class_list_of(replace(options, classes=classes), SOURCE)
    return found and replace(found, classes=with_one_type(found.classes))


def as_listed(labels: Labels, class_list: ClassList | None, multi_label: bool) -> Labels:
    """With the list's classes and their spellings. A 0/1 matrix keeps the order of its columns.

    Earlier names stay in the rows, to be renamed there.
    """
    labels = replace(labels, single_label=labels.single_label and not multi_label)
    if class_list is None:
        return labels
    renaming = class_list.renaming
    current = [label for label in labels.classes if not renaming.is_earlier(str(label))]
    current = [label for label in current if not is_outdated([str(label)])]
    spellings = class_list.spellings(map(str, current))
    typed = dict(zip(class_list.names, class_list.classes, strict=True))
    known = {label: typed[spellings[str(label)]] for label in current}
    rows = [row and {known.get(label, label) for label in row} for row in labels.rows]
    classes = list(dict.fromkeys([*known.values(), *class_list.classes]))
    return replace(labels, rows=rows, classes=classes if labels.indicator else sorted(classes))


def read_votes(coders: Any, unlabelled: Sequence[str] = ()) -> tuple[list[Votes], Labels]:
    """Return each row's votes, and all the cells as labels, which knows their type."""
    is_table = isinstance(coders, pd.DataFrame | dict) or getattr(coders, "ndim", 1) == 2
    table = pd.DataFrame(coders) if is_table else pd.DataFrame()
    names = list(map(str, table.columns))
    if len(set(names)) < max(len(names), 2):
        raise TermKernelError(
            "The coders' labels must be a DataFrame with a column of its own name for each of two "
            "or more coders."
        )
    # Or a column's missing values would make its 1 a 1.0.
    cells = read_labels(table.convert_dtypes().to_numpy(object).ravel(), False, unlabelled)
    cells = _in_one_spelling(cells)
    votes = []
    for start in range(0, len(cells.rows), len(names)):
        row = zip(names, cells.rows[start : start + len(names)], strict=True)
        votes.append(tuple((name, tuple(sorted(map(str, x)))) for name, x in row if x is not None))
    if slip := one_coders_classes(votes):
        warn(f"{slip}.")
    return votes, cells


def _in_one_spelling(cells: Labels) -> Labels:
    """Coders type their labels, so spellings are merged as a file's are."""
    if not all(isinstance(label, str) for label in cells.classes):
        return cells
    names = class_names((tidy(label) for row in cells.rows for label in row or ()), Notes(""))
    if all(names[tidy(label)] == label for label in cells.classes):
        return cells
    rows = [row and {names[tidy(label)] for label in row} for row in cells.rows]
    return replace(cells, rows=rows, classes=sorted(set(names.values())))


def with_votes(
    X: Any,
    texts: Sequence[Content],
    y: Any,
    coders: Any,
    unlabelled: Sequence[str],
    renamed: Callable[[list[Votes]], list[Votes]],
) -> tuple[Any, list[Votes] | None]:
    """Return y, which without labels of its own gets the majority's, and each row's votes."""
    if coders is None or coders is False:
        return y, None
    if coders is True:
        coders = y
        y = None
    check_aligned(X, coders=coders)
    votes, cells = read_votes(coders, unlabelled)
    if len(votes) != len(texts):
        raise TermKernelError(f"There are {len(texts)} texts, but coders has {len(votes)} rows.")
    votes = renamed(votes)
    if y is not None:
        return y, votes

    typed = {str(label): label for label in cells.classes}
    agreed: list[Any] = []
    ties = 0
    for text, each in zip(texts, votes, strict=True):
        if not each:
            agreed.append(None)
            continue
        found = majority(each, text.text)
        labels = [typed.get(name, name) for name in found.labels]
        agreed.append(labels[0] if cells.single_label else labels)
        ties += found.is_tie
    if ties:
        warn(f"Chance decided {counted(ties, 'tie')} between the coders, which `check` lists.")
    return agreed, votes
