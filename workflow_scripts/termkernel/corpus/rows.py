"""From the rows of one table, or the files of one folder, to documents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from termkernel.corpus.answers import Entry, apply_answers, find_answers
from termkernel.corpus.classes import class_key
from termkernel.corpus.columns import (
    LABEL_SETTING,
    USUAL_NAMES,
    columns_named,
    find_column,
    find_text_columns,
    join_text,
)
from termkernel.corpus.documents import Document, Part
from termkernel.corpus.label_checks import check_are_classes, check_not_joined
from termkernel.corpus.labels import Labels, read_labels
from termkernel.corpus.records import (
    BATCH,
    CHECK_COLUMNS,
    PICKED,
    SUGGEST_COLUMNS,
    Layout,
    Record,
    is_sheet,
)
from termkernel.errors import TermKernelError
from termkernel.progress import progress
from termkernel.tables import limits
from termkernel.tables.notes import Notes, listed
from termkernel.tables.table import Reading, Row, Table, folded, tidy

_SPLIT_SETTING = "--split-column (corpus.split_column)"
_ID_SETTING = "--id-column (corpus.id_column)"
_GROUP_SETTING = "--group-column (corpus.group_column)"
_SIDES: dict[str, Part] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_VALIDATION = {"dev", "val", "valid", "validation"}


class Choices(NamedTuple):
    """What the user said about the files."""

    text: Sequence[str] = ()
    label: Sequence[str] = ()
    split_column: str | None = None
    id_column: str | None = None
    group_column: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    quote: str | None = None
    no_header: bool = False

    @property
    def reading(self) -> Reading:
        form = (self.encoding, self.sheet, self.quote, self.no_header)
        return Reading(*form, named=[*self.text, *self.label], usual=USUAL_NAMES)


def table_records(layout: Layout, choices: Choices, side: Part, whole: bool) -> list[Record]:
    """Only a `whole` corpus shows whether a column holds classes: a part may have one of each."""
    table, text, label = layout.table, list(layout.text), list(layout.label)
    sheet = is_sheet(table)
    split = _optional_column(table, choices.split_column, _SPLIT_SETTING)
    key = _optional_column(table, choices.id_column, _ID_SETTING)
    group = _optional_column(table, choices.group_column if label else None, _GROUP_SETTING)
    picked, batch = ([*columns_named(table, [name]), None][0] for name in (PICKED, BATCH))

    texts = [
        pair for pair in _texts(table, text) if not _repeats_header(table, pair[0], text + label)
    ]
    rows = [row for row, _ in texts]
    labels = read_labels(table, rows, label, choices.separator) if label else [None] * len(rows)
    entries = [Entry(*pair, each) for pair, each in zip(texts, labels, strict=True)]
    answers = find_answers(table, rows, text + label) if label and not sheet else None
    if answers is not None:
        entries = apply_answers(table, entries, answers)
    _note_columns(table, text, label, {split, key, group, answers})

    def cell(row: Row, index: int | None) -> str:
        return "" if index is None else class_key(tidy(row.cells[index]))

    records, ids = [], dict[str, int]()
    for row, content, names in entries:
        if content:
            row_side = side if split is None else _side(table, row, split, names)
            part = _part(row_side, names, row.number, table.notes if label else Notes(""))
            if sheet:  # sheets that were pasted together may repeat a row
                ids.clear()
            name = str(row.number) if key is None else _unique_id(table, row, key, ids)
            number = int(digits) if (digits := cell(row, batch)).isdecimal() else 0
            more = cell(row, group), cell(row, picked), number
            document = Document(name, content, tuple(map(tidy, names or ())), part, *more)
            records.append(Record(document, row, layout))
        else:
            kind = "unlabelled" if names is None else "labelled"
            table.notes.count(f"{kind} rows with no text, skipped", row.number)
    labelled = {row.number: names for row, content, names in entries if content and names}
    if len(label) == 1 and whole and not sheet:
        check_are_classes(table, label[0], labelled, choices.separator)
    if len(label) == 1 and not choices.separator:
        check_not_joined(table, labelled)
    return records


def folder_records(table: Table, side: Part) -> list[Record]:
    table.notes.add("each folder is a class")
    records, layout = [], Layout(table, find_text_columns(table, ()), ())
    for row, content in _texts(table, list(layout.text)):
        folder, nested, _ = (file := row.cells[0]).partition("/")
        labels = (tidy(folder),) if nested else None
        if content:
            document = Document(file, content, labels or (), _part(side, labels, file, table.notes))
            records.append(Record(document, row, layout, {("0", "label"): labels and labels[0]}))
        else:
            table.notes.count("files with no text, skipped", file)
    if {"train", "test"} <= {folded(label) for each in records for label in each.document.labels}:
        raise TermKernelError(
            f"{table.name} has the folders train and test, which would become classes. Give the "
            "first as the corpus and the second as --test (corpus.test)."
        )
    return records


def _texts(table: Table, indices: list[int]) -> Iterator[tuple[Row, str]]:
    size = 0  # counted here too, since a compressed file's size says little
    for row in progress(table.rows, f"Reading {table.name}"):
        text = join_text(row.cells, indices)
        if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
            raise limits.too_long(table.place(row))
        limits.check_corpus_size(table.name, size := size + len(text))
        yield row, text


def _repeats_header(table: Table, row: Row, indices: list[int]) -> bool:
    if repeats := all(folded(row.cells[i]) == folded(table.columns[i]) for i in indices[::-1]):
        table.notes.count("repeats of the header, skipped", row.number)
    return repeats


def _optional_column(table: Table, name: str | None, setting: str) -> int | None:
    return None if name is None else find_column(table, name, setting)


def _note_columns(table: Table, text: list[int], label: list[int], others: set[int | None]) -> None:
    names = list(map(tidy, table.columns))
    own = {*SUGGEST_COLUMNS, *CHECK_COLUMNS, ""}
    unused = [n for i, n in enumerate(names) if n not in own and i not in {*text, *label, *others}]
    labels = f"labels from {listed(names[index] for index in label)}"
    table.notes.add(
        f"text from {listed(names[index] for index in text)}; "
        + (labels if label else f"no labels, unless {LABEL_SETTING} names their column")
        + (f"; not used: {listed(unused, 10)}" if unused else "")
    )
    if "split" in map(folded, unused):
        table.notes.add(f"to use the column 'split' as the test split, set {_SPLIT_SETTING}")


def _side(table: Table, row: Row, index: int, labels: Labels) -> Part:
    value = folded(row.cells[index])
    if value in _VALIDATION:
        table.notes.count("validation rows, used for training", row.number)
    elif value not in _SIDES and labels is not None:
        raise TermKernelError(
            f"{table.place(row)}: '{table.columns[index]}' holds {listed([tidy(row.cells[index])])}"
            f", but {_SPLIT_SETTING} needs train or test."
        )
    return _SIDES.get(value, "train")


def _part(side: Part, labels: Labels, place: int | str, notes: Notes) -> Part:
    if labels is None and side == "test":
        notes.count("test documents without a label, not used", place)
        return "unused"
    if labels is None:
        notes.count("documents without a label, kept as unlabelled text", place)
        return "unlabelled"
    if not labels:
        notes.count("documents labelled as belonging to no class", place)
    return side


def _unique_id(table: Table, row: Row, index: int, seen: dict[str, int]) -> str:
    name = tidy(row.cells[index])
    if not name or name in seen:
        cause = f"repeats {listed([name])} from row {seen[name]}" if name else "is empty"
        raise TermKernelError(
            f"{table.place(row)}: '{table.columns[index]}' {cause}, but {_ID_SETTING} needs a "
            "different value in each row."
        )
    seen[name] = row.number
    return name
