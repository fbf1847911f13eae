"""Screening for one rare class: the ranking, and what the batches so far can tell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from threadpoolctl import threadpool_limits

from termkernel.confidence.proportions import lower_bound
from termkernel.corpus.documents import Document
from termkernel.labelling.choosing import MOST_CANDIDATES, MOST_LABELLED
from termkernel.labelling.similarity import SMOOTHING, similarity
from termkernel.settings.method import Method
from termkernel.svm.least_squares import solve
from termkernel.views.sample import Sample

SHOWN_BATCHES = 12


def likeliest(method: Method, sample: Sample, category: str, candidates: np.ndarray) -> np.ndarray:
    """Rank the candidates. A few finds cannot choose the kernel's shares, so it has the usual."""
    column = sample.categories.index(category)
    shuffled = np.random.default_rng(0).permutation(len(sample.labels))
    finds_first = np.argsort(~sample.labels[shuffled, column], kind="stable")
    sample = sample.take(shuffled[finds_first[:MOST_LABELLED]])
    with threadpool_limits(1):  # threads would change the rounding
        kernel, known = similarity(method, sample, candidates, None), np.arange(len(sample.labels))
        dual = solve(kernel.gram(known, known), sample.labels[:, column], np.array(SMOOTHING))
        others = len(known) + np.arange(len(candidates))
        parts = np.array_split(others, 1 + len(others) // MOST_CANDIDATES)
        scores = np.concatenate([kernel.gram(part, known) @ dual for part in parts])
    return candidates[np.argsort(-scores, kind="stable")]


def progress_of(documents: Sequence[Document], groups: np.ndarray, category: str) -> Iterator[str]:
    """Only a random sample of the unread rows bounds what is left in them."""
    labelled = [document for document in documents if document.labelled]
    known = np.isin(groups, groups[[document.labelled for document in documents]])
    unread = sum(document.part == "unlabelled" for document in compress(documents, ~known))

    def finds(rows: Sequence[Document]) -> int:
        return sum(category in document.labels for document in rows)

    yield f"{finds(labelled):,} of {len(labelled):,} labelled rows are {category!r}."
    ranked = [document for document in labelled if document.picked == "likely"]
    sizes, found = (Counter(d.batch for d in rows) for rows in (ranked, _of(ranked, category)))
    if sizes:
        batches = [f"{found[batch]} of {sizes[batch]}" for batch in sorted(sizes)]
        since = sum(size for batch, size in sizes.items() if batch > max(found, default=-1))
        yield (
            f"Finds per batch: {'..., ' * (len(batches) > SHOWN_BATCHES)}"
            f"{', '.join(batches[-SHOWN_BATCHES:])}."
            + f" None in the last {since:,} rows."
            * bool(since)
        )
    if not (drawn := [document for document in documents if document.picked == "random"]):
        yield (
            f"That does not say how many of the {unread:,} unread rows are {category!r}. "
            "For a bound, label a batch from --random N."
        )
        return
    last = max(document.batch for document in drawn)
    drawn, later = [d for d in drawn if d.batch == last], [d for d in labelled if d.batch >= last]
    if blank := sum(not document.labelled for document in drawn):
        yield f"For a bound on what is left, label the last {blank:,} random row(s) too."
        return
    rate = 1 - lower_bound(len(drawn) - finds(drawn), len(drawn), 0.05)
    most = int(np.clip(np.ceil(rate * (unread + len(later))) - finds(later), 0, unread))
    yield (
        f"The last {len(drawn):,} random rows held {finds(drawn):,}. With 95% confidence, at most "
        f"{most:,} of the {unread:,} unread rows are {category!r}."
    )


def _of(documents: Sequence[Document], category: str) -> list[Document]:
    return [document for document in documents if category in document.labels]
