"""Documents with the rows that they came from, and the columns that our own sheets add."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from termkernel.corpus.classes import class_key
from termkernel.corpus.documents import Document
from termkernel.tables.table import Row, Table, folded, tidy

GUESS, PICKED, BATCH, SOURCE = "model_guess", "picked_as", "picked_in_batch", "from_row"
SUGGEST_COLUMNS = (GUESS, PICKED, BATCH, SOURCE)
LABEL_WAS = "label_was"
CHECK_COLUMNS = ("likelier_label", "why_listed", "similar_rows", LABEL_WAS, SOURCE)
Key = tuple[str, int | str]  # what a column has in common with the same column of another file


@dataclass(frozen=True, eq=False)
class Layout:
    """A file, and where its text and labels are."""

    table: Table
    text: Sequence[int]
    label: Sequence[int]

    def names(self, indices: Sequence[int]) -> list[str]:
        return [tidy(self.table.columns[index]) for index in indices]

    @cached_property
    def keys(self) -> list[Key]:
        seen, keys = Counter[str](), list[Key]()
        for name in map(folded, self.table.columns):
            keys.append((name, seen[name]))
            seen[name] += 1
        for role, indices in (("text", self.text), ("label", self.label)):
            keys = [
                (str(indices.index(i)), role) if i in indices else k for i, k in enumerate(keys)
            ]
        return keys


class Record(NamedTuple):
    document: Document
    row: Row
    layout: Layout
    changes: Mapping[Key, Any] = {}  # the cells that a later file has filled or corrected

    @property
    def place(self) -> str:
        return self.layout.table.place(self.row)

    @property
    def cells(self) -> dict[Key, Any]:
        return {**dict(zip(self.layout.keys, self.row.cells, strict=True)), **self.changes}


def is_sheet(table: Table) -> bool:
    """Whether `suggest` or `check` wrote it."""
    names = set(map(folded, table.columns))
    return SOURCE in names and bool(names & {PICKED, LABEL_WAS})


def as_one_cell(labels: Sequence[str]) -> str:
    """The same for every spelling and order."""
    return class_key(" | ".join(sorted(map(class_key, labels))))


def columns_of(layouts: Sequence[Layout], kept: Sequence[str] = (PICKED, BATCH)) -> dict[Key, str]:
    """The users' columns of all the files, each with its first name, and then these of ours."""
    ours, columns = {*SUGGEST_COLUMNS, *CHECK_COLUMNS}, dict[Key, str]()
    for layout in layouts:
        for key, name in zip(layout.keys, layout.table.columns, strict=True):
            if key[0] in kept or key[0] not in ours:
                columns.setdefault(key, name)
    return dict(sorted(columns.items(), key=lambda column: column[0][0] in ours))
