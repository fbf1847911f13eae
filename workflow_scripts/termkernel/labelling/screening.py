"""Screening for one rare class: relevance ranking, and what the batches so far can tell."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np

from termkernel.claims.intervals import lower_bound
from termkernel.config.method import Method
from termkernel.data.dataset import Dataset
from termkernel.features.sample import Sample
from termkernel.labelling.active_learning import MOST_CANDIDATES, MOST_LABELLED
from termkernel.labelling.similarity import RANKING_RIDGE, similarity
from termkernel.options import option
from termkernel.svm.least_squares import solve
from termkernel.svm.threads import one_blas_thread

SHOWN_BATCHES = 12
RISK = 0.05  # that more are left than the bound says


def rank_by_relevance(
    method: Method, sample: Sample, category: str, candidates: np.ndarray
) -> np.ndarray:
    """By kernel ridge regression. A few finds cannot choose kernel weights, so it has the usual."""
    column = sample.categories.index(category)
    shuffled = np.random.default_rng(sample.seed).permutation(len(sample.labels))
    finds_first = np.argsort(~sample.labels[shuffled, column], kind="stable")
    sample = sample.take(shuffled[finds_first[:MOST_LABELLED]])
    with one_blas_thread():
        kernel = similarity(method, sample, candidates, None)
        known = np.arange(len(sample.labels))
        dual = solve(kernel.gram(known, known), sample.labels[:, column], np.array(RANKING_RIDGE))
        others = len(known) + np.arange(len(candidates))
        parts = np.array_split(others, 1 + len(others) // MOST_CANDIDATES)
        scores = np.concatenate([kernel.gram(part, known) @ dual for part in parts])
    return candidates[np.argsort(-scores, kind="stable")]


def describe_progress(dataset: Dataset, copies: np.ndarray, category: str) -> Iterator[str]:
    """`copies` has one number for the rows that one label settles."""
    is_labelled = dataset.is_labelled
    is_find = np.array([category in labels for labels in dataset.labels], bool)
    is_settled = np.isin(copies, copies[is_labelled])
    unread = int((dataset.is_in("unlabelled") & ~is_settled).sum())
    yield f"{is_find.sum():,} of {is_labelled.sum():,} labelled rows are {category!r}."
    if (is_ranked := is_labelled & dataset.is_picked_as("likely")).any():
        yield _finds_per_batch(dataset.take(is_ranked).batches, is_find[is_ranked])
    yield _bound_on_the_rest(dataset, is_find, unread, category)


def _finds_per_batch(batch_of_rows: list[int], is_find: np.ndarray) -> str:
    sizes, finds = Counter(batch_of_rows), Counter(compress(batch_of_rows, is_find))
    batches = [f"{finds[batch]} of {sizes[batch]}" for batch in sorted(sizes)]
    if len(batches) > SHOWN_BATCHES:
        batches = ["...", *batches[-SHOWN_BATCHES:]]
    sentence = f"Finds per batch: {', '.join(batches)}."
    last_find = max(finds, default=-1)
    if since := sum(size for batch, size in sizes.items() if batch > last_find):
        sentence += f" None in the last {since:,} rows."
    return sentence


def _bound_on_the_rest(dataset: Dataset, is_find: np.ndarray, unread: int, category: str) -> str:
    """Only a random sample of the unread rows bounds what is left in them."""
    is_random = dataset.is_picked_as("random")
    if not is_random.any():
        return (
            f"That does not say how many of the {unread:,} unread rows are {category!r}. "
            f"For a bound, label a random batch, as from {option('random', 100)}."
        )
    batches = np.array(dataset.batches)
    last = batches[is_random].max()
    drawn = np.flatnonzero(is_random & (batches == last))
    if blank := (~dataset.is_labelled[drawn]).sum():
        return f"For a bound on what is left, label the last {blank:,} random row(s) too."
    read_since = np.flatnonzero(dataset.is_labelled & (batches >= last))
    found = int(is_find[drawn].sum())
    highest_rate = 1 - lower_bound(len(drawn) - found, len(drawn), RISK)
    unlabelled = dataset.parts.count("unlabelled")  # with the copies
    most_then = np.ceil(highest_rate * (unlabelled + len(read_since)))
    most = int(np.clip(most_then - is_find[read_since].sum(), 0, unread))
    return (
        f"The last {len(drawn):,} random rows held {found:,}. With {1 - RISK:.0%} confidence, at "
        f"most {most:,} of the {unread:,} unread rows are {category!r}."
    )
