"""Delimited text that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from termkernel.io.saving import atomic_path

DIGITS = 6
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?%?\s*")


class Dialect(NamedTuple):
    delimiter: str = ","
    quote: str = '"'
    newline: str = "\n"
    encoding: str = "utf-8"


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Signed numbers stay numbers."""
    return f"'{text}" if _FORMULA_START.match(text) and not _NUMBER.fullmatch(text) else text


def restored(text: str) -> str:
    """Undo `inert`."""
    return text[1:] if text[:1] == "'" and inert(text[1:]) == text else text


def begins_with(path: Path, pattern: str) -> bool:
    """Also after a spreadsheet has saved the file again, perhaps in another encoding."""
    with path.open("rb") as file:
        beginning = file.read(2000).replace(b"\0", b"")
    return bool(re.match(rf"\W*(sep=\W+)?{pattern}".encode(), beginning))


class RowWriter:
    """A CSV writer that makes text cells inert, unless it is `raw`, and counts those it changed."""

    def __init__(self, stream: TextIO, dialect: Dialect, raw: bool = False) -> None:
        self._stream = stream
        self._newline = dialect.newline
        self._raw = raw
        # Before Python 3.13, csv quotes a lone CR only if the line terminator holds one.
        self._writer = csv.writer(
            self, delimiter=dialect.delimiter, quotechar=dialect.quote, lineterminator="\r\n"
        )
        self.escaped = 0

    def write(self, line: str) -> None:
        self._stream.write(line[:-2] + self._newline)

    def write_rows(self, rows: Iterable[Iterable[object]]) -> None:
        self._writer.writerows(rows if self._raw else (map(self._inert, row) for row in rows))

    def _inert(self, cell: object) -> object:
        safe = inert(cell) if isinstance(cell, str) else cell
        self.escaped += safe is not cell
        return safe


def write_csv(target: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with atomic_path(target) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        writer = RowWriter(stream, Dialect())
        writer.write_rows([header])
        writer.write_rows(rows)


def write_frame(target: Path, frame: Any) -> None:
    """A DataFrame's own `to_csv` would leave formulas live."""

    def written(column: str, cell: Any) -> Any:
        if not isinstance(cell, float):
            return cell
        if isnan(cell):
            return None
        if column == "p_value":
            return float(f"{cell:.4g}")
        return round(cell, DIGITS)

    header = list(frame.columns)
    write_csv(
        target, header, (list(map(written, header, row)) for row in frame.itertuples(index=False))
    )
