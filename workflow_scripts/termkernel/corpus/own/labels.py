"""From cells to class names."""

import ast
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from termkernel.corpus.own import limits
from termkernel.corpus.own.cells import Row, Table, tidy
from termkernel.corpus.own.columns import LABEL_SETTING
from termkernel.corpus.own.notes import Notes, listed
from termkernel.errors import TermKernelError

# None is a row that nobody labelled; () is a row to which no label applies.
Labels = tuple[str, ...] | None

# Codes such as 007, 1e3 and 1,000 do not match, and stay as they are.
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,30})(,00?|(\.[0-9]+)?(e[+-][0-9]{1,2})?)")
_PYTHON_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_PYTHON_LIST = re.compile(rf"\[ ?(?:(?:{_PYTHON_STRING.pattern})[, ]*)+\]")
_YES = {"1", "true", "yes", "y", "x"}
_NO = {"0", "false", "no", "n"}


def row_labels(table: Table, row: Row, indices: Sequence[int], separator: str | None) -> Labels:
    if len(indices) > 1:
        return _ticked(table, row, indices)
    cell = row.cells[indices[0]]
    try:
        items = cell if isinstance(cell, list | dict) else _items(tidy(cell), separator)
        if items is None:
            return None
        if isinstance(items, dict) or any(isinstance(item, list | dict) for item in items):
            raise ValueError
    except (ValueError, SyntaxError, RecursionError):
        raise TermKernelError(
            f"{table.place(row)}: {listed([cell])} is neither a label nor a list of labels "
            'such as ["billing", "refund"].'
        ) from None
    labels = tuple(filter(None, map(tidy, items)))
    if any(len(label) > limits.MAX_LABEL_CHARACTERS for label in labels):
        raise TermKernelError(
            f"{table.place(row)}: a label is longer than the limit of "
            f"{limits.MAX_LABEL_CHARACTERS} characters, so '{table.columns[indices[0]]}' looks "
            f"like free text. Choose another column with {LABEL_SETTING}."
        )
    return labels


def _items(text: str, separator: str | None) -> list[object] | None:
    if not text:
        return None
    if separator and separator.lower() == "none":
        return [text]
    if text.startswith("["):
        try:
            return json.loads(text)
        except ValueError:
            if _PYTHON_LIST.fullmatch(text):  # as pandas saves a list or an array
                return [ast.literal_eval(item) for item in _PYTHON_STRING.findall(text)]
            if text[1:].lstrip().startswith(('"', "'")):
                raise
    return list(text.split(separator.strip() or " ")) if separator else [text]


def _ticked(table: Table, row: Row, indices: Sequence[int]) -> Labels:
    marks = {table.columns[index]: class_key(tidy(row.cells[index])) for index in indices}
    for column, mark in marks.items():
        if mark and mark not in _YES and mark not in _NO:
            raise TermKernelError(
                f"{table.place(row)}: '{column}' holds {listed([mark])}. When {LABEL_SETTING} "
                "names several columns, each must hold 0 or 1."
            )
    if not any(marks.values()):
        return None
    if not all(marks.values()):
        table.notes.count("rows with some 0/1 cells blank, which were read as 0", row.number)
    return tuple(tidy(column) for column, mark in marks.items() if mark in _YES)


def class_names(labels: Iterable[str], notes: Notes) -> dict[str, str]:
    """Map each spelling to its class's name: the commonest spelling, or the plain whole number."""
    counts = Counter(labels)
    spellings = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label.swapcase())):
        spellings[class_key(label)].append(label)
    names = {
        label: key if _whole_number(key) else group[0]
        for key, group in spellings.items()
        for label in group
    }
    for label, name in sorted(names.items()):
        if label != name:
            notes.count("spellings of labels, merged", f"'{label}' into '{name}'")
    return names


def class_key(label: str) -> str:
    """Return what the spellings of one class have in common."""
    key = unicodedata.normalize("NFKC", label).casefold()
    key = key.rstrip(".") or key
    return _whole_number(key) or key


def _whole_number(text: str) -> str | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text.replace(",", "."))
    return str(int(number)) if number == int(number) else None
