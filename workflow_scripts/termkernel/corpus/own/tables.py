"""Opening any of the input formats as one stream of rows."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from termkernel.corpus.own.cells import Row, Table
from termkernel.corpus.own.decoding import read_lines
from termkernel.corpus.own.delimited import delimited_table
from termkernel.corpus.own.folders import folder_table
from termkernel.corpus.own.json_lines import json_table
from termkernel.corpus.own.notes import Notes
from termkernel.corpus.own.parquet import open_parquet
from termkernel.errors import TermKernelError

_SURVEYED_LINES = 1_000  # of JSON Lines from a pipe, to learn the keys
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as xlsx or CSV",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"%PDF-": "a PDF. Save its text as a table or as text files",
}


@contextmanager
def open_table(
    path: Path | None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expect: Sequence[str] = (),
) -> Iterator[Table]:
    """Open a file, a folder or (for None) standard input. `expect` helps to find the header."""
    with ExitStack() as stack:
        with reporting_os_errors(path):
            table = _open(path, encoding, sheet, expect, stack)
        yield replace(table, rows=_guarded(table.rows, path))


@contextmanager
def reporting_os_errors(path: Path | None) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise TermKernelError(f"{error.filename or path} does not exist.") from None
    except OSError as error:
        name = error.filename or path or "standard input"
        raise TermKernelError(f"{name} cannot be read: {error.strerror or error}.") from None


def _guarded(rows: Iterator[Row], path: Path | None) -> Iterator[Row]:
    with reporting_os_errors(path):
        yield from rows


def _open(
    path: Path | None,
    encoding: str | None,
    sheet: str | None,
    expect: Sequence[str],
    stack: ExitStack,
) -> Table:
    if path is None:
        return _text_table(sys.stdin.buffer, None, encoding, expect, stack)
    if path.is_dir():
        return folder_table(path, encoding)
    stream = stack.enter_context(path.open("rb"))
    magic = stream.peek(8)  # more reliable than the suffix
    if magic.startswith(b"PK\x03\x04"):
        from termkernel.corpus.own.workbook import open_workbook  # openpyxl is slow to import

        return stack.enter_context(open_workbook(path, sheet, expect))
    if magic.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
        return stack.enter_context(open_parquet(path))
    for signature, kind in _OTHER_FORMATS.items():
        if magic.startswith(signature):
            raise TermKernelError(f"{path.name} is {kind}.")
    return _text_table(stream, path, encoding, expect, stack)


def _text_table(
    stream: BinaryIO,
    path: Path | None,
    encoding: str | None,
    expect: Sequence[str],
    stack: ExitStack,
) -> Table:
    name = path.name if path else "standard input"
    suffix = path.suffix.lower() if path else None
    notes = Notes(name)
    lines = read_lines(stream, name, encoding, notes)
    head = list(islice(lines, _SURVEYED_LINES))
    lines = chain(head, lines)
    first = next(filter(None, map(str.strip, head)), "")
    if suffix not in _JSON_SUFFIXES and not first.replace(" ", "").startswith(('{"', '[{"')):
        return delimited_table(lines, name, expect, notes, suffix)
    if path is None or not stream.seekable():
        return json_table(head, lines, name, notes)
    survey = read_lines(stack.enter_context(path.open("rb")), name, encoding, Notes(name))
    return json_table(survey, lines, name, notes)
