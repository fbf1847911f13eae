"""Recognising a label column that would give nonsense classes."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from statistics import fmean

from termkernel.data.classes import class_key
from termkernel.errors import TermKernelError
from termkernel.io.notes import listed
from termkernel.io.table import Table, folded, tidy
from termkernel.options import option, setting

LabelsByRow = Mapping[int, tuple[str, ...]]

_USUAL_MARKS = "|;,"
_RARE_MARKS = "#\n"
ID_NAME = re.compile(r"(.*[\W_])?(id|uuid|key|index|number)")
_FEWEST_TO_JUDGE = 8
# What R, pandas and databases write for a missing value.
USUAL_MARKS = {"na", "n/a", "<na>", "nan", "null", "\\n", "unlabelled", "unlabeled"}
DOUBTFUL_MARKS = {"-1", "-99", "-999", "?", "."}
ONLY_BLANK = "blank"  # as a mark: none of those two kinds is one, unless it is named
_CODE = re.compile(r"[A-Z]{2,5}")


def check_are_classes(table: Table, index: int, rows: LabelsByRow, separator: str | None) -> None:
    """Refuse a column of IDs or free text: one in which values hardly recur."""
    values = _keys(rows)
    different = len(set(values))
    mark = None if separator else _joining_mark(set(values))
    # Combinations of labels may well be all different, but their pieces are short and recur.
    if mark and _is_joined(set(values), mark) and _mean_words(_pieces(values, mark)) <= 3:
        values = _pieces(values, mark)
    if len(values) < _FEWEST_TO_JUDGE:
        return
    words = _mean_words(values)
    column = table.columns[index]
    suspect = words > 6 or ID_NAME.fullmatch(folded(column))
    if len(set(values)) / len(values) > (0.5 if suspect else 0.9):
        raise TermKernelError(
            f"{table.name}: '{column}' looks like {'free text' if words > 2 else 'an ID column'}, "
            f"not labels: it has {different:,} different values in {len(rows):,} rows. "
            f"Choose another column with {option('label')}."
        )


def check_not_joined(table: Table, rows: LabelsByRow) -> None:
    """Refuse labels that are clearly joined, and note those that may be."""
    values = set(_keys(rows))
    if not (mark := _joining_mark(values)):
        return
    number, label = next((n, x) for n, row in rows.items() for x in row if mark in class_key(x))
    if _is_joined(values, mark):
        raise TermKernelError(
            f"{table.name}, row {number}: {listed([label])} looks like several labels. If each "
            f"piece is a class, set {option('separator')} to {mark!r}. If the whole cell is one, "
            "set it to none."
        )
    table.notes.add(
        f"labels such as {listed([label])} (row {number}) were kept whole; "
        f"{option('separator')} {mark!r} would split them"
    )


def marks_for_no_label(
    source: str, labels: Collection[str], named: Collection[str], classes: Collection[str]
) -> set[str]:
    """The keys of the marks that stand for no label. One that may well be a class is an error.

    `named` are the user's own marks, and `classes` are known to be classes.
    """
    marks = {class_key(tidy(mark)) for mark in named}
    if ONLY_BLANK in marks:
        return marks - {ONLY_BLANK}
    settled = marks | set(map(class_key, classes))
    others = {x for x in labels if x and class_key(x) not in marks | USUAL_MARKS | DOUBTFUL_MARKS}
    for label in sorted(labels):
        if class_key(label) not in settled and _may_be_either(label, others):
            raise TermKernelError(
                f"{source}: the label {listed([label])} may be a class, or may mean that a row has "
                f"none. For a class, set {setting('unlabelled', ONLY_BLANK)}. For no label, set "
                f"{setting('unlabelled', label)}."
            )
    return marks | (USUAL_MARKS - settled)


def _may_be_either(label: str, others: Collection[str]) -> bool:
    key = class_key(label)
    if label == "NA":  # beside EU and APAC, it is North America
        return bool(others) and all(map(_CODE.fullmatch, others))
    if key == "-1":  # it is a class beside 1 alone, and on a scale that goes lower
        keys = set(map(class_key, others))
        return not (keys <= {"1"} or "-2" in keys)
    return key in DOUBTFUL_MARKS


def _keys(rows: LabelsByRow) -> list[str]:
    return [class_key(label) for labels in rows.values() for label in labels]


def _mean_words(values: Collection[str]) -> float:
    return fmean(len(value.split()) for value in set(values))


def _joining_mark(values: set[str]) -> str | None:
    """Return the mark that looks most like a separator, if any stands inside a label."""
    marks = _USUAL_MARKS + _RARE_MARKS
    inside = [mark for mark in marks if any(mark in value.strip(mark) for value in values)]
    return max(inside, key=lambda mark: _is_joined(values, mark), default=None)


def _pieces(values: Collection[str], mark: str) -> list[str]:
    return [piece.strip() for value in values for piece in value.split(mark) if piece.strip()]


def _is_joined(values: set[str], mark: str) -> bool:
    """Tell "billing, refund" beside "billing" from the one class "Arts, crafts"."""
    if mark in _USUAL_MARKS:
        return max(Counter(_pieces(values, mark)).values()) > 1
    # Beside "issue#2", "issue#1" is one name: a later piece must also come first, or alone.
    lists = [_pieces([value], mark) for value in values]
    firsts = {piece for pieces in lists for piece in pieces[:1]}
    return any(firsts.intersection(pieces[1:]) for pieces in lists)
