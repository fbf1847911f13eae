"""Turning scores into M's diagonal. A term that is not selected has the weight 0."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from numbers import Integral

import numpy as np
from scipy import sparse

from termkernel.memory import require_memory
from termkernel.weighting.contingency import count_documents, ratio
from termkernel.weighting.registry import Scorer, find_scorer
from termkernel.weighting.settings import Weighting

CELLS_AT_ONCE = 2_000_000
FORMS = ("one_plus", "relative", "product", "plain", "select")
POOLS: dict[str, Callable[..., np.ndarray]] = {"max": np.max, "mean": np.mean}


def fit_diagonal(matrix: sparse.csr_array, labels: np.ndarray, weighting: Weighting) -> np.ndarray:
    """Return M's diagonal: one row per category, or a single row if the scores are pooled."""
    scorer = find_scorer(weighting.score)
    form, pool, boost, select = weighting.form, weighting.pool, weighting.boost, weighting.select
    occurs = (matrix != 0).sum(axis=0) > 0

    def in_form(scores: np.ndarray) -> np.ndarray:
        if form == "select":
            return _select(scores, occurs, weighting.keep)
        if form == "relative":
            return 1 + boost * ratio(scores, np.abs(scores).max(axis=1, keepdims=True, initial=0))
        return 1 + boost * scores if form == "one_plus" else scores

    if not (pool and scorer.is_separable):
        require_memory(labels.shape[1], matrix.shape[1], "terms", "or choose the method T or TS")
    parts = _scores(matrix, labels, scorer)
    if pool:
        diagonal = in_form(_pooled(parts, pool, labels.shape[1]))
    else:
        diagonal = np.vstack(list(map(in_form, parts)))
    return diagonal * fit_diagonal(matrix, labels, select) if select else diagonal


def _scores(matrix: sparse.csr_array, labels: np.ndarray, scorer: Scorer) -> Iterator[np.ndarray]:
    """For a few categories at a time, if the score allows that."""
    categories = labels.shape[1]
    step = max(1, CELLS_AT_ONCE // matrix.shape[1]) if scorer.is_separable else categories
    for start in range(0, categories, step):
        yield scorer.score(count_documents(matrix, labels[:, start : start + step]))


def _pooled(parts: Iterable[np.ndarray], pool: str, categories: int) -> np.ndarray:
    join = np.maximum if pool == "max" else np.add
    joined = reduce(join, (join.reduce(part, keepdims=True) for part in parts))
    return joined if pool == "max" else joined / categories


def _select(scores: np.ndarray, occurs: np.ndarray, keep: float | str) -> np.ndarray:
    """Mark the best terms: a number of them, or a share of those that occur. Ties go by column."""
    if isinstance(keep, str):  # all
        return np.ones(scores.shape)
    wanted = keep if isinstance(keep, Integral) else round(keep * occurs.sum(), 6)
    ranking = np.argsort(np.where(occurs, -scores, np.inf), axis=1, kind="stable")
    chosen = np.zeros(scores.shape)
    np.put_along_axis(chosen, ranking[:, : min(max(int(wanted), 1), occurs.sum())], 1, axis=1)
    return chosen
