"""Reading several files as one, each with the columns of those before it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from operator import contains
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
    check_guessed_labels,
    columns_named,
    find_column,
    find_label_columns,
    find_text_columns,
    names_as_before,
)
from termkernel.data.dataset import Document, Part
from termkernel.data.fingerprint import corpus_files
from termkernel.data.merging import merge, merge_answers, review_sheet, with_rulings
from termkernel.data.overruling import demote_overruled
from termkernel.data.records import Key, Layout, Record
from termkernel.data.relabelling import Renamer
from termkernel.data.renaming import NO_RENAMING
from termkernel.data.rows import (
    KnownClasses,
    SizeCheck,
    answer_records,
    field_columns,
    folder_records,
    has_column,
    table_records,
)
from termkernel.data.sheets import AGREED, BATCH, LABEL_WAS, PICKED, SOURCE, sheet_kind
from termkernel.errors import NoLabelsError, TermKernelError
from termkernel.io.digest import digest
from termkernel.io.notes import Notes
from termkernel.io.opening import open_table
from termkernel.io.table import Reading, Table, folded
from termkernel.options import ReadOptions, option

MOST_NAMED_SHEETS = 2
SHEET_READING = Reading(expected=[SOURCE, PICKED, BATCH, LABEL_WAS])


@dataclass
class Files:
    text_columns: Sequence[str] = ()  # the first names that they had
    label_columns: Sequence[str] = ()
    class_names: Sequence[str] = ()  # what the labels 0, 1, ... stand for, if a file says so
    listed_classes: Sequence[str] = ()  # those of a list or a model, and their earlier names
    renamer: Renamer = field(default_factory=lambda: Renamer(NO_RENAMING))
    second_header: Sequence[str] = ()  # as in `Schema`
    check_size: SizeCheck | None = None
    with_answers: bool = True  # if not, a machine's column is read as if it were blank
    records: list[Record] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    on_all: Notes = field(default_factory=lambda: Notes("The labels"))  # of no single file

    @property
    def name(self) -> str:
        sheets = [layout for layout in self.layouts[1:] if layout.sheet]
        if len(sheets) <= MOST_NAMED_SHEETS:
            return " + ".join(layout.table.name for layout in self.layouts)
        others = (layout.table.name for layout in self.layouts if layout not in sheets)
        return " + ".join([*others, f"{len(sheets):,} sheets"])

    @property
    def documents(self) -> list[Document]:
        return [record.document for record in self.records]

    @property
    def known(self) -> KnownClasses:
        return KnownClasses(self.class_names, self.listed_classes, self.with_answers)

    @property
    def all_notes(self) -> list[Notes]:
        return [*(layout.table.notes for layout in self.layouts), self.on_all]


def read_files(
    paths: Sequence[Path], options: ReadOptions, side: Part, labelled: bool, files: Files
) -> None:
    """Add them to the `files`. One alone must have labels if they are needed."""
    check_files(paths)
    parts = []
    answers: dict[Layout, list[Record]] = {}
    for path in paths:
        reading = reading_of(options, [*files.text_columns, *files.label_columns])
        with open_one_of(paths, path, reading, files.second_header) as table:
            if path.is_dir():
                layout = Layout(table, find_text_columns(table, ()))
                records = folder_records(layout, side)
            elif len(paths) > 1 and (layout_of_answers := _only_answers(table, options, files)):
                answers[layout_of_answers] = answer_records(layout_of_answers, options, files.known)
                continue
            else:
                layout = _layout(table, options, files, labelled and len(paths) == 1)
                files.class_names = _class_names(layout) or files.class_names
                whole = side == "train" and not files.label_columns
                records = table_records(layout, options, side, whole, files.known, files.check_size)
                if whole and layout.label and not (options.label or layout.sheet):
                    cells = [record.row.cells[layout.label[0]] for record in records]
                    check_guessed_labels(table, layout.label[0], cells)
        if options.skip_rows:
            files.second_header = files.second_header or _second_header(layout)
        if not table.plain:
            files.text_columns = files.text_columns or layout.names(layout.text)
            if not layout.has_coder_columns:  # a file to test on will not have those
                files.label_columns = files.label_columns or layout.names(layout.label)
        parts.append((layout, with_review_marks(layout, records)))
    # A sheet was made from the other files, so its answers come after theirs.
    parts.sort(key=lambda part: is_answered_sheet(*part))
    for done, (layout, records) in enumerate(parts, 1):
        later = (record for _, others in parts[done:] for record in others)
        _add(files, layout, records, later, options)
    for layout, records in answers.items():
        merge_answers(files.records, files.renamer.records(records), layout, options.id_column)
        files.layouts.append(layout)
    if not options.coders:
        demote_overruled(files.records, files.layouts)
    check_blank_random_rows(files.name, files.documents, options.multi_label)
    if options.group_column:
        _check_groups(files, options.group_column)
    if options.coders:
        check_coder_columns(files.layouts, options.coder_columns)
        review_votes(files.records, files.layouts, files.on_all)


def _add(
    files: Files,
    layout: Layout,
    records: list[Record],
    later: Iterator[Record],
    options: ReadOptions,
) -> None:
    if may_say_none(layout):
        records = with_no_class(records, files.records, files.listed_classes, options.multi_label)
    records = files.renamer.records(records)
    if layout.sheet:
        records = with_rulings(records)
    if options.coders:
        records = as_votes_of_file(records)
    if files.layouts and layout.sheet and records:
        review_sheet(files.records, records, later, bool(files.listed_classes))
    if files.layouts:
        merge(files.records, records, options.id_column, options.group_column)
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
def open_one_of(
    paths: Sequence[Path], path: Path, reading: Reading, second_header: Sequence[str] = ()
) -> Iterator[Table]:
    """Open one of the files that are read together. Two of one name go by their whole paths."""
    if second_header and not reading.skip_rows and _begins_with(path, reading, second_header):
        reading = reading._replace(skip_rows=len(second_header))
    with open_table(path, _unless_sheet(path, reading)) as table:
        if sum(other.name == path.name for other in paths) > 1:
            table.notes.name = str(path)
        yield replace(table, name=table.notes.name)


def reading_of(options: ReadOptions, expected: Sequence[str] = ()) -> Reading:
    """`expected` are the columns of a model or an earlier file."""
    return Reading(
        encoding=options.encoding,
        sheet=options.sheet,
        quote=options.quote,
        no_header=options.no_header,
        skip_rows=options.skip_rows,
        named=[*options.text, *options.label, *filter(None, [options.machine_label])],
        # Columns go by numbers in a table without a header, and by names in any other.
        expected=[name for name in expected if name.isdigit() == options.no_header],
        usual=USUAL_NAMES,
    )


def _second_header(layout: Layout) -> list[str]:
    """What a model keeps of the skipped rows. Their number alone would cost a clean file a row."""
    skipped = layout.table.notes.skipped_rows.values()
    texts = (cells[column : column + 1] for cells in skipped for column in layout.text[:1])
    return [digest(folded(cell)) for cells in texts for cell in cells]


def _begins_with(path: Path, reading: Reading, second_header: Sequence[str]) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with suppress(TermKernelError), open_table(path, reading) as table:
        rows = list(islice(table.rows, len(second_header)))
        digests = ({digest(folded(cell)) for cell in row.cells} for row in rows)
        return len(rows) == len(second_header) and all(map(contains, digests, second_header))
    return False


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


def check_machine_column(files: Files, name: str | None) -> None:
    if name and all(layout.machine is None for layout in files.layouts):
        find_column(files.layouts[0].table, name, "machine_label")  # raises the usual error
    if name and files.with_answers and all(x.machine_labels is None for x in files.documents):
        files.on_all.warn(f"the machine's column '{name}' has no answer for any row")


def _machine_column(table: Table, options: ReadOptions) -> int | None:
    if not (name := options.machine_label) or table.plain or not has_column(table, name):
        return None
    for setting, names in (("text", options.text), ("label", options.label)):
        if folded(name) in map(folded, names):
            raise TermKernelError(
                f"{option(setting)} and {option('machine_label')} both name '{name}'. The "
                "machine's labels need a column of their own."
            )
    return find_column(table, name, "machine_label")


def _masked(table: Table, machine: int) -> Table:
    """In which no search by name finds the machine's column."""
    columns = list(table.columns)
    columns[machine] += " (the machine's)"
    return replace(table, columns=columns)


