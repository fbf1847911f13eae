"""Screening for one rare class: relevance ranking, and what the batches so far can tell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from termkernel.claims.intervals import lower_bound
from termkernel.config.method import Method
from termkernel.data.dataset import Document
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


def describe_progress(
    documents: Sequence[Document], copies: np.ndarray, category: str
) -> Iterator[str]:
    """`copies` has one number for the rows that one label settles."""
    labelled = [document for document in documents if document.labelled]
    is_settled = np.isin(copies, copies[[document.labelled for document in documents]])
    unread = sum(document.part == "unlabelled" for document in compress(documents, ~is_settled))
    yield f"{_finds(labelled, category):,} of {len(labelled):,} labelled rows are {category!r}."
    if ranked := [document for document in labelled if document.picked == "likely"]:
        yield _finds_per_batch(ranked, category)
    yield _bound_on_the_rest(documents, unread, category)


def _finds_per_batch(ranked: Sequence[Document], category: str) -> str:
    sizes = Counter(document.batch for document in ranked)
    finds = Counter(document.batch for document in ranked if category in document.labels)
    batches = [f"{finds[batch]} of {sizes[batch]}" for batch in sorted(sizes)]
    if len(batches) > SHOWN_BATCHES:
        batches = ["...", *batches[-SHOWN_BATCHES:]]
    sentence = f"Finds per batch: {', '.join(batches)}."
    last_find = max(finds, default=-1)
    if since := sum(size for batch, size in sizes.items() if batch > last_find):
        sentence += f" None in the last {since:,} rows."
    return sentence


def _bound_on_the_rest(documents: Sequence[Document], unread: int, category: str) -> str:
    """Only a random sample of the unread rows bounds what is left in them."""
    drawn = [document for document in documents if document.picked == "random"]
    if not drawn:
        return (
            f"That does not say how many of the {unread:,} unread rows are {category!r}. "
            f"For a bound, label a random batch, as from {option('random', 100)}."
        )
    last = max(document.batch for document in drawn)
    drawn = [document for document in drawn if document.batch == last]
    if blank := sum(not document.labelled for document in drawn):
        return f"For a bound on what is left, label the last {blank:,} random row(s) too."
    read_since = [d for d in documents if d.labelled and d.batch >= last]
    found = _finds(drawn, category)
    highest_rate = 1 - lower_bound(len(drawn) - found, len(drawn), RISK)
    unlabelled = sum(document.part == "unlabelled" for document in documents)  # with the copies
    most_then = np.ceil(highest_rate * (unlabelled + len(read_since)))
    most = int(np.clip(most_then - _finds(read_since, category), 0, unread))
    return (
        f"The last {len(drawn):,} random rows held {found:,}. With {1 - RISK:.0%} confidence, at "
        f"most {most:,} of the {unread:,} unread rows are {category!r}."
    )


def _finds(documents: Sequence[Document], category: str) -> int:
    return sum(category in document.labels for document in documents)
