"""Reading a list of classes: a table with the column `class`, or one name to a line."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.data.class_list import ClassList
from termkernel.data.columns import columns_named, join_text
from termkernel.errors import TermKernelError
from termkernel.io.notes import listed
from termkernel.io.opening import open_table
from termkernel.io.table import Reading, Table, folded, is_blank, tidy

NAME_COLUMNS = ("class", "classes", "label", "category")  # the first that it has counts
DESCRIBING_COLUMN = re.compile(r"(description|example)s?[\W_]*\d*")
READING = Reading(expected=["class"], usual=(NAME_COLUMNS, ["description", "example", "examples"]))


def class_list_from(given: Any, source: str = "corpus.classes") -> ClassList | None:
    """From a file's path, a list of names, or a dict of names and their descriptions."""
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        return _read(Path(given).expanduser())
    if not isinstance(given, Iterable):
        raise TermKernelError(f"{source} must list the classes' names, and is {given!r}.")
    pairs = given.items() if isinstance(given, Mapping) else ((name, None) for name in given)
    classes = []
    descriptions = []
    for name, texts in pairs:
        if is_blank(name) or isinstance(name, list | tuple | dict):
            raise TermKernelError(f"{source} holds {name!r}, which is no class's name.")
        phrases = texts if isinstance(texts, list | tuple | np.ndarray) else [texts]
        classes.append(name)
        descriptions.append(list(filter(None, map(tidy, phrases))))
    return ClassList(source, classes, descriptions)


def _read(path: Path) -> ClassList:
    if path.is_dir():
        raise TermKernelError(f"{path} is a folder, and no list of classes.")
    with open_table(path, READING) as table:
        if _name_column(table) is not None:
            return table_of_classes(table)
        if table.plain:
            return _one_to_a_line(table)
        columns = table.columns
    # Its first name was taken for a header.
    with open_table(path, Reading(no_header=True)) as table:
        if len(table.columns) == 1:
            return _one_to_a_line(table)
    raise TermKernelError(
        f"{path.name} has the columns {listed(columns, 5)}, and none is named class. Give it the "
        "header class,description, or save one name to a line in a .txt file."
    )


def _name_column(table: Table) -> int | None:
    names = (*NAME_COLUMNS, "name") if table.columns[1:] else NAME_COLUMNS  # alone, it is a class
    return next((index for name in names for index in columns_named(table, [name])), None)


def table_of_classes(table: Table) -> ClassList:
    """A cell may hold several phrases, each on a line of its own or with | between them."""
    name = _name_column(table)
    if name is None:
        raise TermKernelError(
            f"{table.name} needs a column named class. Its columns are {listed(table.columns)}."
        )
    describing = [
        index
        for index, column in enumerate(table.columns)
        if DESCRIBING_COLUMN.fullmatch(folded(column))
    ]
    if not describing and len(table.columns) > 1:
        others = [column for index, column in enumerate(table.columns) if index != name]
        raise TermKernelError(
            f"{table.name} has the column(s) {listed(others, 5)} beside the classes, and none is "
            "named description or examples. Rename one, or remove them."
        )
    classes = []
    descriptions = []
    for row in table.rows:
        phrases = re.split(r"[|\n]", join_text(row.cells, describing))
        phrases = list(filter(None, map(tidy, phrases)))
        if _is_name(row.cells[name]):
            classes.append(tidy(row.cells[name]))
            descriptions.append(phrases)
        elif phrases:
            raise TermKernelError(f"{table.place(row)} has a description, but no class.")
    return ClassList(table.name, classes, descriptions)


def _one_to_a_line(table: Table) -> ClassList:
    names = [tidy(row.cells[0]) for row in table.rows if _is_name(row.cells[0])]
    if names and folded(names[0]) in NAME_COLUMNS:
        names = names[1:]
    return ClassList(table.name, names, [[] for _ in names])


def _is_name(cell: object) -> bool:
    """A list that was copied from a chat may still have its code fences."""
    name = tidy(cell)
    return bool(name) and not name.startswith("```")