def _only_answers(table: Table, options: ReadOptions, before: Files) -> Layout | None:
    """The layout of a table that has a machine's labels, and nothing to learn from."""
    if (machine := _machine_column(table, options)) is None or field_columns(table, options):
        return None
    others = _masked(table, machine)
    for names in (options.text or before.text_columns, ()):
        with suppress(MissingColumnError):
            find_text_columns(others, names)
            return None
    if columns_named(others, {*USUAL_NAMES[1], *map(folded, options.label)}):
        return None  # people's labels must not be lost in silence
    return Layout(table, machine=machine)


def _layout(table: Table, options: ReadOptions, before: Files, labelled: bool) -> Layout:
    if (machine := _machine_column(table, options)) is None:
        return _text_and_labels(table, options, before, labelled)
    try:
        found = _text_and_labels(_masked(table, machine), options, before, labelled, [machine])
    except MissingColumnError:
        if not sheet_kind(table):
            raise
        # People fill in a sheet, also where its label column has the name of the machine's.
        return _text_and_labels(table, options, before, labelled)
    return replace(found, table=table, machine=machine)


def _text_and_labels(
    table: Table, options: ReadOptions, before: Files, labelled: bool, taken: Sequence[int] = ()
) -> Layout:
    if table.plain and labelled:
        raise NoLabelsError(
            f"{table.name} is plain text with no labels. If its lines hold columns, set "
            f"{option('no_header', True)} and choose them by number, as in "
            f"{option('text', '1')} and {option('label', '2')}."
        )
    find = partial(find_text_columns, table)
    try:
        text = find(names_as_before(table, options.text, before.text_columns, find))
    except MissingColumnError:
        if options.text or before.text_columns or not options.has_fields:
            raise
        text = []  # a table may be all numbers
    find = partial(find_label_columns, table, text=[*text, *taken])
    if sheet_kind(table) == "check" and has_column(table, AGREED):
        return Layout(table, text, find([AGREED]))
    if present := [name for name in options.coder_columns if has_column(table, name)]:
        return Layout(table, text, find(present), has_coder_columns=True)
    try:
        label = find(names_as_before(table, options.label, before.label_columns, find))
    except MissingColumnError as error:
        if labelled and not options.label:
            raise NoLabelsError(error) from None
        if (
            labelled
            or sheet_kind(table)
            or (options.label and columns_named(table, USUAL_NAMES[1]))
        ):
            raise
        label = []
    return Layout(table, text, label)
