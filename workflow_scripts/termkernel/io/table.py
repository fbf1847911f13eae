"""Rows and tables, whatever the format, and the text of a cell."""

import json
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from termkernel.io.notes import Notes
from termkernel.io.spreadsheet import Dialect, restored

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it; in JSON Lines and plain text, the line
    cells: Sequence[Any]


class Reading(NamedTuple):
    """What is known of a file before it is opened."""

    encoding: str | None = None
    sheet: str | None = None
    quote: str | None = None
    no_header: bool = False
    skip_rows: int = 0  # under the header
    keep_empty_rows: bool = False
    named: Sequence[str] = ()  # columns that the header must have
    expected: Sequence[str] = ()  # columns that it is likely to have
    usual: Sequence[Collection[str]] = ()  # per kind of column, its usual names in lower case


class SheetOrigin(NamedTuple):
    workbook: Path
    member: str  # the sheet's file in the workbook's archive
    header: int  # its row, or 0
    position: int  # among the workbook's sheets, from 0


Origin = Dialect | SheetOrigin | Path | None


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Iterator[Row]  # each has one cell per column
    notes: Notes  # complete once the rows have been read
    plain: bool = False  # a folder or lines of text: the columns' names are not the user's
    headless: Sequence[Row] = ()  # without a header, the first rows: all there is to go by
    # What it takes to hand the same file back with more columns; the path is a Parquet file's.
    origin: Origin = None
    # For columns that hold the numbers of classes: the names that the file gives to 0, 1, ...
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def place(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"


def cell_text(cell: object) -> str:
    """Return a cell as CSV would hold it. Null and NaN are empty; the word "NaN" is not."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)


def is_blank(cell: object) -> bool:
    return not cell_text(cell).strip()


def tidy(cell: object) -> str:
    """Return a name or label without stray spaces or invisible marks, its accents composed."""
    if isinstance(cell, str) and cell.isascii() and cell.isalnum():  # as most labels are
        return str(cell)
    text = unicodedata.normalize("NFC", restored(cell_text(cell)))
    return " ".join(text.translate(_INVISIBLE).split())


def folded(cell: object) -> str:
    return tidy(cell).casefold()


def whole_characters(text: str) -> str:
    """Join the two halves of an emoji, and replace a half that is left where a text was cut."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def file_of_place(place: str) -> str:
    """The table's name in a `Table.place`; empty if there is none."""
    return place.rpartition(", row ")[0]
