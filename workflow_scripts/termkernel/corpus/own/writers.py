"""Writing a table row by row, in the format that its suffix names."""

import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from termkernel.corpus.own.cells import cell_text
from termkernel.corpus.own.parquet import write_parquet
from termkernel.errors import TermKernelError
from termkernel.storage.atomic import atomic_path
from termkernel.storage.spreadsheet import InertWriter

Write = Callable[[Sequence[object]], None]

_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
# What XML cannot hold, and an underscore that would be read as the start of an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class Writer(NamedTuple):
    write: Write


@contextmanager
def open_writer(path: Path | None, columns: Sequence[str]) -> Iterator[Writer]:
    """Write a file that appears whole or not at all, or (for None) CSV on standard output."""
    if path is None:
        with _standard_output() as stream:
            yield Writer(_start_delimited(stream, columns, ","))
        return
    start = _FORMATS.get(path.suffix.lower())
    if start is None:
        raise TermKernelError(f"{path}: the name must end in one of {', '.join(_FORMATS)}.")
    if path.is_dir():
        raise TermKernelError(f"{path} is a folder. Name a file.")
    try:
        with atomic_path(path) as scratch:
            scratch.touch()  # fails now, and not after the work, if the folder is read-only
            with start(scratch, columns) as write:
                yield Writer(write)
    except OSError as error:
        raise TermKernelError(f"{path} cannot be written: {error.strerror or error}.") from None


@contextmanager
def _standard_output() -> Iterator[TextIO]:
    """Give UTF-8 and LF whatever the locale."""
    sys.stdout.flush()
    stream = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="")
    try:
        yield stream
    finally:
        stream.detach()


def _start_delimited(stream: TextIO, columns: Sequence[str], delimiter: str) -> Write:
    writer = InertWriter(stream, delimiter)
    writer.write_row(columns)
    return lambda cells: writer.write_row(map(cell_text, cells))


@contextmanager
def _delimited(path: Path, columns: Sequence[str], delimiter: str) -> Iterator[Write]:
    with path.open("w", encoding="utf-8", newline="") as stream:
        yield _start_delimited(stream, columns, delimiter)


@contextmanager
def _json_lines(path: Path, columns: Sequence[str]) -> Iterator[Write]:
    keys = _distinct(columns)
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode

    def write(cells: Sequence[object]) -> None:
        stream.write(encode(dict(zip(keys, map(_finite, cells), strict=True))) + "\n")

    with path.open("w", encoding="utf-8", newline="") as stream:
        yield write


@contextmanager
def _workbook(path: Path, columns: Sequence[str]) -> Iterator[Write]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    number = 0

    def refuse(limit: str) -> TermKernelError:
        return TermKernelError(
            f"Row {number:,} is past xlsx's limit of {limit}. Write CSV instead."
        )

    def stored(value: object) -> object:
        if _is_native_to_sheets(value):
            return value
        text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))
        if len(text) > _CELL_CHARACTERS:
            raise refuse(f"{_CELL_CHARACTERS:,} characters in a cell")
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # never a formula
        return cell if text else None

    def write(cells: Sequence[object]) -> None:
        nonlocal number
        number += 1
        if number > _SHEET_ROWS:
            raise refuse(f"{_SHEET_ROWS:,} rows")
        sheet.append([stored(cell) for cell in cells])

    try:
        write(columns)
        yield write
    finally:
        sheet.close()
    book.save(path)


def _is_native_to_sheets(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) < _EXACT_INTEGERS
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)


def _finite(cell: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return cell_text(cell) or None
    return cell


def _distinct(columns: Sequence[str]) -> list[str]:
    """Number the repeats of a name, for formats in which a name is a key."""
    names: list[str] = []
    for column in columns:
        name, copy = column, 1
        while name in names or (copy > 1 and name in columns):
            copy += 1
            name = f"{column}_{copy}"
        names.append(name)
    return names


_FORMATS: dict[str, Callable[[Path, Sequence[str]], AbstractContextManager[Write]]] = {
    ".csv": partial(_delimited, delimiter=","),
    ".tsv": partial(_delimited, delimiter="\t"),
    ".jsonl": _json_lines,
    ".xlsx": _workbook,
    ".parquet": lambda path, columns: write_parquet(path, _distinct(columns)),
}
