"""Texts and labels as Python programs hold them: lists, arrays, Series and DataFrames."""

from collections.abc import Iterable
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from termkernel.errors import TermKernelError


class Labels(NamedTuple):
    rows: list[set[Any]]  # per text
    classes: list[Any]  # with their own type; each one's `str` is its name
    single_label: bool = False
    indicator: bool = False  # they came as a 0/1 matrix, whose columns are the classes


def read_texts(texts: Any) -> list[str]:
    """A table's columns are joined, less their empty cells, as `--text` joins them."""
    if isinstance(texts, str):
        raise TermKernelError("Pass a list of texts, not one text.")
    if getattr(texts, "ndim", 1) == 2:
        rows = ([cell for cell in row if not _absent(cell)] for row in np.asarray(texts, object))
        texts = ("\n".join(map(str, row)) for row in rows)
    for position, text in enumerate(listed := list(texts)):
        if not isinstance(text, str):
            raise TermKernelError(f"Text {position} is {text!r}, not a string.")
    return listed


def read_labels(labels: Any, may_be_matrix: bool = True) -> Labels:
    """Rows of equal length, two or more, that hold only 0 and 1 are a matrix; others are lists."""
    columns = None
    if isinstance(labels, pd.DataFrame):
        columns, labels = labels.columns, labels.squeeze("columns").to_numpy(object)
    given = list(labels.toarray() if sparse.issparse(labels) else labels)
    listed = [isinstance(label, Iterable) and not isinstance(label, str | bytes) for label in given]
    rows = [list(label) if many else [label] for label, many in zip(given, listed, strict=True)]
    for position, row in enumerate(rows):
        if any(_absent(label) or not str(label).strip() for label in row):
            raise TermKernelError(
                f"A label is missing for text {position}. Pass texts without one as `unlabelled`."
            )
    cells, (width, *other_widths) = [c for row in rows for c in row], {*map(len, rows)} or {0}
    if may_be_matrix and width > 1 and not other_widths and all(cell in (0, 1) for cell in cells):
        classes = _plain(range(width) if columns is None else columns)
        return Labels([set(compress(classes, row)) for row in rows], classes, indicator=True)
    plain = iter(values := _plain(cells))
    return Labels([set(islice(plain, len(r))) for r in rows], sorted(set(values)), not any(listed))


def _absent(value: Any) -> bool:
    return bool(np.any(pd.isna(value)))


def _plain(labels: Iterable[Any]) -> list[Any]:
    """Labels keep their type if they share one that a model file can hold."""
    values = [x.item() if isinstance(x, np.number | np.bool_) else x for x in labels]
    keeps_type = {*map(type, values)} in ({int}, {bool}, {float})
    return values if keeps_type else list(map(str, values))
