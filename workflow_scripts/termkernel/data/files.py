"""Reading several files as one, each with the columns of those before it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from termkernel.data.answered_sheets import (
    check_blank_random_rows,
    is_answered_sheet,
    may_say_none,
    with_no_class,
    with_review_marks,
)
from termkernel.data.coders import as_votes_of_file, check_coder_columns, review_votes
from termkernel.data.columns import (
    USUAL_NAMES,
    MissingColumnError,
    columns_named,
    find_column,
    find_label_columns,
    find_text_columns,
    names_as_before,
)
from termkernel.data.dataset import Document, Part
from termkernel.data.fingerprint import corpus_files
from termkernel.data.merging import merge, review_sheet, with_rulings
from termkernel.data.options import Choices
from termkernel.data.records import Key, Layout, Record
from termkernel.data.rows import folder_records, has_column, table_records
from termkernel.data.sheets import AGREED, BATCH, LABEL_WAS, PICKED, SOURCE, sheet_kind
from termkernel.errors import NoLabelsError, TermKernelError
from termkernel.io.notes import Notes
from termkernel.io.opening import open_table
from termkernel.io.table import Reading, Table, folded
from termkernel.options import option

SHEET_READING = Reading(expected=[SOURCE, PICKED, BATCH, LABEL_WAS])


@dataclass
class Files:
    text_columns: Sequence[str] = ()  # the first names that they had
    label_columns: Sequence[str] = ()
    class_names: Sequence[str] = ()  # what the labels 0, 1, ... stand for, if a file says so
    records: list[Record] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    on_all: Notes = field(default_factory=lambda: Notes("The labels"))  # of no single file

    @property
    def name(self) -> str:
        return " + ".join(layout.table.name for layout in self.layouts)

    @property
    def notes(self) -> list[str]:
        return [note for notes in self._all_notes for note in notes]

    @property
    def warnings(self) -> list[str]:
        return [warning for notes in self._all_notes for warning in notes.warnings]

    @property
    def documents(self) -> list[Document]:
        return [record.document for record in self.records]

    @property
    def _all_notes(self) -> list[Notes]:
        return [*(layout.table.notes for layout in self.layouts), self.on_all]


def read_files(
    paths: Sequence[Path], choices: Choices, side: Part, labelled: bool, before: Files | None = None
) -> Files:
    """A single file must have labels if they are needed; one of several may have none."""
    files = before or Files()
    check_files(paths)
    parts = []
    for path in paths:
        reading = choices.reading([*files.text_columns, *files.label_columns])
        with open_one_of(paths, path, reading) as table:
            if path.is_dir():
                layout = Layout(table, find_text_columns(table, ()))
                records = folder_records(layout, side)
            else:
                layout = _layout(table, choices, files, labelled and len(paths) == 1)
                files.class_names = _class_names(layout) or files.class_names
                whole = side == "train" and not files.label_columns
                records = table_records(layout, choices, side, whole, files.class_names)
        if not table.plain:
            files.text_columns = files.text_columns or layout.names(layout.text)
            if not layout.has_coder_columns:  # a file to test on will not have those
                files.label_columns = files.label_columns or layout.names(layout.label)
        parts.append((layout, with_review_marks(layout, records)))
    # A sheet was made from the other files, so its answers come after theirs.
    for layout, records in sorted(parts, key=lambda part: is_answered_sheet(*part)):
        _add(files, layout, records, choices)
    check_blank_random_rows(files.name, files.documents, choices)
    if choices.group_column:
        _check_groups(files, choices.group_column)
    if choices.coders:
        check_coder_columns(files.layouts, choices.coder_columns)
        review_votes(files.records, files.layouts, files.on_all)
    return files


def _add(files: Files, layout: Layout, records: list[Record], choices: Choices) -> None:
    if may_say_none(layout):
        records = with_no_class(records, files.records, choices)
    if layout.sheet:
        records = with_rulings(records)
    if choices.coders:
        records = as_votes_of_file(records)
    if files.layouts and layout.sheet and records:
        review_sheet(files.records, records, bool(choices.listed_classes))
    if files.layouts:
        merge(files.records, records, choices.id_column, choices.group_column)
    else:
        files.records = records
    files.layouts.append(layout)


def check_files(paths: Sequence[Path]) -> None:
    """Refuse a missing, huge or repeated file before any is parsed."""
    for position, path in enumerate(paths):
        corpus_files(path)
        if any(path.samefile(other) for other in paths[:position]):
            raise TermKernelError(f"{path} is named twice.")


@contextmanager
def open_one_of(paths: Sequence[Path], path: Path, reading: Reading) -> Iterator[Table]:
    """Open one of the files that are read together. Two of one name go by their whole paths."""
    with open_table(path, _unless_sheet(path, reading)) as table:
        if sum(other.name == path.name for other in paths) > 1:
            table.notes.name = str(path)
        yield replace(table, name=table.notes.name)


def _unless_sheet(path: Path, reading: Reading) -> Reading:
    """What was said of the form of the user's files does not hold for a sheet that we wrote."""
    form = reading.encoding, reading.sheet, reading.quote, reading.no_header, reading.skip_rows
    if not path.is_file() or not any(form):
        return reading
    for tab in dict.fromkeys([reading.sheet, None]):  # ours lack the tab that --sheet names
        as_sheet = SHEET_READING._replace(sheet=tab, keep_empty_rows=reading.keep_empty_rows)
        with suppress(TermKernelError), open_table(path, as_sheet) as table:
            return as_sheet if sheet_kind(table) else reading
    return reading


