"""Opening files for a saved model, with the columns that it was trained on."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from termkernel.corpus.columns import find_text_columns, join_text, names_as_before
from termkernel.corpus.documents import Document
from termkernel.corpus.files import Files, read_files, reading_for
from termkernel.corpus.records import columns_of
from termkernel.corpus.rows import Choices
from termkernel.errors import TermKernelError
from termkernel.model.model import Model
from termkernel.progress import progress
from termkernel.storage.spreadsheet import Dialect
from termkernel.tables.folders import text_files
from termkernel.tables.notes import Notes
from termkernel.tables.opening import open_table
from termkernel.tables.table import Row, Table

Sources = Sequence[Path]  # none is standard input


@contextmanager
def open_texts(
    model: Model, sources: Sources, choices: Choices, raw: bool = False, quiet: bool = False
) -> Iterator[tuple[Table, Iterator[tuple[Row, str]]]]:
    """One file is streamed. Several are read whole, to find the rows that they share."""
    if not sources and sys.stdin.isatty():
        raise TermKernelError("Name the file with the texts, or pipe it in.")
    if sources[1:]:
        yield _as_one(_read(model, sources, choices, labelled=False))
        return
    reading = reading_for(choices, model.text_columns)._replace(keep_empty_rows=raw)
    with open_table(sources[0] if sources else None, reading) as table:
        find = partial(find_text_columns, table)
        columns = find(names_as_before(table, choices.text, model.text_columns, find))
        rows = progress(table.rows, "Rows", wanted=not quiet)
        yield table, ((row, join_text(row.cells, columns)) for row in rows)


def read_labelled(model: Model, sources: Sources, choices: Choices) -> tuple[list[Document], Files]:
    if not sources:
        raise TermKernelError("evaluate reads no standard input: save the rows, and name the file.")
    files = _read(model, sources, choices, labelled=True)
    if not (labelled := [document for document in files.documents if document.labelled]):
        raise TermKernelError(f"{files.name} has no rows with both a text and a label.")
    return labelled, files


def files_in(sources: Iterable[Path], target: Path) -> list[Path]:
    """The inputs that an existing `target` must not be."""
    folders = [source for source in sources if source.is_dir() and target.exists()]
    return [*sources, *(file for each in folders for _, file in text_files(each, Notes("")))]


def say(notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
    sys.stderr.writelines(f"{line}\n" for line in (*notes, *(f"Warning: {w}" for w in warnings)))


def _read(model: Model, sources: Sources, choices: Choices, labelled: bool) -> Files:
    choices = choices._replace(separator=choices.separator or model.separator)
    before = Files(model.text_columns, model.label_columns)
    return read_files(sources, choices, "test" if labelled else "train", labelled, before)


def _as_one(files: Files) -> tuple[Table, Iterator[tuple[Row, str]]]:
    columns, origin = columns_of(files.layouts), files.layouts[0].table.origin
    say(files.notes)
    own = origin if isinstance(origin, Dialect) else None
    table = Table(files.name, list(columns.values()), iter(()), Notes(files.name), origin=own)
    rows = (Row(n, [*map(r.cells.get, columns)]) for n, r in enumerate(files.records, 2))
    return table, zip(rows, (record.document.text for record in files.records), strict=True)
