"""Opening any of the input formats as one stream of rows."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from termkernel.errors import TermKernelError
from termkernel.storage.decoding import decoded
from termkernel.tables.delimited import DELIMITERS, delimited_table
from termkernel.tables.folders import folder_table, mail_table
from termkernel.tables.header import HEAD_ROWS, fitness
from termkernel.tables.json_lines import json_table, refuse_json_document
from termkernel.tables.lines import FASTTEXT_LABEL, fasttext_table, plain_table, read_lines
from termkernel.tables.mail import is_mail
from termkernel.tables.notes import Notes
from termkernel.tables.other_formats import refuse_other_formats
from termkernel.tables.parquet import open_parquet
from termkernel.tables.ris import is_ris, ris_table
from termkernel.tables.table import Reading, Row, Table

_SURVEYED_LINES = 1_000  # of JSON Lines from a pipe, to learn the keys


@contextmanager
def open_table(path: Path | None, reading: Reading) -> Iterator[Table]:
    """Open a file, a folder or (for None) standard input."""

    def rows() -> Iterator[Row]:
        with reporting_os_errors(path):
            yield from table.rows

    with ExitStack() as stack:
        with reporting_os_errors(path):
            table = _open(path, reading, stack)
        yield replace(table, rows=rows())


@contextmanager
def reporting_os_errors(path: Path | None) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise TermKernelError(f"{error.filename or path} does not exist.") from None
    except OSError as error:
        name = error.filename or path or "standard input"
        raise TermKernelError(f"{name} cannot be read: {error.strerror or error}.") from None


def _open(path: Path | None, reading: Reading, stack: ExitStack) -> Table:
    if path is None:
        return _text_table(sys.stdin.buffer, None, reading, stack)
    if path.is_dir():
        return folder_table(path, reading.encoding)
    stream = stack.enter_context(path.open("rb"))
    start = stream.peek()[:1000]  # more reliable than the suffix
    refuse_other_formats(path, start)
    if is_mail(path):
        return mail_table(path, reading.encoding)
    if start.startswith(b"PK\x03\x04"):
        from termkernel.tables.workbook import open_workbook  # openpyxl is slow to import

        return stack.enter_context(open_workbook(path, reading))
    if start.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
        return stack.enter_context(open_parquet(path))
    return _text_table(stream, path, reading, stack)


def _text_table(stream: BinaryIO, path: Path | None, reading: Reading, stack: ExitStack) -> Table:
    notes = Notes(path.name if path else "standard input")
    suffix = path.suffix.lower() if path else None
    text = stack.enter_context(decoded(stream, reading.encoding))
    rest = read_lines(text, notes)
    sample = list(islice(rest, _SURVEYED_LINES))
    lines = chain(sample, rest)
    first = next(filter(None, map(str.strip, sample)), "")

    if suffix == ".ris" or is_ris(sample):
        return ris_table(lines, notes)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\[?\s*\{\s*"', first):
        refuse_json_document(sample, notes.name, named_json=suffix == ".json")
        if not (path and stream.seekable()):
            return json_table(sample, lines, notes)
        again = stack.enter_context(path.open(encoding=text.encoding, newline=""))
        return json_table(read_lines(again, Notes(notes.name)), lines, notes)
    if path and FASTTEXT_LABEL.search(first) and not reading.no_header:
        return fasttext_table(lines, notes)
    if suffix in (None, ".txt") and first and not _is_table(sample, reading, piped=not path):
        return plain_table(lines, notes)
    return delimited_table(lines, sample, text.encoding, reading, notes)


def _is_table(sample: list[str], reading: Reading, piped: bool) -> bool:
    """Lines in a pipe or a .txt file are texts, unless they start with a header."""
    lines = [line for line in sample[:HEAD_ROWS] if line.strip()]
    if reading.no_header:
        return any(map(str.isdigit, (*reading.named, *reading.expected))) or "\t" in lines[0]
    for number, line in enumerate(lines):
        cells = [cell.strip("\"' \r\n") for cell in re.split(f"[{DELIMITERS}]", line)]
        named, known = fitness(cells, reading)
        if len(cells) == 1:
            found = piped and number == 0 and len(lines) > 1 and (named or known)
        elif re.search("[,;] ", line):  # prose, unless it has the very name that is wanted
            found = named or (number == 0 and any(fitness(cells, reading._replace(usual=()))))
        else:  # Excel saves "Unicode text" with tabs and the suffix .txt, titles and all
            found = named or (known and (number == 0 or (not piped and "\t" in line)))
        if found:
            return True
    return False
