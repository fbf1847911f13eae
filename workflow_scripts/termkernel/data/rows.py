"""From the rows of one table, or the files of one folder, to documents."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from termkernel.data.classes import class_key
from termkernel.data.coders import majority
from termkernel.data.columns import columns_named, find_column, text_reader
from termkernel.data.dataset import Document, Part, Votes
from termkernel.data.label_checks import (
    USUAL_MARKS,
    check_are_classes,
    check_not_joined,
    marks_for_no_label,
)
from termkernel.data.labels import (
    Entry,
    Labels,
    apply_answers,
    are_tick_columns,
    find_answers,
    machine_answer,
    read_labels,
    with_class_names,
)
from termkernel.data.records import LABEL, Key, Layout, Record
from termkernel.data.sheets import (
    BATCH,
    LABEL_WAS,
    LIKELIER,
    OUR_COLUMNS,
    PICKED,
    TIE,
    TOLD_APART,
    UNKNOWN_PICK,
    UNLABELLED,
    as_one_cell,
    classes_in,
    column_name,
    warn_of_lost_columns,
)
from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.notes import Notes, listed
from termkernel.io.table import Row, Table, folded, is_blank, tidy
from termkernel.options import ReadOptions, option
from termkernel.progress import progress

_SIDES: dict[str, Part] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_VALIDATION = {"dev", "val", "valid", "validation"}
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale", "合计"}
ROWS_BETWEEN_SIZE_CHECKS = 20_000
# It is called now and then with the number of labelled rows so far, and of their characters.
SizeCheck = Callable[[int, int], None]


class KnownClasses(NamedTuple):
    by_number: Sequence[str]  # what the labels 0, 1, ... stand for, by this file or an earlier one
    listed: Sequence[str]
    with_answers: bool  # as in `Files`


def table_records(
    layout: Layout,
    options: ReadOptions,
    side: Part,
    whole: bool,
    known: KnownClasses,
    check_size: SizeCheck | None,
) -> list[Record]:
    """Only a `whole` corpus shows whether a column holds classes: a part may have one of each."""
    table = layout.table
    split = _optional_column(table, options.split_column, "split_column")
    key = _optional_column(table, options.id_column, "id_column")
    group = None
    if has_column(table, options.group_column):  # another file may give the rows their groups
        group = _optional_column(table, options.group_column, "group_column")
    entries, answers = _entries(layout, options, known, check_size)
    _note_columns(layout, {split, key, group, answers, *field_columns(table, options)})
    warn_of_lost_columns(table)
    bookkeeping = _Bookkeeping(layout, known.by_number)

    records = []
    ids: dict[str, int] = {}
    for row, text, labels, votes in entries:
        if not (text or options.has_fields):
            kind = "unlabelled" if labels is None else "labelled"
            table.notes.count(f"{kind} rows with no text, skipped", row.number)
            continue
        if layout.sheet:  # sheets that were pasted together may repeat a row
            ids.clear()
        row_side = side if split is None else _side(table, row, split, labels)
        document = Document(
            id=str(row.number) if key is None else _unique_id(table, row, key, ids),
            text=text,
            labels=tuple(map(tidy, labels or ())),
            part=_part(row_side, labels, row.number, table.notes if layout.label else Notes("")),
            group=_cell_key(row, group),
            picked=bookkeeping.picked(row),
            batch=bookkeeping.batch(row),
            votes=votes,
            before_check=bookkeeping.before_check(row, labels),
            machine_labels=_answer(row, layout, options, known),
            told_apart=bookkeeping.told_apart(row),
        )
        records.append(Record(document, row, layout, label_was=bookkeeping.label_was(row)))
    _check_labels(
        layout,
        [each for each in entries if each.text or options.has_fields],
        options.separator,
        whole,
    )
    return records


def answer_records(layout: Layout, options: ReadOptions, known: KnownClasses) -> list[Record]:
    """Of a table with a machine's labels and IDs, and no texts."""
    assert layout.machine is not None
    layout.table.notes.add(f"a machine's labels from {listed(layout.names([layout.machine]))}")
    blank = Document("", "", (), "unlabelled")
    bookkeeping = _Bookkeeping(layout, known.by_number)

    def record(row: Row) -> Record:
        answer, told_apart = _answer(row, layout, options, known), bookkeeping.told_apart(row)
        return Record(blank._replace(machine_labels=answer, told_apart=told_apart), row, layout)

    return list(map(record, layout.table.rows))


def _answer(row: Row, layout: Layout, options: ReadOptions, known: KnownClasses) -> Labels:
    if layout.machine is None or not known.with_answers:
        return None
    answer = machine_answer(row.cells[layout.machine], options.separator)
    return with_class_names(answer, known.by_number, False) if known.by_number else answer


def has_column(table: Table, name: str | None) -> bool:
    return name is not None and bool(columns_named(table, [folded(name)]))


