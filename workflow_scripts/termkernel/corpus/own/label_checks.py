"""Recognising a label column that would give nonsense classes."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from statistics import fmean

from termkernel.corpus.own.cells import Table, folded
from termkernel.corpus.own.columns import LABEL_SETTING
from termkernel.corpus.own.labels import class_key
from termkernel.corpus.own.notes import listed
from termkernel.errors import TermKernelError

LabelsByRow = Mapping[int, tuple[str, ...]]

_SEPARATOR_SETTING = "--separator (corpus.separator)"
_ID_NAME = re.compile(r"(.*[\W_])?(id|uuid|key|index|number)")
_FEWEST_TO_JUDGE = 8


def check_are_classes(table: Table, index: int, rows: LabelsByRow, separator: str | None) -> None:
    """Refuse a column of IDs or free text: one in which values hardly recur."""
    values = _keys(rows)
    different = len(set(values))
    mark = None if separator else _joining_mark(values)
    # Combinations of labels may well be all different, but their pieces are short and recur.
    if mark and _pieces_recur(values, mark) and _mean_words(_pieces(values, mark)) <= 3:
        values = _pieces(values, mark)
    if len(values) < _FEWEST_TO_JUDGE:
        return
    variety = len(set(values)) / len(values)
    words = _mean_words(values)
    column = table.columns[index]
    suspect = words > 6 or _ID_NAME.fullmatch(folded(column))
    if variety > (0.5 if suspect else 0.9):
        raise TermKernelError(
            f"{table.name}: '{column}' looks like {'free text' if words > 2 else 'an ID column'}, "
            f"not labels: it has {different:,} different values in {len(rows):,} rows. "
            f"Choose another column with {LABEL_SETTING}."
        )


def check_not_joined(table: Table, rows: LabelsByRow) -> None:
    """Refuse labels that are clearly joined, and note those that may be."""
    values = set(_keys(rows))
    mark = _joining_mark(values)
    if mark is None:
        return
    number, label = next((n, each) for n, labels in rows.items() for each in labels if mark in each)
    if _pieces_recur(values, mark):
        raise TermKernelError(
            f"{table.name}, row {number}: {listed([label])} looks like several labels. Set "
            f"{_SEPARATOR_SETTING} to '{mark}' to split such cells, or to none to keep them whole."
        )
    table.notes.add(
        f"labels such as {listed([label])} (row {number}) were kept whole; "
        f"{_SEPARATOR_SETTING} '{mark}' would split them"
    )


def _keys(rows: LabelsByRow) -> list[str]:
    return [class_key(label) for labels in rows.values() for label in labels]


def _mean_words(values: Collection[str]) -> float:
    return fmean(len(value.split()) for value in set(values))


def _joining_mark(values: Collection[str]) -> str | None:
    """Return the mark that looks most like a separator, if any occurs."""
    marks = [mark for mark in "|;," if any(mark in value for value in values)]
    return max(marks, key=lambda mark: _pieces_recur(values, mark), default=None)


def _pieces(values: Collection[str], mark: str) -> list[str]:
    return [piece.strip() for value in values for piece in value.split(mark)]


def _pieces_recur(values: Collection[str], mark: str) -> bool:
    """Tell "billing, refund" beside "billing" from the one class "Arts, crafts"."""
    return max(Counter(_pieces(set(values), mark)).values()) > 1
