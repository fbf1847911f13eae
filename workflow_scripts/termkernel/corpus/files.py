"""Reading several files as one, each with the columns of those before it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from termkernel.corpus.columns import (
    USUAL_NAMES,
    MissingColumnError,
    columns_named,
    find_label_columns,
    find_text_columns,
    names_as_before,
)
from termkernel.corpus.documents import Document, Part
from termkernel.corpus.fingerprint import corpus_files
from termkernel.corpus.merging import merge
from termkernel.corpus.records import SOURCE, Layout, Record, is_sheet
from termkernel.corpus.rows import Choices, folder_records, table_records
from termkernel.errors import TermKernelError
from termkernel.tables.opening import open_table
from termkernel.tables.table import Reading, Table

SHEET_READING = Reading(named=[SOURCE])


@dataclass
class Files:
    text_columns: Sequence[str] = ()  # the first names that they had
    label_columns: Sequence[str] = ()
    records: list[Record] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " + ".join(layout.table.name for layout in self.layouts)

    @property
    def notes(self) -> list[str]:
        return [note for layout in self.layouts for note in layout.table.notes]

    @property
    def documents(self) -> list[Document]:
        return [record.document for record in self.records]


def read_files(
    paths: Sequence[Path], choices: Choices, side: Part, labelled: bool, before: Files | None = None
) -> Files:
    """A single file must have labels if they are needed; one of several may have none."""
    files = before or Files()
    for place, path in enumerate(paths):
        corpus_files(path)  # refuses a huge corpus before any of it is parsed
        if any(path.samefile(other) for other in paths[:place]):
            raise TermKernelError(f"{path} is named twice.")
        reading = reading_for(choices, [*files.text_columns, *files.label_columns])
        with open_table(path, _unless_sheet(path, reading)) as table:
            if path.is_dir():
                layout, records = Layout(table, [1], ()), folder_records(table, side)
            else:
                layout = _layout(table, choices, files, labelled and len(paths) == 1)
                whole = side == "train" and not files.label_columns
                records = table_records(layout, choices, side, whole)
        if not table.plain:
            files.text_columns = files.text_columns or layout.names(layout.text)
            files.label_columns = files.label_columns or layout.names(layout.label)
        files.layouts.append(layout)
        if place:
            merge(files.records, records, by_id=bool(choices.id_column))
        else:
            files.records = records
    return files


def reading_for(choices: Choices, before: Sequence[str]) -> Reading:
    """Columns go by numbers in a table without a header, and by names in any other."""
    expected = [name for name in before if name.isdigit() == choices.no_header]
    return choices.reading._replace(expected=expected)


def _unless_sheet(path: Path, reading: Reading) -> Reading:
    """What was said of the form of the user's files does not hold for a sheet that we wrote."""
    if path.is_file() and (reading.encoding or reading.sheet or reading.quote or reading.no_header):
        with suppress(TermKernelError), open_table(path, SHEET_READING) as table:
            if is_sheet(table):
                return SHEET_READING
    return reading


def _layout(table: Table, choices: Choices, before: Files, labelled: bool) -> Layout:
    if table.plain and labelled:
        raise TermKernelError(
            f"{table.name} is plain text with no labels. If its lines hold columns, set "
            "--no-header and choose them by number, as in --text 1 --label 2."
        )
    find = partial(find_text_columns, table)
    text = find(names_as_before(table, choices.text, before.text_columns, find))
    find = partial(find_label_columns, table, text=text)
    try:
        label = find(names_as_before(table, choices.label, before.label_columns, find))
    except MissingColumnError:
        if labelled or is_sheet(table) or (choices.label and columns_named(table, USUAL_NAMES[1])):
            raise
        label = []
    return Layout(table, text, label)
