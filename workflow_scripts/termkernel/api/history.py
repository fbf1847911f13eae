"""What the earlier results of `suggest` say of how each row was picked."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from termkernel.api.arguments import Rows
from termkernel.corpus.bookkeeping import BATCH, PICKED
from termkernel.errors import TermKernelError
from termkernel.tables.table import cell_text

_ADVICE = "history must keep the index that its rows have in X"


def with_history(rows: Rows, history: Any) -> Rows:
    """A row that was ever drawn at random belongs to that sample."""
    if isinstance(history, list | tuple):
        history = pd.concat(history) if history else None
    if history is not None and not isinstance(history, pd.DataFrame):
        raise TermKernelError(f"history must be a DataFrame, not a {type(history).__name__}.")
    if history is None or PICKED not in history:
        return rows
    history = history[history[PICKED].notna()]
    positions = _positions(history, rows.frame)
    batches = history[BATCH].fillna(0) if BATCH in history else np.zeros(len(history))
    documents = list(rows.documents)
    for position, picked, batch in zip(positions, history[PICKED], batches, strict=True):
        if position >= 0 and documents[position].picked != "random":
            documents[position] = documents[position]._replace(picked=picked, batch=int(batch))
    return replace(rows, documents=documents)


def _positions(history: pd.DataFrame, frame: pd.DataFrame) -> np.ndarray:
    """Where in `frame` each row stands, or -1. A wrong index would let chosen rows into claims."""
    if not frame.index.is_unique:
        raise TermKernelError("history goes by the index of X, which has repeats. Reset it first.")
    positions = frame.index.get_indexer(history.index)
    is_found = positions >= 0
    if len(history) and not is_found.any():
        raise TermKernelError(f"X has none of the rows of history. {_ADVICE}.")
    for column in frame.columns.intersection(history.columns).difference([PICKED, BATCH]):
        then = history[column][is_found].astype(object).fillna("").map(cell_text)
        now = frame[column].iloc[positions[is_found]].astype(object).fillna("").map(cell_text)
        differs = then.to_numpy() != now.to_numpy()
        if differs.any():
            raise TermKernelError(
                f"The row {then.index[differs.nonzero()[0][0]]} has another {column!r} in history "
                f"than in X. {_ADVICE}. If you have edited the texts, drop that column from it."
            )
    return positions
