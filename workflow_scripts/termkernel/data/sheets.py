"""The columns that `suggest` and `check` add to a sheet, and what they say of its rows."""

import json
from collections.abc import Sequence
from typing import Literal

import numpy as np

from termkernel.data.classes import class_key
from termkernel.data.dataset import Dataset
from termkernel.io.table import Table, folded

GUESS = "model_guess"
PICKED = "picked_as"
BATCH = "picked_in_batch"
SOURCE = "from_row"
TWIN = "twin_of"
TOLD_APART = "told_apart"
OLD_LABEL = "label_before_split"  # of a row that is offered again after a split
LIKELIER = "likelier_label"
WHY_LISTED = "why_listed"
SIMILAR = "similar_rows"
LABEL_WAS = "label_was"
BEFORE_CHECK = "before_check"  # in a table from `read`: the label that was corrected
MACHINE_LABEL = "machine_label"  # in a table from `read`
AGREED = "agreed_label"  # the label column of a sheet from `check`, if each coder has a column
TIE = "(tie)"  # as `label_was`, where the coders have no majority
UNLABELLED = "(unlabelled)"  # as `label_was`, where there was only a machine's
ONLY_FROM_CHECK = {LIKELIER, WHY_LISTED, SIMILAR, LABEL_WAS}
OUR_COLUMNS = {GUESS, PICKED, BATCH, TWIN, SOURCE, TOLD_APART, OLD_LABEL, *ONLY_FROM_CHECK}
UNKNOWN_PICK = "unknown"  # it counts as chosen, which can only make the claims more cautious
REVIEWED = "reviewed"  # among the rows that `predict` left blank
DOUBTED = "doubted"  # by `check`, among the rows that have only a machine's label
PICKS = ("random", "typical", "unsure", "likely", REVIEWED, DOUBTED, UNKNOWN_PICK)
NO_CLASS = "none"  # in a sheet, where a text can have several labels

SheetKind = Literal["suggest", "check"]

# For the columns that reading a sheet relies on: what follows from the loss of each.
_NO_SOURCE = "a label whose row has a twin, or a garbled text, may stay apart from that row"
_LOSSES: dict[SheetKind, dict[str, str]] = {
    "suggest": {
        PICKED: "its rows count as chosen by a model, and are not used to test one",
        BATCH: "its rows cannot be told from those of other batches",
        SOURCE: _NO_SOURCE,
    },
    "check": {
        LABEL_WAS: "each of its labels counts as a correction, also where it was left as it stood",
        SOURCE: _NO_SOURCE,
    },
}


def column_name(column: str) -> str:
    """In lower case. One of ours is known also as "Picked As"."""
    ours = folded(column).replace(" ", "_")
    return ours if ours in OUR_COLUMNS else folded(column)


def sheet_kind(table: Table) -> SheetKind | None:
    """Which command wrote the table, going by what is left of its columns."""
    ours = OUR_COLUMNS & set(map(column_name, table.columns))
    if ours & ONLY_FROM_CHECK:
        return "check"
    # Users' own tables may have a model's guess too.
    return "suggest" if ours - {GUESS, TWIN, TOLD_APART} else None


def warn_of_lost_columns(table: Table) -> None:
    kind = sheet_kind(table)
    names = set(map(column_name, table.columns))
    for column, consequence in _LOSSES[kind].items() if kind else ():
        if column not in names:
            table.notes.warn(f"this sheet has lost its column '{column}', so {consequence}")


def label_text(names: Sequence[str], separator: str | None = None) -> str:
    """Labels as the label column would take them."""
    can_join = names and separator and separator.lower() != "none" and "\\" not in separator
    if len(names) == 1 or can_join:
        return (separator or "").join(names)
    return json.dumps(list(names), ensure_ascii=False)


def as_one_cell(labels: Sequence[str]) -> str:
    """The form of `label_was`, which is the same for every spelling and order."""
    return class_key(" | ".join(sorted(set(map(class_key, labels)))))


def classes_in(cell: str) -> list[str]:
    """The reverse of `as_one_cell`."""
    return cell.split(" | ")


def labels_before_check(
    dataset: Dataset, labels: np.ndarray, categories: Sequence[str]
) -> np.ndarray | None:
    """None if it has changed none. A row whose old class is gone, like a misspelt one, stays."""
    if not dataset.corrections:
        return None
    single_label = (labels.sum(axis=1) <= 1).all()
    keys = list(map(class_key, categories))
    before = labels.copy()
    for row, was in enumerate(dataset.before_check):
        if was is None:
            continue
        marks = np.isin(keys, classes_in(was))
        if marks.sum() == 1 or not single_label:
            before[row] = marks
    return before if (before != labels).any() else None
