"""The rows to predict or count. They are never merged: as many come out as went in, in order."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from termkernel.corpus.bookkeeping import sheet_kind
from termkernel.corpus.choices import Choices
from termkernel.corpus.columns import find_column, find_text_columns, names_as_before, text_reader
from termkernel.corpus.fields import Content, Field
from termkernel.corpus.files import check_files, open_one_of
from termkernel.corpus.records import Key, Layout
from termkernel.corpus.streamed_fields import cells_of, with_contents
from termkernel.errors import TermKernelError
from termkernel.progress import progress
from termkernel.storage.spreadsheet import Dialect
from termkernel.tables.notes import Notes
from termkernel.tables.opening import open_table
from termkernel.tables.table import Reading, Row, Table, tidy

FILE_COLUMN = "from_file"
Rows = Iterator[tuple[Row, Content]]
RowReader = Callable[[Table], Iterator[tuple[Row, Any]]]  # each row, with what is read of it


@dataclass
class TextStream:
    table: Table  # its columns are those of the rows
    rows: Iterator[tuple[Row, Any]]  # once it is open, each with its `Content`
    files: list[Table] = field(default_factory=list)  # if there are several: those read so far

    @property
    def notes(self) -> list[str]:
        return [note for table in (*self.files, self.table) for note in table.notes]

    @property
    def warnings(self) -> list[str]:
        return [each for table in (*self.files, self.table) for each in table.notes.warnings]

    def values(self, column: str, setting: str, rows: Rows) -> Iterator[str]:
        """Each row's cell in the column that `setting` names."""
        index = find_column(self.table, column, setting)
        return (tidy(row.cells[index]).removesuffix(" 00:00:00") for row, _ in rows)


@contextmanager
def open_texts(
    sources: Sequence[Path],
    choices: Choices,
    trained_on: Sequence[str],
    fields: Sequence[Field],
    keep_empty_rows: bool = False,
    quiet: bool = False,
) -> Iterator[TextStream]:
    """Stream the files, or without any, standard input.

    `trained_on` are a model's text columns, and `fields` its fields, if it reads more than a text.
    """
    if not sources and sys.stdin.isatty():
        raise TermKernelError("Name the file with the texts, or pipe it in.")
    expected = [field.name for field in fields] or trained_on
    reading = choices.reading(expected)._replace(keep_empty_rows=keep_empty_rows)
    read: RowReader = partial(_with_texts, named=choices.text, trained_on=trained_on)
    if fields or choices.vectors:
        read = partial(cells_of, fields=fields, choices=choices)

    with ExitStack() as stack:
        if len(sources) > 1:
            stream = _one_after_another(sources, reading, read)
        else:
            opened = (
                open_one_of(sources, sources[0], reading) if sources else open_table(None, reading)
            )
            table = stack.enter_context(opened)
            stream = TextStream(table, progress(read(table), "Rows", wanted=not quiet))
        if fields:
            stream.rows = with_contents(stream.rows, fields, choices.vector_file)
        yield stream


def _with_texts(table: Table, named: Sequence[str], trained_on: Sequence[str]) -> Rows:
    find = partial(find_text_columns, table)
    text_of = text_reader(table, find(names_as_before(table, named, trained_on, find)))
    return ((row, Content(text_of(row.cells))) for row in table.rows)


def _one_after_another(sources: Sequence[Path], reading: Reading, read: RowReader) -> TextStream:
    """The table has every file's columns, and one for the file's name."""
    check_files(sources)
    columns: dict[Key, str] = {}
    heads = []
    for source in sources:  # the headers first, so that a fault shows before any output
        with open_one_of(sources, source, reading) as table:
            read(table)
            heads.append(table)
        for key, name in zip(Layout(table).keys, table.columns, strict=True):
            columns.setdefault(key, name)
    file_column = FILE_COLUMN
    while Key(file_column) in columns:
        file_column = f"new_{file_column}"
    files: list[Table] = []

    def rows() -> Rows:
        for source in sources:
            with open_one_of(sources, source, reading) as table:
                files.append(table)
                keys = Layout(table).keys
                for row, content in read(table):
                    cells = dict(zip(keys, row.cells, strict=True))
                    yield Row(row.number, [*map(cells.get, columns), table.name]), content

    notes = Notes(" + ".join(table.name for table in heads))
    sheets = [table.name for table in heads if sheet_kind(table)]
    if sheets and len(sheets) < len(heads):
        notes.warn(
            f"no rows are merged here, so those of {', '.join(sheets)} count again if they came "
            "from another of these files. If so, leave the sheets out"
        )
    dialect = heads[0].origin if isinstance(heads[0].origin, Dialect) else None
    whole = Table(notes.name, [*columns.values(), file_column], iter(()), notes, origin=dialect)
    return TextStream(whole, rows(), files)
