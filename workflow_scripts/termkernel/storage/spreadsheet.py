"""Tables that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from termkernel.storage.atomic import atomic_path

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?%?\s*")


def inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Signed numbers stay numbers."""
    return f"'{text}" if _FORMULA_START.match(text) and not _NUMBER.fullmatch(text) else text


class InertWriter:
    """A CSV writer with LF line ends, whose text cells are made inert."""

    def __init__(self, stream: TextIO, delimiter: str = ",") -> None:
        self._stream = stream
        # Before Python 3.13, csv quotes a lone CR only if the line terminator holds one.
        self._writer = csv.writer(self, delimiter=delimiter, lineterminator="\r\n")

    def write(self, line: str) -> None:
        self._stream.write(line[:-2] + "\n")

    def write_row(self, cells: Iterable[object]) -> None:
        self._writer.writerow([inert(cell) if isinstance(cell, str) else cell for cell in cells])


def write_csv(target: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with atomic_path(target) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        writer = InertWriter(stream)
        writer.write_row(header)
        for row in rows:
            writer.write_row(row)
