"""From the cells of the label columns to each row's labels, as people and tools write them."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from termkernel.data.classes import class_key
from termkernel.data.columns import columns_named
from termkernel.data.dataset import Votes
from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.lines import FASTTEXT_LABEL
from termkernel.io.notes import listed
from termkernel.io.spreadsheet import restored
from termkernel.io.table import Row, Table, cell_text, folded, tidy
from termkernel.options import option

# None is a row that nobody labelled; () is a row to which no label applies.
Labels = tuple[str, ...] | None

_PYTHON_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_PYTHON_LIST = re.compile(rf"[\[({{]\s*(?:(?:{_PYTHON_STRING.pattern})[,\s]*)+[\])}}]")
_BARE_LIST = re.compile(r"""[\[{]\s*+([^\[\]{}"'][^\[\]{}"]*)[\]}]""")
# What a spreadsheet shows in place of a formula's value, in several languages.
_ERROR = re.compile(r"#(N/[ABD]|NV|Н/Д|[¡¿]?[A-ZА-Я/0]{3,}[!?])|Err:\d{3}")
_MALFORMED = (ValueError, SyntaxError, TypeError, RecursionError)
_YES = {"1", "true", "yes", "y", "x"}
_NO = {"0", "false", "no", "n"}

_MARK = "RAYYAN-"
_INCLUSION = re.compile(r"RAYYAN-INCLUSION: *\{(.*?)\}", re.DOTALL)
_VOTE = re.compile(r'=> *"(\w+)"')
_DECISIONS = {"included": "Included", "excluded": "Excluded"}


def read_labels(
    table: Table,
    rows: Sequence[Row],
    columns: Sequence[int],
    separator: str | None,
    marks: Collection[str],
) -> list[Labels]:
    """Some forms show only in the column as a whole. Line breaks in a label stay, to be checked.

    `marks` are the keys of those that stand for no label.
    """
    cells = {column: [_cell(table, row, column, marks) for row in rows] for column in columns}
    if are_tick_columns(table, columns):
        names = [tidy(table.columns[column]) for column in columns]
        by_row = zip(rows, zip(*cells.values(), strict=True), strict=True)
        return [_ticked(table, row, names, ticks) for row, ticks in by_row]
    by_column = [_column_labels(table, rows, c, cells[c], separator) for c in columns]
    return list(map(_united, zip(*by_column, strict=True)))


def machine_answer(cell: Any, separator: str | None = None) -> Labels:
    """The names in a machine's cell, be they classes or not. Nothing in it is an error."""
    if not isinstance(cell, list | dict):
        cell = restored(cell_text(cell)).strip()
        if not cell or _ERROR.fullmatch(cell):
            return None
    try:
        return _items(_parsed(cell, _unescaped(separator), True) if isinstance(cell, str) else cell)
    except _MALFORMED:
        return (cell_text(cell),)


def _unescaped(separator: str | None) -> str | None:
    return separator and separator.replace(r"\n", "\n").replace(r"\t", "\t")


def are_tick_columns(table: Table, columns: Sequence[int]) -> bool:
    """Columns of different names are a class each. Those of one name each hold a label."""
    return len({folded(table.columns[column]) for column in columns}) > 1


def with_class_names(labels: Labels, names: Sequence[str], numbers_only: bool) -> Labels:
    """Replace the numbers of classes by their names. -1 is then the mark of no label."""

    def name(label: str) -> str:
        key = class_key(label)
        is_number = key.isdecimal() and int(key) < len(names)
        return names[int(key)] if is_number and (numbers_only or label not in names) else label

    if labels is None or ([*map(class_key, labels)] == ["-1"] and "-1" not in names):
        return None
    return tuple(map(name, labels))


def _united(each_column: Sequence[Labels]) -> Labels:
    given = [labels for labels in each_column if labels is not None]
    return tuple(label for labels in given for label in labels) if given else None


