"""Handing a table back with more columns, in the format that the target's suffix names."""

import io
import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

from termkernel.control_characters import visible
from termkernel.errors import TermKernelError
from termkernel.io.decoding import MARKED
from termkernel.io.edits import keeping_edits
from termkernel.io.numbered import TABLE_SUFFIXES
from termkernel.io.parquet import extend_parquet, write_parquet
from termkernel.io.ris import write_ris
from termkernel.io.saving import reporting_full_disk
from termkernel.io.spreadsheet import Dialect, RowWriter
from termkernel.io.table import Row, SheetOrigin, Table, cell_text

Results = Iterable[tuple[Row, Sequence[object]]]  # each row of a table, and its added cells
Offers = Mapping[int, Sequence[str]]  # for some columns, the values that their cells offer


class Written(NamedTuple):
    escaped: int  # the cells that got an apostrophe, lest a spreadsheet run them
    kept: Path | None = None  # the copy of an edited file that was replaced


def write_table(
    target: Path | None,
    table: Table,
    added: Mapping[str, type],
    results: Results,
    raw: bool,
    offers: Offers | None = None,
) -> Written:
    """Write a file that appears whole or not at all, or (for None) CSV on standard output.

    With `offers`, a new workbook is laid out as one to fill in.
    """
    header = [*table.columns, *added]
    rows: Iterator[Sequence[object]] = ([*row.cells, *cells] for row, cells in results)
    if target is None:
        return Written(_print_table(chain([header], rows), raw))
    suffix = check_suffix(target)
    origin = table.origin
    escaped = 0
    with keeping_edits(target) as output:
        if suffix in (".csv", ".tsv"):
            dialect = _dialect(table, suffix)
            with output.scratch.open("w", encoding=dialect.encoding, newline="") as file:
                escaped = _write_delimited(file, dialect, chain([header], rows), raw)
        elif suffix == ".jsonl":
            _write_json_lines(output.scratch, distinct_names(header), rows)
        elif suffix == ".ris":
            write_ris(output.scratch, header, rows)
        elif suffix == ".parquet" and isinstance(origin, Path):
            extend_parquet(origin, output.scratch, added, (cells for _, cells in results))
        elif suffix == ".parquet":
            own = [str if table.plain or isinstance(origin, Dialect) else None] * len(table.columns)
            kinds = zip(distinct_names(header), [*own, *added.values()], strict=True)
            write_parquet(output.scratch, dict(kinds), rows)
        elif isinstance(origin, SheetOrigin):
            from termkernel.io.workbook_edits import extend_workbook  # openpyxl is slow to import

            by_row = {row.number: cells for row, cells in results}
            extend_workbook(table, output.scratch, list(added), by_row)
        else:
            from termkernel.io.workbooks import write_workbook

            write_workbook(output.scratch, chain([header], rows), offers)
    return Written(escaped, output.kept)


def check_suffix(target: Path) -> str:
    if (suffix := target.suffix.lower()) not in TABLE_SUFFIXES:
        raise TermKernelError(f"{target}: the name must end in one of {', '.join(TABLE_SUFFIXES)}.")
    return suffix


def _print_table(rows: Iterable[Sequence[object]], raw: bool) -> int:
    if sys.stdout.isatty():  # a file or a pipe gets the cells as they are
        rows = ([visible(cell_text(cell)) for cell in cells] for cells in rows)
    with reporting_full_disk("Standard output"):
        sys.stdout.flush()
        stream = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="")
        try:
            return _write_delimited(stream, Dialect(), rows, raw)
        finally:
            stream.detach()


def _dialect(table: Table, suffix: str) -> Dialect:
    """The input's own, unless the suffix asks for another delimiter. Code pages become UTF-8."""
    own = table.origin if isinstance(table.origin, Dialect) else Dialect()
    if suffix == ".tsv":
        own = own._replace(delimiter="\t")
    elif own.delimiter == "\t" and not table.name.lower().endswith(".csv"):
        own = own._replace(delimiter=",")
    return own if own.encoding in MARKED else own._replace(encoding="utf-8")


def _write_delimited(
    stream: TextIO, dialect: Dialect, rows: Iterable[Sequence[object]], raw: bool
) -> int:
    writer = RowWriter(stream, dialect, raw)
    writer.write_rows(map(cell_text, cells) for cells in rows)
    return writer.escaped


def _write_json_lines(target: Path, keys: list[str], rows: Iterable[Sequence[object]]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
    with target.open("w", encoding="utf-8", newline="") as file:
        for cells in rows:
            file.write(encode(dict(zip(keys, map(_finite, cells), strict=True))) + "\n")


def _finite(cell: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return cell_text(cell) or None
    return cell


def distinct_names(columns: Sequence[str]) -> list[str]:
    """Number the repeats of a name, for formats in which a name is a key."""
    names: list[str] = []
    for column in columns:
        name = column
        copy = 1
        while name in names or (copy > 1 and name in columns):
            copy += 1
            name = f"{column}_{copy}"
        names.append(name)
    return names
