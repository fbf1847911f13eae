"""A list of classes as Python programs hold it, and the labels that go with it."""

from dataclasses import replace
from typing import Any

import pandas as pd

from termkernel.corpus.class_file import class_list_from, table_of_classes
from termkernel.corpus.class_list import ClassList
from termkernel.model.inputs import Labels, with_one_type
from termkernel.settings.schema import Settings
from termkernel.tables.notes import Notes
from termkernel.tables.table import Row, Table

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
