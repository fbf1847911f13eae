"""From the rows of one table, or the files of one folder, to documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from termkernel.corpus.documents import Document, Part
from termkernel.corpus.own import limits
from termkernel.corpus.own.cells import Row, Table, cell_text, folded, tidy
from termkernel.corpus.own.columns import (
    LABEL_SETTING,
    find_column,
    find_label_columns,
    find_text_columns,
    join_text,
)
from termkernel.corpus.own.label_checks import check_are_classes, check_not_joined
from termkernel.corpus.own.labels import Labels, row_labels
from termkernel.corpus.own.notes import Notes, listed
from termkernel.errors import TermKernelError

_SPLIT_SETTING = "--split-column (corpus.split_column)"
_ID_SETTING = "--id-column (corpus.id_column)"
_SIDES: dict[str, Part] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_VALIDATION = {"dev", "val", "valid", "validation"}


@dataclass(frozen=True)
class Choices:
    """What the user said about the columns."""

    text: Sequence[str]
    label: Sequence[str]
    split_column: str | None
    id_column: str | None
    separator: str | None


def table_documents(table: Table, choices: Choices, side: Part) -> list[Document]:
    if table.plain:
        raise TermKernelError(
            f"{table.name} is plain text with no labels. Use a table that has a header, or a "
            "folder for each class."
        )
    text, label = find_text_columns(table, choices.text), find_label_columns(table, choices.label)
    split = _optional_column(table, choices.split_column, _SPLIT_SETTING)
    key = _optional_column(table, choices.id_column, _ID_SETTING)
    if both := [table.columns[index] for index in label if index in text]:
        raise TermKernelError(
            f"{table.name}: {listed(both)} cannot be both the text and the label. "
            f"Choose another column with {LABEL_SETTING}."
        )
    _note_columns(table, text, label, {split, key})

    documents = []
    labelled: dict[int, tuple[str, ...]] = {}
    ids: dict[str, int] = {}
    for row, content in _texts(table, text):
        if all(folded(row.cells[index]) == folded(table.columns[index]) for index in text + label):
            table.notes.count("repeats of the header, skipped", row.number)
            continue
        labels = row_labels(table, row, label, choices.separator)
        if not content:
            kind = "unlabelled" if labels is None else "labelled"
            table.notes.count(f"{kind} rows with no text, skipped", row.number)
            continue
        row_side = side if split is None else _side(table, row, split, labels)
        part = _part(row_side, labels, row.number, table.notes)
        name = str(row.number) if key is None else _unique_id(table, row, key, ids)
        documents.append(Document(name, content, labels or (), part))
        if labels is not None:
            labelled[row.number] = labels
    if len(label) == 1:
        if side == "train":  # a small test file may well have one row of each class
            check_are_classes(table, label[0], labelled, choices.separator)
        if not choices.separator:
            check_not_joined(table, labelled)
    return documents


def folder_documents(table: Table, side: Part) -> list[Document]:
    table.notes.add("each folder is a class")
    documents = []
    for row, content in _texts(table, find_text_columns(table, ())):
        file = cell_text(row.cells[0])
        folder, nested, _ = file.partition("/")
        labels = (tidy(folder),) if nested else None
        if content:
            part = _part(side, labels, file, table.notes)
            documents.append(Document(file, content, labels or (), part))
        else:
            table.notes.count("files with no text, skipped", file)
    classes = {folded(label) for document in documents for label in document.labels}
    if {"train", "test"} <= classes:
        raise TermKernelError(
            f"{table.name} has the folders train and test, which would become classes. Give the "
            "first as the corpus and the second as --test (corpus.test)."
        )
    return documents


def _texts(table: Table, indices: list[int]) -> Iterator[tuple[Row, str]]:
    size = 0  # counted here too, since a compressed file's size says little
    for row in tqdm(table.rows, table.name, unit=" rows", delay=2, leave=False, disable=None):
        text = join_text(row.cells, indices)
        if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
            raise limits.too_long(table.place(row))
        size += len(text)
        limits.check_corpus_size(table.name, size)
        yield row, text


def _optional_column(table: Table, name: str | None, setting: str) -> int | None:
    return None if name is None else find_column(table, name, setting)


def _note_columns(table: Table, text: list[int], label: list[int], others: set[int | None]) -> None:
    names = list(map(tidy, table.columns))
    used = {*text, *label, *others}
    unused = [name for index, name in enumerate(names) if name and index not in used]
    table.notes.add(
        f"text from {listed(names[index] for index in text)}; "
        f"labels from {listed(names[index] for index in label)}"
        + (f"; not used: {listed(unused, 10)}" if unused else "")
    )
    if "split" in map(folded, unused):
        table.notes.add(f"to use the column 'split' as the test split, set {_SPLIT_SETTING}")


def _side(table: Table, row: Row, index: int, labels: Labels) -> Part:
    value = folded(row.cells[index])
    if value in _SIDES:
        return _SIDES[value]
    if value in _VALIDATION:
        table.notes.count("validation rows, used for training", row.number)
    elif labels is not None:
        raise TermKernelError(
            f"{table.place(row)}: '{table.columns[index]}' holds {listed([tidy(row.cells[index])])}"
            f", but {_SPLIT_SETTING} needs train or test."
        )
    return "train"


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
