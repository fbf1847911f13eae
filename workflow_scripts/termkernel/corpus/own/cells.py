"""Rows and tables, whatever the format, and the text of a cell."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from termkernel.corpus.own.notes import Notes

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it; in JSON Lines and plain text, the line
    cells: Sequence[object]


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Iterator[Row]  # each has one cell per column
    notes: Notes  # complete once the rows have been read
    plain: bool = False  # a folder or lines of text: the columns' names are not the user's

    def place(self, row: Row) -> str:
        return f"{self.name}, row {row.number}"


def cell_text(cell: object) -> str:
    """Return a cell as CSV would hold it. Null and NaN are empty; the word "NaN" is not."""
    if isinstance(cell, str):
        return cell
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
    return " ".join(unicodedata.normalize("NFC", cell_text(cell)).translate(_INVISIBLE).split())


def folded(cell: object) -> str:
    return tidy(cell).casefold()
