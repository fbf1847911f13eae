"""A list of classes, and several coders' labels, as Python programs hold them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from termkernel.config.schema import Settings
from termkernel.data.class_file import class_list_from, table_of_classes
from termkernel.data.class_list import ClassList
from termkernel.data.classes import class_names
from termkernel.data.coders import majority, one_coders_classes
from termkernel.data.dataset import Votes
from termkernel.data.fields import Content
from termkernel.data.frames import Labels, misalignments, read_labels, with_one_type
from termkernel.errors import TermKernelError, warn
from termkernel.io.notes import Notes
from termkernel.io.table import Row, Table, tidy

SOURCE = "The argument classes"


def read_classes(classes: Any, settings: Settings) -> ClassList | None:
    """From names, a dict of their descriptions, a DataFrame or a file; else `corpus.classes`."""
    if classes is None:
        return class_list_from(settings.corpus.classes)
    if isinstance(classes, ClassList):
        return classes
    if isinstance(classes, pd.DataFrame):
        cells = classes.astype(object).where(classes.notna(), None).to_numpy().tolist()
        rows = (Row(number, row) for number, row in enumerate(cells))
        return table_of_classes(Table(SOURCE, list(map(str, classes)), rows, Notes(SOURCE)))
    if isinstance(classes, pd.Series) and pd.api.types.is_string_dtype(classes.index):
        classes = classes.astype(object).where(classes.notna(), None).to_dict()
    found = class_list_from(classes, SOURCE)
    return found and replace(found, classes=with_one_type(found.classes))


def as_listed(labels: Labels, class_list: ClassList | None, multi_label: bool) -> Labels:
    """With the list's classes and their spellings. A 0/1 matrix keeps the order of its columns."""
    labels = replace(labels, single_label=labels.single_label and not multi_label)
    if class_list is None:
        return labels
    spellings = class_list.spellings(map(str, labels.classes))
    typed = dict(zip(class_list.names, class_list.classes, strict=True))
    known = {label: typed[spellings[str(label)]] for label in labels.classes}
    rows = [row and {known[label] for label in row} for row in labels.rows]
    classes = list(dict.fromkeys([*known.values(), *class_list.classes]))
    return replace(labels, rows=rows, classes=classes if labels.indicator else sorted(classes))


def read_votes(coders: Any) -> tuple[list[Votes], Labels]:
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
    cells = read_labels(table.convert_dtypes().to_numpy(object).ravel(), may_be_matrix=False)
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
    X: Any, texts: Sequence[Content], y: Any, coders: Any
) -> tuple[Any, list[Votes] | None]:
    """Return y, which without labels of its own gets the majority's, and each row's votes."""
    if coders is None or coders is False:
        return y, None
    if coders is True:
        coders = y
        y = None
    if slips := misalignments(X, coders=coders):
        raise TermKernelError(slips[0])
    votes, cells = read_votes(coders)
    if len(votes) != len(texts):
        raise TermKernelError(f"There are {len(texts)} texts, but coders has {len(votes)} rows.")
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
        labels = [typed[name] for name in found.labels]
        agreed.append(labels[0] if cells.single_label else labels)
        ties += found.is_tie
    if ties:
        warn(f"{ties:,} tie(s) between the coders were each decided by lot. `check` lists them.")
    return agreed, votes