class _Bookkeeping:
    """Reads the columns that our own sheets add, as far as a table has them."""

    def __init__(self, layout: Layout, class_names: Sequence[str]) -> None:
        self._is_from_suggest = layout.sheet == "suggest"
        self._class_names = class_names
        self._picked, self._batch, self._label_was, self._likelier, self._told_apart = (
            layout.keys.index(Key(name)) if Key(name) in layout.keys else None
            for name in (PICKED, BATCH, LABEL_WAS, LIKELIER, TOLD_APART)
        )

    def picked(self, row: Row) -> str:
        if picked := _cell_key(row, self._picked):
            return picked
        has_lost_column = self._is_from_suggest and self._picked is None
        return UNKNOWN_PICK if has_lost_column or self.batch(row) else ""

    def batch(self, row: Row) -> int:
        digits = _cell_key(row, self._batch)
        return int(digits) if digits.isdecimal() else 0

    def told_apart(self, row: Row) -> str:
        return "" if self._told_apart is None else tidy(row.cells[self._told_apart])

    def label_was(self, row: Row) -> str | None:
        if self._label_was is None:
            return None
        labels: Labels = tuple(classes_in(_cell_key(row, self._label_was)))
        if self._class_names:
            labels = with_class_names(labels, self._class_names, numbers_only=False)
        return as_one_cell(labels or ())

    def before_check(self, row: Row, labels: Labels) -> str | None:
        """A row may also be listed for its twin or its coders, and then no model proposed it."""
        if (was := self.label_was(row)) is None:
            return None
        was_doubted = self._likelier is None or _cell_key(row, self._likelier)
        is_changed = labels is not None and was not in (TIE, UNLABELLED, as_one_cell(labels))
        return was if was_doubted and is_changed else None


def _cell_key(row: Row, index: int | None) -> str:
    return "" if index is None else class_key(tidy(row.cells[index]))


def _entries(
    layout: Layout, options: ReadOptions, known: KnownClasses, check_size: SizeCheck | None
) -> tuple[list[Entry], int | None]:
    """Return each row with its text and labels, and the column of Prodigy's answers, if any."""
    table = layout.table
    used = [*layout.text, *layout.label]
    read = _with_size_checks(_texts(layout), layout, options, check_size)
    texts = [pair for pair in read if not _repeats_header(table, pair[0], used)]
    if texts and _is_total(layout, [row for row, _ in texts]):
        table.notes.count("rows with a total, skipped", texts.pop()[0].number)
    if not layout.label:
        return [Entry(row, text, None) for row, text in texts], None
    rows = [row for row, _ in texts]
    cells = (row.cells[column] for row in rows for column in layout.label)
    written = {tidy(cell) for cell in cells if not isinstance(cell, list | dict)}
    # Where a file has names for its numbers, -1 is known to be no label.
    classes = [*known.listed, *known.by_number, *(["-1"] if known.by_number else [])]
    marks = marks_for_no_label(table.name, written, options.unlabelled, classes)

    def labels_in(columns: Sequence[int]) -> list[Labels]:
        labels = read_labels(table, rows, columns, options.separator, marks)
        if not known.by_number:
            return labels
        return [with_class_names(each, known.by_number, bool(table.class_names)) for each in labels]

    if layout.has_coder_columns:
        by_coder = {name: labels_in(columns_named(table, [name])) for name in _coders(layout)}
        return [_voted(*pair, by_coder, place) for place, pair in enumerate(texts)], None
    entries = [
        Entry(*pair, each) for pair, each in zip(texts, labels_in(layout.label), strict=True)
    ]
    answers = None if layout.sheet else find_answers(table, rows, used)
    if answers is not None:
        entries = apply_answers(table, entries, answers)
    return entries, answers


def _coders(layout: Layout) -> list[str]:
    """In lower case, so that a coder is the same one in every file."""
    return list(dict.fromkeys(map(folded, layout.names(layout.label))))


def _voted(row: Row, text: str, by_coder: dict[str, list[Labels]], place: int) -> Entry:
    given = ((coder, labels[place]) for coder, labels in by_coder.items())
    votes: Votes = tuple((coder, tuple(map(tidy, x))) for coder, x in given if x is not None)
    return Entry(row, text, majority(votes, text).labels if votes else None, votes)


def _check_labels(layout: Layout, entries: list[Entry], separator: str | None, whole: bool) -> None:
    table = layout.table
    by_column = {}
    if layout.has_coder_columns:
        for column in layout.label:
            coder = folded(table.columns[column])
            by_column[column] = {each.row.number: dict(each.votes).get(coder) for each in entries}
    elif layout.label and not are_tick_columns(table, layout.label):
        by_column[layout.label[0]] = {each.row.number: each.labels for each in entries}
    for column, rows in by_column.items():
        labelled = {number: labels for number, labels in rows.items() if labels}
        if whole and not layout.sheet:
            check_are_classes(table, column, labelled, separator)
        if not separator:
            check_not_joined(table, labelled)


