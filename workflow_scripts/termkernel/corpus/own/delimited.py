"""CSV and TSV, and plain text with a document on each line."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from typing import NamedTuple

from termkernel.corpus.own import limits
from termkernel.corpus.own.cells import Row, Table
from termkernel.corpus.own.header import HEAD_ROWS, find_header, headed_table, known_names
from termkernel.corpus.own.notes import Notes
from termkernel.errors import TermKernelError

_DELIMITERS = ",\t;|"
_ONE_COLUMN = "\x1f"  # a delimiter that text does not hold, so that bare commas stay text
_SAMPLE_LINES = 3 * HEAD_ROWS


class _Layout(NamedTuple):
    delimiter: str
    known: int = 0  # the header's names that are expected or obvious
    agreement: float = 0  # the share of rows that are as wide as the header
    width: int = 1
    padded: bool = False  # the header has a space after each delimiter


def delimited_table(
    lines: Iterator[str], name: str, expect: Sequence[str], notes: Notes, suffix: str | None
) -> Table:
    """Read a table. A .txt file, or a pipe (no `suffix`), may turn out to be plain text."""
    csv.field_size_limit(limits.MAX_DOCUMENT_CHARACTERS)
    sample = list(islice(lines, _SAMPLE_LINES))
    lines = chain(sample, lines)
    layout = _sniff(sample, expect)
    # Excel saves "Unicode text" as a table with the suffix .txt.
    is_clearly_table = layout.known and layout.width > 1 and layout.agreement > 0.5
    is_bare_pipe = suffix is None and not layout.known and layout.width == 1
    if (suffix == ".txt" and not is_clearly_table) or (is_bare_pipe and sample):
        notes.add("read as plain text, one document on each line")
        rows = (Row(number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
        return Table(name, ["text"], rows, notes, plain=True)
    records = _records(lines, layout, name, notes)
    return headed_table(name, list(islice(records, HEAD_ROWS)), records, expect, notes)


def _sniff(sample: list[str], expect: Sequence[str]) -> _Layout:
    """Choose the delimiter by the header it gives: in prose, the commonest one is always ","."""
    layouts = [_try_delimiter(sample, delimiter, expect) for delimiter in _DELIMITERS]
    plausible = [
        each for each in layouts if each.width > 1 and (each.known or each.agreement > 0.5)
    ]
    plausible.append(_try_delimiter(sample, _ONE_COLUMN, expect)._replace(agreement=0))
    return max(plausible, key=lambda layout: (layout.known, layout.agreement, layout.width))


def _try_delimiter(sample: list[str], delimiter: str, expect: Sequence[str]) -> _Layout:
    head: list[Row] = []
    reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # reported with its row when the file is read
        for cells in islice(reader, HEAD_ROWS):
            head.append(Row(len(head) + 1, cells))
    header = find_header(head, expect)
    if header is None:
        return _Layout(delimiter)
    width = len(header.cells)
    agreeing = [len(row.cells) == width for row in head[header.number :] if row.cells] or [True]
    agreement = sum(agreeing) / len(agreeing)
    line = sample[header.number - 1]
    padded = line.count(f"{delimiter} ") == line.count(delimiter) > 0
    return _Layout(delimiter, known_names(header, expect), agreement, width, padded)


def _records(lines: Iterator[str], layout: _Layout, name: str, notes: Notes) -> Iterator[Row]:
    """Parse strictly: the lenient parser lets one stray quote swallow the rows below it."""
    record: list[str] = []
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            record.append(line)
            yield line

    def parse() -> Iterator[list[str]]:
        return csv.reader(
            feed(), delimiter=layout.delimiter, skipinitialspace=layout.padded, strict=True
        )

    reader = parse()
    for number in count(1):
        record.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cells = _split_padded("".join(record), layout)
            if not cells:
                cells = _split_unquoted(record, layout)
                if not cells:
                    raise _unreadable(f"{name}, row {number}", error) from None
                notes.count("rows with irregular quotes, read as they stand", number)
                put_back.extendleft(reversed(record[1:]))
            reader = parse()
        else:
            if len(cells) > layout.width:
                cells = _split_padded("".join(record), layout) or cells
            elif len(record) > 1 and all(_is_whole_tsv_row(line, layout) for line in record):
                notes.count("rows in which a stray quote may have joined several rows", number)
        yield Row(number, cells)


def _split_unquoted(record: list[str], layout: _Layout) -> list[str]:
    """Split the first line of a badly quoted record, if it is clearly a row of its own."""
    line = record[0].rstrip("\r\n")
    cells = line.split(layout.delimiter)
    # Many programs write TSV without quoting; in CSV, an open quote is a fault.
    unquoted = len(record) == 1 and line.count('"') % 2 == 0
    return cells if len(cells) == layout.width and (unquoted or layout.delimiter == "\t") else []


def _split_padded(record: str, layout: _Layout) -> list[str]:
    """Split a record that has spaces outside its quotes, as in `7, "late, again" , post`."""
    delimiter = re.escape(layout.delimiter)
    cell = re.compile(rf' *"((?:[^"]|"")*+)" *{delimiter}|(?! *")([^{delimiter}]*){delimiter}')
    record = record.rstrip("\r\n") + layout.delimiter
    cells, position = [], 0
    while match := cell.match(record, position):
        cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        position = match.end()
    return cells if position == len(record) and len(cells) == layout.width else []


def _is_whole_tsv_row(line: str, layout: _Layout) -> bool:
    return layout.delimiter == "\t" and line.count("\t") == layout.width - 1


def _unreadable(place: str, error: csv.Error) -> TermKernelError:
    if "field limit" in str(error):
        return TermKernelError(f"{limits.too_long(place)} Is a closing quote missing?")
    return TermKernelError(
        f"{place}: a quoted cell is not closed properly. End it with a quote, and write a quote "
        'inside it as "".'
    )
