"""Turning scores into M's diagonal."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.memory import require_memory
from termkernel.plugins import is_own
from termkernel.weighting.contingency import count_documents, ratio
from termkernel.weighting.registry import find_scorer

CELLS_AT_ONCE = 2_000_000
FORMS = ("one_plus", "relative", "product", "plain", "select")
POOLS: dict[str, Callable[..., np.ndarray]] = {"max": np.max, "mean": np.mean}


def fit_diagonal(
    matrix: sparse.csr_array,
    labels: np.ndarray,
    weighting: str | Callable[..., Any],
    form: str = "auto",
    pool: str | None = "auto",
    keep: float = 0.5,
    boost: float = 1.0,
    params: Mapping[str, Any] | None = None,
) -> np.ndarray:
    """Return M's diagonal: one row per category, or a single row if the scores are pooled."""
    scorer = find_scorer(weighting, params)
    form = scorer.form if form == "auto" else form
    pool = scorer.pool if pool == "auto" else pool
    # The named scores treat each category by itself, so a few at a time will do.
    named = not is_own(weighting)
    step = max(1, CELLS_AT_ONCE // matrix.shape[1]) if named else labels.shape[1]
    if not (pool and named):
        require_memory(labels.shape[1], matrix.shape[1], "terms", "or choose the method T or TS")
    occurs = (matrix != 0).sum(axis=0) > 0

    def scores() -> Iterator[np.ndarray]:
        for start in range(0, labels.shape[1], step):
            counts = count_documents(matrix, labels[:, start : start + step])
            yield scorer.score(counts)

    def diagonal(part: np.ndarray) -> np.ndarray:
        if form == "select":
            return _select(part, occurs, keep)
        if form == "relative":
            return 1 + boost * ratio(part, np.abs(part).max(axis=1, keepdims=True, initial=0))
        return 1 + boost * part if form == "one_plus" else part

    if not pool:
        return np.vstack(list(map(diagonal, scores())))
    join = np.maximum if pool == "max" else np.add
    pooled = reduce(join, (join.reduce(part, keepdims=True) for part in scores()))
    return diagonal(pooled if pool == "max" else pooled / labels.shape[1])


def _select(scores: np.ndarray, occurs: np.ndarray, keep: float) -> np.ndarray:
    """Mark the best terms: a number of them, or a share of those that occur. Ties go by column."""
    wanted = keep if isinstance(keep, Integral) else round(keep * occurs.sum(), 6)
    ranking = np.argsort(np.where(occurs, -scores, np.inf), axis=1, kind="stable")
    chosen = np.zeros(scores.shape)
    np.put_along_axis(chosen, ranking[:, : min(max(int(wanted), 1), occurs.sum())], 1, axis=1)
    return chosen
