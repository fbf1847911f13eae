"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from typing import Any

from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.header import HEAD_ROWS, find_header, fitness, headed_table
from termkernel.io.notes import Notes
from termkernel.io.spreadsheet import Dialect
from termkernel.io.table import Reading, Row, Table
from termkernel.options import option

DELIMITERS = ",\t;|"
_ONE_COLUMN = "\x1f"  # a delimiter that text does not hold, so that bare commas stay text
_SNIFFED_CHARACTERS = 20_000


def delimited_table(
    lines: Iterator[str], sample: list[str], encoding: str, reading: Reading, notes: Notes
) -> Table:
    """`sample` repeats the first of the `lines`."""
    csv.field_size_limit(limits.MAX_DOCUMENT_CHARACTERS)
    quote = reading.quote or '"'
    if len(quote) > 1 and quote.lower() != "none":
        raise TermKernelError(f"{option('quote')} takes one sign, or none, not '{quote}'.")
    options: dict[str, Any] = {"quoting": csv.QUOTE_NONE} if quote[1:] else {"quotechar": quote}
    headers = {each: _header(sample, reading, delimiter=each, **options) for each in DELIMITERS}
    delimiter = _delimiter(headers, "".join(sample), reading)
    header = headers[delimiter]
    width = len(header.cells)
    line = "".join(sample[header.number - 1 : header.number])
    options["delimiter"] = delimiter if width > 1 else _ONE_COLUMN
    options["skipinitialspace"] = line.count(f"{delimiter} ") == line.count(delimiter) > 0
    newline = "\r\n" if line.endswith("\r\n") else "\n"
    origin = Dialect(
        delimiter if width > 1 else ",", options.get("quotechar", '"'), newline, encoding
    )
    from_r = line.strip() == delimiter.join(f'"{name}"' for name in header.cells)
    return headed_table(_records(lines, options, width, notes), reading, notes, origin, from_r)


def _header(sample: list[str], reading: Reading, **options: Any) -> Row:
    head: list[Row] = []
    with suppress(csv.Error):  # reported with its row when the file is read
        for cells in islice(csv.reader(sample, skipinitialspace=True, **options), HEAD_ROWS):
            head.append(Row(len(head) + 1, cells))
    return find_header(head, reading) or Row(0, [])


def _delimiter(headers: dict[str, Row], sample: str, reading: Reading) -> str:
    """Of the delimiters that give the fittest header, take the one that suits the rows."""
    scores = {each: fitness(row.cells, reading) for each, row in headers.items()}
    fittest = [each for each in scores if scores[each] == max(scores.values())]
    splitting = [each for each in fittest if len(headers[each].cells) > 1] or fittest[:1]
    if len(splitting) == 1:
        return splitting[0]
    import clevercsv  # slow to import

    start = sample[:_SNIFFED_CHARACTERS].replace("\0", "")  # clevercsv fails on a null
    dialect = clevercsv.Detector().detect(start, splitting)
    return (dialect and dialect.delimiter) or splitting[0]


def _records(
    lines: Iterator[str], options: dict[str, Any], width: int, notes: Notes
) -> Iterator[Row]:
    """Parse strictly: the lenient parser lets one stray quote swallow the rows below it."""
    record: list[str] = []
    put_back: deque[str] = deque()
    delimiter = options["delimiter"]
    quote = options.get("quotechar", '"')

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            record.append(line)
            yield line

    def is_whole_row(line: str) -> bool:
        """Many programs write TSV without quoting; in CSV, an open quote is a fault."""
        closed = len(record) == 1 and line.count(quote) % 2 == 0
        cells = line.rstrip("\r\n").split(delimiter)
        fits = len(cells) == width or cells[width:] == [""]  # some end each row with a delimiter
        return fits and (closed or delimiter == "\t")

    for number in count(1):
        record.clear()
        cells = None
        fault = ""
        try:
            cells = next(csv.reader(feed(), strict=True, **options))
        except StopIteration:
            return
        except csv.Error as error:
            fault = str(error)
        if cells is None or len(cells) > width:
            cells = _without_padding("".join(record), options, width) or cells
        if (
            is_whole_row(record[0])
            if cells is None
            else record[1:] and all(map(is_whole_row, record))
        ):
            notes.count("rows with irregular quotes, read as they stand", number)
            cells = record[0].rstrip("\r\n").split(delimiter)
            put_back.extendleft(reversed(record[1:]))
        if cells is None:
            raise _unreadable(f"{notes.name}, row {number}", fault)
        yield Row(number, cells)


def _without_padding(record: str, options: dict[str, Any], width: int) -> list[str] | None:
    """Split a record that has spaces outside its quotes, as in `7, "late, again" , post`."""
    delimiter = re.escape(options["delimiter"])
    quote = re.escape(options.get("quotechar", '"'))
    tight = re.sub(rf"(?<={quote}) +(?={delimiter}|\s*\Z)", "", record)
    options = {**options, "skipinitialspace": True}
    with suppress(csv.Error):
        cells = next(csv.reader([tight], strict=True, **options))
        return cells if len(cells) == width else None
    return None


def _unreadable(place: str, fault: str) -> TermKernelError:
    if "field limit" in fault:
        return TermKernelError(f"{limits.too_long(place)} Is a closing quote missing?")
    return TermKernelError(
        f"{place}: a quoted cell is not closed properly. End it with a quote, and double any quote "
        f"inside it. If the file does not quote its cells, set {option('quote', 'none')}."
    )
