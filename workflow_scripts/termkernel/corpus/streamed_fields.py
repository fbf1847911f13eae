"""The fields of streamed rows. They are read in batches, whose cells explain each other."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from termkernel.corpus.choices import Choices
from termkernel.corpus.column_kinds import read_fields
from termkernel.corpus.column_values import Column
from termkernel.corpus.columns import MissingColumnError, find_column
from termkernel.corpus.fields import Content, Field
from termkernel.corpus.table_fields import column_names, lacking_column
from termkernel.corpus.vector_file import read_vectors, vector_column, wrong_count
from termkernel.tables.table import Row, Table

ROWS_AT_ONCE = 8192


class Cells(NamedTuple):
    """Those of one row that a model reads."""

    place: str
    by_field: dict[str, object]


def cells_of(
    table: Table, fields: Sequence[Field], choices: Choices
) -> Iterator[tuple[Row, Cells]]:
    """A missing column is refused at once, before any row is asked for."""
    indices = {}
    for field, name in zip(fields, column_names(fields, choices), strict=True):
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
