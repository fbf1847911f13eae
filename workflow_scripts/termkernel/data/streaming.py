"""The rows to predict or count, one by one. To predict, as many come out as went in, in order."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from termkernel.data.columns import (
    MissingColumnError,
    find_column,
    find_text_columns,
    names_as_before,
    text_reader,
)
from termkernel.data.dataset import Schema
from termkernel.data.fields import Content, Field
from termkernel.data.files import check_files, open_one_of, reading_of
from termkernel.data.kinds import Column, is_code, read_fields
from termkernel.data.records import Key, Layout
from termkernel.data.sheets import SOURCE, sheet_kind
from termkernel.data.table_fields import (
    column_names,
    lacking_column,
    read_vectors,
    vector_column,
    wrong_count,
)
from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes
from termkernel.io.opening import open_table
from termkernel.io.spreadsheet import Dialect
from termkernel.io.table import Row, Table, folded, tidy
from termkernel.options import ReadOptions
from termkernel.progress import progress

ROWS_AT_ONCE = 8192

FILE_COLUMN = "from_file"
Rows = Iterator[tuple[Row, Content]]
RowReader = Callable[[Table], Iterator[tuple[Row, Any]]]  # each row, with what is read of it


class Cells(NamedTuple):
    """Those of one row that a model reads."""

    place: str
    by_field: dict[str, object]


def cells_of(
    table: Table, fields: Sequence[Field], options: ReadOptions
) -> Iterator[tuple[Row, Cells]]:
    """A missing column is refused at once, before any row is asked for."""
    indices = {}
    for field, name in zip(fields, column_names(fields, options), strict=True):
        try:
            if name is not None:
                indices[field.name] = find_column(table, name, "column")
        except MissingColumnError:
            raise lacking_column(table.name, str(name)) from None
    return (
        (row, Cells(table.place(row), {name: row.cells[index] for name, index in indices.items()}))
        for row in table.rows
    )


def with_contents(
    rows: Iterator[tuple[Row, Cells]], fields: Sequence[Field], vector_file: Path | None
) -> Iterator[tuple[Row, Content]]:
    vectors = read_vectors(vector_file) if vector_file else ()
    done = 0
    batch = list(islice(rows, ROWS_AT_ONCE))
    while batch:
        following = list(islice(rows, ROWS_AT_ONCE))
        end = done + len(batch)
        if vector_file and (len(vectors) < end or (len(vectors) > end and not following)):
            raise wrong_count(
                vector_file, len(vectors), end + len(following) + sum(1 for _ in rows)
            )

        places = [cells.place for _, cells in batch]
        columns = {}
        for name in (field.name for field in fields):
            if vector_file and name not in batch[0][1].by_field:
                columns[name] = vector_column(name, vector_file, vectors[done:end], first=done)
            else:
                columns[name] = Column(
                    name, [each.by_field[name] for _, each in batch], places.__getitem__
                )
        contents, fields = read_fields(fields, columns)
        yield from zip((row for row, _ in batch), contents, strict=True)
        done, batch = end, following


@dataclass
class TextStream:
    table: Table  # its columns are those of the rows
    rows: Iterator[tuple[Row, Any]]  # once it is open, each with its `Content`
    files: Sequence[Table] = ()  # if there are several: those read so far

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
    options: ReadOptions,
    schema: Schema,
    keep_empty_rows: bool = False,
    quiet: bool = False,
    counting: bool = False,
) -> Iterator[TextStream]:
    """Stream the files, or without any, standard input, for a model with this `schema`.

    For `counting`, the rows that a sheet has from another of the files come only once.
    """
    if not sources and sys.stdin.isatty():
        raise TermKernelError("Name the file with the texts, or pipe it in.")
    fields = schema.fields
    expected = [field.name for field in fields] or schema.text_columns
    reading = reading_of(options, expected)._replace(keep_empty_rows=keep_empty_rows)
    read: RowReader = partial(_with_texts, named=options.text, trained_on=schema.text_columns)
    if fields or options.vectors:
        read = partial(cells_of, fields=fields, options=options)

    open_file = partial(open_one_of, sources, reading=reading, second_header=schema.second_header)
    with ExitStack() as stack:
        if len(sources) > 1:
            stream = _one_after_another(sources, open_file, read, counting)
        else:
            opened = open_file(sources[0]) if sources else open_table(None, reading)
            table = stack.enter_context(opened)
            stream = TextStream(table, progress(read(table), "Rows", wanted=not quiet))
        if fields:
            stream.rows = with_contents(stream.rows, fields, options.vector_file)
        yield stream


def _with_texts(table: Table, named: Sequence[str], trained_on: Sequence[str]) -> Rows:
    find = partial(find_text_columns, table)
    text_of = text_reader(table, find(names_as_before(table, named, trained_on, find)))
    return ((row, Content(text_of(row.cells))) for row in table.rows)


def _one_after_another(
    sources: Sequence[Path],
    open_file: Callable[[Path], AbstractContextManager[Table]],
    read: RowReader,
    counting: bool,
) -> TextStream:
    """The table has every file's columns, and one for the file's name."""
    check_files(sources)
    columns: dict[Key, str] = {}
    heads = []
    for source in sources:  # the headers first, so that a fault shows before any output
        with open_file(source) as table:
            read(table)
            heads.append(table)
        for key, name in zip(Layout(table).keys, table.columns, strict=True):
            columns.setdefault(key, name)
    file_column = FILE_COLUMN
    while Key(file_column) in columns:
        file_column = f"new_{file_column}"
    files: list[Table] = []

    def rows_of(source: Path) -> Iterator[tuple[str, Row, Any]]:
        """Each with the place that it first came from, since several sheets may list it."""
        with open_file(source) as table:
            files.append(table)
            keys = Layout(table).keys
            for row, content in read(table):
                cells = dict(zip(keys, row.cells, strict=True))
                origin = tidy(cells.get(Key(SOURCE))) or table.place(row)
                yield origin, Row(row.number, [*map(cells.get, columns), table.name]), content

    def rows() -> Rows:
        pairs = zip(sources, heads, strict=True)
        sheets = [source for source, head in pairs if counting and sheet_kind(head)]
        in_sheets: dict[str, dict[str, Any]] = defaultdict(dict)
        for origin, row, content in chain.from_iterable(map(rows_of, sheets)):
            in_sheets[_text_in(content)][origin] = row, content
        for _, row, content in chain.from_iterable(rows_of(x) for x in sources if x not in sheets):
            if in_sheets:
                in_sheets.pop(_text_in(content), None)
            yield row, content
        yield from (each for copies in in_sheets.values() for each in copies.values())

    notes = Notes(" + ".join(table.name for table in heads))
    dialect = heads[0].origin if isinstance(heads[0].origin, Dialect) else None
    whole = Table(notes.name, [*columns.values(), file_column], iter(()), notes, origin=dialect)
    return TextStream(whole, rows(), files)


def _text_in(content: Content | Cells) -> str:
    """A spreadsheet may have respelled a row's numbers and dates, so only its words count."""
    cells = content.by_field.values() if isinstance(content, Cells) else [content.text]
    return " ".join(folded(cell) for cell in cells if not is_code(cell)) or repr(
        list(map(tidy, cells))
    )
