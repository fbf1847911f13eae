"""Several coders' labels as Python programs hold them: a table with a column for each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from termkernel.corpus.classes import class_names
from termkernel.corpus.documents import Votes
from termkernel.corpus.fields import Content
from termkernel.corpus.votes import majority, one_coders_classes
from termkernel.errors import TermKernelError, warn
from termkernel.model.inputs import Labels, misalignments, read_labels
from termkernel.tables.notes import Notes
from termkernel.tables.table import tidy


def read_votes(coders: Any) -> tuple[list[Votes], Labels]:
    """Return each row's votes, and all the cells as labels, which knows their type."""
    is_table = isinstance(coders, pd.DataFrame | dict) or getattr(coders, "ndim", 1) == 2
    table = pd.DataFrame(coders) if is_table else pd.DataFrame()
    names = list(map(str, table.columns))
    if len(set(names)) < max(len(names), 2):
        raise TermKernelError(
            "The coders' labels must be a DataFrame with a column of its own name for each of two "
            "or more coders."
        )
    # Or a column's missing values would make its 1 a 1.0.
    cells = read_labels(table.convert_dtypes().to_numpy(object).ravel(), may_be_matrix=False)
    cells = _in_one_spelling(cells)
    votes = []
    for start in range(0, len(cells.rows), len(names)):
        row = zip(names, cells.rows[start : start + len(names)], strict=True)
        votes.append(tuple((name, tuple(sorted(map(str, x)))) for name, x in row if x is not None))
    if slip := one_coders_classes(votes):
        warn(f"{slip}.")
    return votes, cells


def _in_one_spelling(cells: Labels) -> Labels:
    """Coders type their labels, so spellings are merged as a file's are."""
    if not all(isinstance(label, str) for label in cells.classes):
        return cells
    names = class_names((tidy(label) for row in cells.rows for label in row or ()), Notes(""))
    if all(names[tidy(label)] == label for label in cells.classes):
        return cells
    rows = [row and {names[tidy(label)] for label in row} for row in cells.rows]
    return replace(cells, rows=rows, classes=sorted(set(names.values())))


def with_votes(
    X: Any, texts: Sequence[Content], y: Any, coders: Any
) -> tuple[Any, list[Votes] | None]:
    """Return y, which without labels of its own gets the majority's, and each row's votes."""
    if coders is None or coders is False:
        return y, None
    if coders is True:
        coders = y
        y = None
    if slips := misalignments(X, coders=coders):
        raise TermKernelError(slips[0])
    votes, cells = read_votes(coders)
    if len(votes) != len(texts):
        raise TermKernelError(f"There are {len(texts)} texts, but coders has {len(votes)} rows.")
    if y is not None:
        return y, votes

    typed = {str(label): label for label in cells.classes}
    agreed: list[Any] = []
    ties = 0
    for text, each in zip(texts, votes, strict=True):
        if not each:
            agreed.append(None)
            continue
        found = majority(each, text.text)
        labels = [typed[name] for name in found.labels]
        agreed.append(labels[0] if cells.single_label else labels)
        ties += found.is_tie
    if ties:
        warn(f"{ties:,} tie(s) between the coders were each decided by lot. `check` lists them.")
    return agreed, votes
