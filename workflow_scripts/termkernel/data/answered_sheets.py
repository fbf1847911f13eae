"""What blanks mean: in a table of predictions, and in a sheet whose texts may have no class."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np
import scipy

from termkernel.data.classes import class_key
from termkernel.data.dataset import Document
from termkernel.data.records import Layout, Record
from termkernel.data.sheets import NO_CLASS, REVIEWED
from termkernel.errors import TermKernelError
from termkernel.io.table import folded, is_blank, tidy

LEVEL = 0.02  # at which labelling is taken to depend on the model's blanks
# Labels are a model's own if they overrule less than this part of its expected mistakes.
FEWEST_OVERRULED = 0.5
MOST_BLANK = 0.1  # of a batch's random rows
_PREDICTED = re.compile(r"((?:new_)*)predicted")
_PROBABILITY = re.compile(r"(?:new_)*probability")
_FRACTION = re.compile(r"0[.,](\d+)")


def with_review_marks(layout: Layout, records: list[Record]) -> list[Record]:
    """A model chose the labelled rows of its predictions, unless they are a fair part of them."""
    column = _predicted_column(layout)
    if column is None or not layout.label:
        return records
    if column not in layout.label and not _follow_the_model(layout, records, column):
        return records
    return [
        record._replace(document=record.document._replace(picked=REVIEWED))
        if record.document.labelled and not record.document.picked
        else record
        for record in records
    ]


def is_answered_sheet(layout: Layout, records: Sequence[Record]) -> bool:
    return bool(layout.sheet) or any(record.document.picked == REVIEWED for record in records)


def may_say_none(layout: Layout) -> bool:
    return bool(layout.sheet) or _predicted_column(layout) is not None


def with_no_class(
    sheet: list[Record], earlier: Sequence[Record], listed: Sequence[str], multi_label: bool
) -> list[Record]:
    """Where a text can have several labels, "none" stands for none, unless it is a class."""
    documents = [record.document for record in earlier]
    classes = {*listed, *(name for each in documents for name in each.labels)}
    if NO_CLASS in map(class_key, classes):
        return sheet
    if not _is_multi_label([*documents, *(record.document for record in sheet)], multi_label):
        return sheet
    return [
        record._replace(document=record.document._replace(labels=()))
        if list(map(class_key, record.document.labels)) == [NO_CLASS]
        else record
        for record in sheet
    ]


def check_blank_random_rows(name: str, documents: Sequence[Document], multi_label: bool) -> None:
    """People leave a row blank if no class applies. Without those, every class seems commoner."""
    batches = defaultdict(list)
    for document in documents:
        if document.picked == "random":
            batches[document.batch].append(document)
    for drawn in batches.values() if _is_multi_label(documents, multi_label) else ():
        blank = sum(not document.labelled for document in drawn)
        knows_none = any(document.labelled and not document.labels for document in drawn)
        if MOST_BLANK * len(drawn) < blank < len(drawn) and not knows_none:
            raise TermKernelError(
                f"{name}: {blank:,} of a sheet's {len(drawn):,} random rows are blank. If no class "
                f"applies to a row, write {NO_CLASS} as its label, or 0 where each class has a "
                "column. Delete from the sheet the rows that you have not read."
            )


def _is_multi_label(documents: Sequence[Document], is_declared: bool) -> bool:
    return is_declared or any(each.labelled and len(each.labels) != 1 for each in documents)


def _predicted_column(layout: Layout) -> int | None:
    """The last that `predict` has added."""
    names = list(map(folded, layout.table.columns))
    found = {index: _PREDICTED.fullmatch(name) for index, name in enumerate(names)}
    return max(
        (i for i, each in found.items() if each and f"{each[1]}score" in names), default=None
    )


def _follow_the_model(layout: Layout, records: Sequence[Record], column: int) -> bool:
    """Whether a row's label depends on its having been left blank, or is the model's own answer."""
    is_open = np.array([is_blank(record.row.cells[column]) for record in records], bool)
    is_labelled = np.array([record.document.labelled for record in records], bool)
    answered = list(compress(records, is_labelled & ~is_open))
    overruled = sum(not _is_answer(record, column) for record in answered)
    if scipy.stats.poisson.cdf(overruled, FEWEST_OVERRULED * _mistakes(layout, answered)) < LEVEL:
        return True
    if not is_open.any():
        return False
    if not overruled:
        return True
    table = np.bincount(2 * is_open + is_labelled, minlength=4).reshape(2, 2)
    return bool(scipy.stats.fisher_exact(table).pvalue < LEVEL)


def _mistakes(layout: Layout, records: Sequence[Record]) -> float:
    """How many the model expected to make on these rows."""
    names = map(folded, layout.table.columns)
    columns = [index for index, name in enumerate(names) if _PROBABILITY.fullmatch(name)]
    cells = (tidy(record.row.cells[columns[-1]]) for record in records if columns)
    return sum(1 - float(f"0.{found[1]}") for found in map(_FRACTION.fullmatch, cells) if found)


def _is_answer(record: Record, column: int) -> bool:
    predicted = tidy(record.row.cells[column]).removeprefix("[]").split("|")
    return set(map(class_key, filter(None, predicted))) == set(
        map(class_key, record.document.labels)
    )
