"""Documents with the rows that they came from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from termkernel.data.dataset import Document
from termkernel.data.sheets import (
    BATCH,
    OUR_COLUMNS,
    PICKED,
    SheetKind,
    column_name,
    sheet_kind,
)
from termkernel.io.table import Row, Table, tidy


class Key(NamedTuple):
    """What a column has in common with the same column of another file.

    The text and the labels go by their role, since files may name them differently.
    """

    name: str  # in lower case; empty for the text and the labels
    position: int = 0  # among the columns of this name or role
    role: str = ""  # "text", "label", "machine", or empty


LABEL = Key("", 0, "label")
MACHINE = Key("", 0, "machine")


@dataclass(frozen=True, eq=False)
class Layout:
    """A file, and where its text and labels are."""

    table: Table
    text: Sequence[int] = ()
    label: Sequence[int] = ()
    has_coder_columns: bool = False  # each label column is a coder's, and not a class's
    machine: int | None = None  # the column of a machine's labels

    def names(self, indices: Sequence[int]) -> list[str]:
        return [tidy(self.table.columns[index]) for index in indices]

    @cached_property
    def sheet(self) -> SheetKind | None:
        return sheet_kind(self.table)

    @cached_property
    def keys(self) -> list[Key]:
        seen: Counter[str] = Counter()
        keys = []
        for index, name in enumerate(map(column_name, self.table.columns)):
            if index in self.text:
                keys.append(Key("", self.text.index(index), "text"))
            elif index in self.label:
                keys.append(Key("", self.label.index(index), "label"))
            elif index == self.machine:
                keys.append(MACHINE)
            else:
                keys.append(Key(name, seen[name]))
                seen[name] += 1
        return keys


class Labelling(NamedTuple):
    """What one file says of a row."""

    layout: Layout
    labels: tuple[str, ...]
    picked: str


class Record(NamedTuple):
    document: Document
    row: Row
    layout: Layout
    changes: Mapping[Key, Any] = {}  # the cells that a later file has filled or corrected
    label_was: str | None = None  # in a sheet of `check`: the label when the row was listed
    is_ruled: bool = False  # a sheet from `check` has corrected it, which overrules its coders
    history: tuple[Labelling, ...] = ()  # its `labellings`, once a later file has given one

    @property
    def labellings(self) -> tuple[Labelling, ...]:
        """Of each file that has labelled it, in their order."""
        if self.history or not self.document.labelled:
            return self.history
        picked = self.document.picked if Key(PICKED) not in self.changes else ""
        return (Labelling(self.layout, self.document.labels, picked),)

    @property
    def place(self) -> str:
        return self.layout.table.place(self.row)

    @property
    def cells(self) -> dict[Key, Any]:
        return {**dict(zip(self.layout.keys, self.row.cells, strict=True)), **self.changes}


def columns_of(layouts: Sequence[Layout], kept: Sequence[str] = (PICKED, BATCH)) -> dict[Key, str]:
    """The users' columns of all the files, each with its first name, and then these of ours."""
    columns: dict[Key, str] = {}
    for layout in layouts:
        for key, name in zip(layout.keys, layout.table.columns, strict=True):
            if key.name in kept or key.name not in OUR_COLUMNS:
                columns.setdefault(key, name)
    return dict(sorted(columns.items(), key=lambda column: column[0].name in OUR_COLUMNS))