def _column_labels(
    table: Table, rows: Sequence[Row], column: int, cells: list[Any], separator: str | None
) -> list[Labels]:
    if holds_decisions(cells):
        return read_decisions(table, rows, cells)
    separator = _unescaped(separator)
    # "[urgent]" is a name, unless other cells hold several names in their brackets.
    bare = any(len(_bare_items(cell, separator)) > 1 for cell in cells if isinstance(cell, str))
    labels: list[Labels] = []
    for row, cell in zip(rows, cells, strict=True):
        try:
            items = _items(_parsed(cell, separator, bare) if isinstance(cell, str) else cell)
        except _MALFORMED:
            raise TermKernelError(
                f"{table.place(row)}: {listed([cell])} is neither a label nor a list of labels "
                'such as ["billing", "refund"].'
            ) from None
        if any(len(item) > limits.MAX_LABEL_CHARACTERS for item in items or ()):
            raise TermKernelError(
                f"{table.place(row)}: a label is longer than the limit of "
                f"{limits.MAX_LABEL_CHARACTERS} characters, so '{table.columns[column]}' looks "
                f"like free text. Choose another column with {option('label')}."
            )
        labels.append(items)
    return _without_vectors(table, labels)


def _cell(table: Table, row: Row, column: int, unlabelled_marks: Collection[str]) -> Any:
    """Return a list, an object, a text, or None if the cell is blank, an error or such a mark."""
    if isinstance(cell := row.cells[column], list | dict):
        return cell
    text = "\n".join(filter(None, map(tidy, restored(cell_text(cell)).splitlines())))
    if unlabelled_marks and class_key(text) in unlabelled_marks:
        return None
    if _ERROR.fullmatch(text):
        table.notes.count("error cells such as #N/A, read as empty", row.number)
        return None
    return text or None


def _parsed(text: str, separator: str | None, bare: bool) -> Any:
    if separator and separator.lower() == "none":
        return [text]
    if FASTTEXT_LABEL.match(text):
        return FASTTEXT_LABEL.findall(text)
    if text[0] in "[{":
        with suppress(ValueError):
            return json.loads(text)
    if _PYTHON_LIST.fullmatch(text):  # as pandas saves a list or an array
        return [ast.literal_eval(item) for item in _PYTHON_STRING.findall(text)]
    if re.match(r"""[\[{]\s*["'{]""", text):
        return ast.literal_eval(text)
    if bare and (items := _bare_items(text, separator)):
        return items
    return text.split(separator.strip(" \t") or " ") if separator else [text]


def _bare_items(text: str, separator: str | None) -> list[str]:
    """Split [billing, refund], or NumPy's [1. 0. 0.] and [ True False]."""
    if not (inside := _BARE_LIST.fullmatch(text)):
        return []
    if re.fullmatch(r"([\d.\s]|True|False)+", inside[1]):
        return [number.rstrip(".") for number in inside[1].split()]
    return inside[1].split(separator) if separator else re.split("[,;|]", inside[1])


def _items(value: Any) -> Labels:
    if isinstance(value, dict) and isinstance(choices := value.get("choices"), list | str):
        value = choices if isinstance(choices, list) else [choices]  # Label Studio
    elif isinstance(value, dict):  # spaCy's cats: a score for each class that was judged
        judged = {name: score for name, score in value.items() if score is not None}
        value = [name for name, score in judged.items() if score >= 0.5] if judged else None
    if value is None:
        return None
    if any(isinstance(item, list | dict) for item in value):
        raise ValueError
    return tuple(cell_text(item).strip() for item in value if tidy(item))


def _without_vectors(table: Table, labels: list[Labels]) -> list[Labels]:
    """Turn rows such as [0, 1, 1] into the positions of their ones."""
    keys = {row: tuple(map(class_key, row)) for row in set(labels) if row}
    marks = {key for row in keys.values() for key in row}
    lengths = sorted(set(map(len, keys)))
    if not (marks <= {"0", "1"} or marks <= {"false", "true"}) or lengths in ([], [1], [1, 2]):
        return labels
    if len(lengths) > 1:
        raise TermKernelError(
            f"{table.name}: the labels look like 0/1 vectors, but have from {lengths[0]} to "
            f"{lengths[-1]} places. Give each a place for every class."
        )
    table.notes.add(f"labels are 0/1 vectors, so the classes are the places 0 to {lengths[0] - 1}")
    return [
        row and tuple(str(place) for place, key in enumerate(keys[row]) if key in _YES)
        for row in labels
    ]