def _class_names(layout: Layout) -> Sequence[str]:
    table = layout.table
    if len(layout.label) != 1 or table.columns[layout.label[0]] not in table.class_names:
        return ()
    table.notes.add("the classes' names are from the file's metadata, and -1 is no label")
    return table.class_names[table.columns[layout.label[0]]]


def _check_groups(files: Files, group_column: str) -> None:
    """A row may get its group from any of the files, but a labelled row must get one."""
    labelled = [layout.table for layout in files.layouts if layout.label]
    if labelled and not any(has_column(layout.table, group_column) for layout in files.layouts):
        find_column(labelled[0], group_column, "group_column")  # raises the usual error
    for record in files.records:
        if not labelled or not record.document.labelled or record.document.group:
            continue
        if Key(folded(group_column)) not in record.cells:  # a blank cell is the user's choice
            what = f"labelled rows to which no file gives a '{group_column}', each its own group"
            record.layout.table.notes.count(what, record.row.number, warn=True)


def _layout(table: Table, choices: Choices, before: Files, labelled: bool) -> Layout:
    if table.plain and labelled:
        raise NoLabelsError(
            f"{table.name} is plain text with no labels. If its lines hold columns, set "
            f"{option('no_header', True)} and choose them by number, as in "
            f"{option('text', '1')} and {option('label', '2')}."
        )
    find = partial(find_text_columns, table)
    try:
        text = find(names_as_before(table, choices.text, before.text_columns, find))
    except MissingColumnError:
        if choices.text or before.text_columns or not choices.has_fields:
            raise
        text = []  # a table may be all numbers
    find = partial(find_label_columns, table, text=text)
    if sheet_kind(table) == "check" and has_column(table, AGREED):
        return Layout(table, text, find([AGREED]))
    if present := [name for name in choices.coder_columns if has_column(table, name)]:
        return Layout(table, text, find(present), has_coder_columns=True)
    try:
        label = find(names_as_before(table, choices.label, before.label_columns, find))
    except MissingColumnError as error:
        if labelled and not choices.label:
            raise NoLabelsError(error) from None
        if (
            labelled
            or sheet_kind(table)
            or (choices.label and columns_named(table, USUAL_NAMES[1]))
        ):
            raise
        label = []
    return Layout(table, text, label)
