"""Turning scores into M's diagonal."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.errors import TermKernelError
from termkernel.weighting.contingency import count_documents, ratio
from termkernel.weighting.registry import find_scorer, plugin_file

CELLS_AT_ONCE = 2_000_000
FORMS = ("one_plus", "relative", "product", "plain", "select")
POOLS: dict[str, Callable[..., np.ndarray]] = {"max": np.max, "mean": np.mean}


def fit_diagonal(
    matrix: sparse.csr_array,
    labels: np.ndarray,
    weighting: str | Callable[..., Any],
    *,
    form: str = "auto",
    pool: str | None = "auto",
    keep: float = 0.5,
    boost: float = 1.0,
) -> np.ndarray:
    """Return M's diagonal: one row per category, or a single row if the scores are pooled."""
    scorer = find_scorer(weighting)
    form = scorer.form if form == "auto" else form
    pool = scorer.pool if pool == "auto" else pool
    # The named scores treat each category by itself, so a few at a time will do.
    named = isinstance(weighting, str) and not plugin_file(weighting)
    step = max(1, CELLS_AT_ONCE // matrix.shape[1]) if named else labels.shape[1]
    scores = np.empty((labels.shape[1], matrix.shape[1]))
    for start in range(0, len(scores), step):
        counts = count_documents(matrix, labels[:, start : start + step])
        part = _checked(scorer.score(counts), counts.inside_with.shape, weighting)
        scores[start : start + step] = part
    if pool:
        scores = POOLS[pool](scores, axis=0, keepdims=True)

    if form == "select":
        return _select(scores, occurs=counts.with_term[0] > 0, keep=keep)
    if form == "relative":
        return 1 + boost * ratio(scores, np.abs(scores).max(axis=1, keepdims=True, initial=0))
    return 1 + boost * scores if form == "one_plus" else scores


def _select(scores: np.ndarray, occurs: np.ndarray, keep: float) -> np.ndarray:
    """Mark the best terms: a number of them, or a share of those that occur. Ties go by column."""
    wanted = keep if isinstance(keep, Integral) else round(keep * occurs.sum(), 6)
    ranking = np.argsort(np.where(occurs, -scores, np.inf), axis=1, kind="stable")
    chosen = np.zeros(scores.shape)
    np.put_along_axis(chosen, ranking[:, : min(max(int(wanted), 1), occurs.sum())], 1, axis=1)
    return chosen


def _checked(returned: Any, shape: tuple[int, ...], weighting: object) -> np.ndarray:
    scores = np.asarray(returned, dtype=np.float64)
    name = getattr(weighting, "__name__", weighting)
    if scores.shape != shape:
        raise TermKernelError(
            f"The weighting {name} returned the shape {scores.shape}, "
            f"not categories × terms, {shape}."
        )
    if not np.isfinite(scores).all():
        raise TermKernelError(f"The weighting {name} returned NaN or infinity: mind empty cells.")
    return scores