def _ticked(table: Table, row: Row, names: list[str], cells: Sequence[Any]) -> Labels:
    marks = [class_key(tidy(cell)) for cell in cells]
    for name, mark in zip(names, marks, strict=True):
        if mark and mark not in _YES | _NO:
            raise TermKernelError(
                f"{table.place(row)}: '{name}' holds {listed([mark])}. When {option('label')} "
                "names several columns, each is a class and must hold 0 or 1. If they are levels, "
                "such as a category and a subcategory, join them in one column, or name just one. "
                "If each holds one of a text's labels, give the columns the same name. If each is "
                f"a coder's, set {option('coders', True)}."
            )
    if any(marks) and not all(marks):
        table.notes.count("rows with some 0/1 cells blank, which were read as 0", row.number)
    ticked = (name for name, mark in zip(names, marks, strict=True) if mark in _YES)
    return tuple(ticked) if any(marks) else None


def holds_decisions(cells: Sequence[object]) -> bool:
    return any(isinstance(cell, str) and _INCLUSION.search(cell) for cell in cells)


def read_decisions(
    table: Table, rows: Sequence[Row], cells: Sequence[object]
) -> list[tuple[str, ...] | None]:
    """A reference is labelled if all its reviewers included it, or all excluded it."""
    table.notes.add("the labels are Rayyan's decisions, without its reasons and other notes")
    labels: list[tuple[str, ...] | None] = []
    for row, cell in zip(rows, cells, strict=True):
        text = str(cell or "")
        if inclusion := _INCLUSION.search(text):
            votes = {vote.casefold() for vote in _VOTE.findall(inclusion[1])}
        else:  # a decision may have been typed over the note
            votes = {text.casefold()} & _DECISIONS.keys()
        if len(votes) == 1 and votes <= _DECISIONS.keys():
            labels.append((_DECISIONS[votes.pop()],))
            continue
        labels.append(None)
        if votes:
            table.notes.count("references with a Maybe or a conflict, unlabelled", row.number)
        elif text and _MARK not in text:
            table.notes.count(
                "notes that are neither Included nor Excluded, unlabelled", row.number
            )
    return labels


class Entry(NamedTuple):
    row: Row
    text: str
    labels: Labels
    votes: Votes = ()


def find_answers(table: Table, rows: Sequence[Row], used: Sequence[int]) -> int | None:
    for column in set(columns_named(table, ["answer"])) - set(used):
        answers = {folded(row.cells[column]) for row in rows} - {""}
        if answers and answers <= {"accept", "reject", "ignore"}:
            return column
    return None


def apply_answers(table: Table, entries: Sequence[Entry], column: int) -> list[Entry]:
    """Give each text one entry, with the labels that were accepted for it."""
    by_text = defaultdict(list)
    for entry in entries:
        by_text[entry.text].append(entry)
    asked = {label for entry in entries for label in entry.labels or ()}

    def answered(group: list[Entry], answer: str) -> list[tuple[str, ...]]:
        chosen = (entry for entry in group if folded(entry.row.cells[column]) == answer)
        return [entry.labels for entry in chosen if entry.labels is not None]

    def merged(group: list[Entry]) -> Entry:
        accepted = answered(group, "accept")
        # A text whose other labels were never asked about may still have one of them.
        known = accepted or asked == set().union(*answered(group, "reject"))
        return group[0]._replace(labels=tuple(sorted(set().union(*accepted))) if known else None)

    table.notes.add("only labels whose answer is accept count, and the rows of one text are merged")
    return list(map(merged, by_text.values()))