def folder_records(layout: Layout, side: Part) -> list[Record]:
    table = layout.table
    records = []
    table.notes.add("each folder is a class")
    for row, content in _texts(layout):
        folder, nested, _ = (file := row.cells[0]).partition("/")
        labels = (tidy(folder),) if nested else None
        if content:
            document = Document(file, content, labels or (), _part(side, labels, file, table.notes))
            records.append(Record(document, row, layout, {LABEL: labels and labels[0]}))
        else:
            table.notes.count("files with no text, skipped", file)
    if {"train", "test"} <= {folded(label) for each in records for label in each.document.labels}:
        raise TermKernelError(
            f"{table.name} has the folders train and test, which would become classes. Give the "
            f"first as the corpus and the second as {option('test')}."
        )
    return records


def _texts(layout: Layout) -> Iterator[tuple[Row, str]]:
    table = layout.table
    text_of = text_reader(layout.table, layout.text)
    size = 0  # counted here too, since a compressed file's size says little
    for row in progress(table.rows, f"Reading {table.name}"):
        text = text_of(row.cells)
        if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
            raise limits.too_long(table.place(row))
        limits.check_corpus_size(table.name, size := size + len(text))
        yield row, text


def _with_size_checks(
    texts: Iterator[tuple[Row, str]],
    layout: Layout,
    options: ReadOptions,
    check_size: SizeCheck | None,
) -> Iterator[tuple[Row, str]]:
    """A file that is too large to learn from need not be read to its end."""
    # Several coders' rows are one example, and a mark in a label's cell may stand for none.
    check = None if options.coders or options.unlabelled else check_size
    rows = characters = 0
    for row, text in texts:
        if check and text and _has_label(row, layout):
            rows += 1
            characters += len(text)
            if rows % ROWS_BETWEEN_SIZE_CHECKS == 0:
                check(rows, characters)
        yield row, text


def _has_label(row: Row, layout: Layout) -> bool:
    return not all(folded(row.cells[index]) in {"", *USUAL_MARKS} for index in layout.label)


def _repeats_header(table: Table, row: Row, indices: list[int]) -> bool:
    if repeats := bool(indices) and all(
        folded(row.cells[i]) == folded(table.columns[i]) for i in indices[::-1]
    ):
        table.notes.count("repeats of the header, skipped", row.number)
    return repeats


def _is_total(layout: Layout, rows: Sequence[Row]) -> bool:
    """Of the last row: it opens with such a word, and has no label that another row has."""
    *others, last = rows
    opening = next((folded(cell) for cell in last.cells if not is_blank(cell)), "")
    if opening.rstrip(": ") not in _TOTALS:
        return False
    labels = ([folded(row.cells[index]) for index in layout.label] for row in (last, *others))
    own = next(labels)
    return not any(own) or own not in labels


def _optional_column(table: Table, name: str | None, setting: str) -> int | None:
    return None if name is None else find_column(table, name, setting)


def field_columns(table: Table, options: ReadOptions) -> list[int]:
    asked = [
        *options.column,
        *(each.rpartition(":")[0] for each in options.column),
        options.vectors,
    ]
    return columns_named(table, [folded(name) for name in asked if name])


def _note_columns(layout: Layout, others: set[int | None]) -> None:
    table = layout.table
    used = {*layout.text, *layout.label, layout.machine, *others}
    names = layout.names([index for index in range(len(table.columns)) if index not in used])
    unused = [name for name in names if name and column_name(name) not in OUR_COLUMNS]
    parts = [f"text from {listed(layout.names(layout.text))}" if layout.text else "no text"]
    if layout.label:
        parts.append(f"labels from {listed(layout.names(layout.label))}")
    else:
        parts.append(
            f"no labels, unless {option('label')} names their column, the same in every file"
        )
    if layout.machine is not None:
        parts.append(f"a machine's labels from {listed(layout.names([layout.machine]))}")
    if unused:
        parts.append(f"not used: {listed(unused, 10)}")
    table.notes.add("; ".join(parts))
    if "split" in map(folded, unused):
        table.notes.add(
            f"to use the column 'split' as the test split, set {option('split_column')}"
        )


def _side(table: Table, row: Row, index: int, labels: Labels) -> Part:
    value = folded(row.cells[index])
    if value in _VALIDATION:
        table.notes.count("validation rows, used for training", row.number)
    elif value not in _SIDES and labels is not None:
        raise TermKernelError(
            f"{table.place(row)}: '{table.columns[index]}' holds {listed([tidy(row.cells[index])])}"
            f", but {option('split_column')} needs train or test."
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
            f"{table.place(row)}: '{table.columns[index]}' {cause}, but {option('id_column')} "
            "needs a different value in each row."
        )
    seen[name] = row.number
    return name
