"""Screening for one rare class: relevance ranking, and a rule for when to stop.

The rule is that of Callaghan and Müller-Hansen, "Statistical stopping criteria for automated
screening in systematic reviews", 2020.

Let the last batches have n rows with k finds, and let U rows be unread. Were L of those finds too,
the chance of so few would be P(X ≤ k), where X counts the finds in n draws from U + n rows that
hold L + k. The p-value is the least such chance over the last batch, the last two, and so on.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy

from termkernel import __version__
from termkernel.config.method import Method
from termkernel.data.dataset import Dataset
from termkernel.features.sample import Sample
from termkernel.io.notes import counted, listed
from termkernel.labelling.active_learning import MOST_CANDIDATES, MOST_LABELLED
from termkernel.labelling.similarity import RANKING_RIDGE, similarity
from termkernel.svm.least_squares import solve
from termkernel.svm.threads import one_blas_thread

SHOWN_BATCHES = 12
TARGET_PERCENT = 95  # of the class, that are to be found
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


@dataclass(frozen=True)
class Screening:
    """How the search for a class stands. The copies of a text count as one row."""

    category: str
    read: int
    found: int
    unread: int
    # For each batch, the oldest first:
    sizes: np.ndarray
    finds: np.ndarray
    tested: np.ndarray  # how many of its rows the test counts
    is_ranked: bool = True  # any batch was
    duplicates: int = 0
    skipped: int = 0  # of the unread rows: those that a batch has offered

    @classmethod
    def of(cls, dataset: Dataset, copies: np.ndarray, category: str) -> Self:
        """`copies` has one number for the rows that one label settles.

        A batch shows that little is left only if it was ranked or random, and no hard row of it
        was skipped. Of any other, only the finds are tested, since they speak against stopping.
        """
        is_labelled, batches = dataset.is_labelled, np.array(dataset.batches, int)
        is_open = dataset.is_in("unlabelled") | dataset.is_outdated
        is_unread = is_open & ~np.isin(copies, copies[is_labelled])
        is_fair = dataset.is_picked_as("likely") | dataset.is_picked_as("random")
        is_skipped = is_unread & is_fair
        is_fair &= ~np.isin(batches, batches[is_skipped])
        has_class = np.array([category in labels for labels in dataset.labels], bool) & is_labelled

        # A text was read with its first copy, or if it is a find, when it was first found.
        order = np.lexsort((batches, ~has_class, ~is_labelled))
        _, first = np.unique(copies[order], return_index=True)
        read = order[first][is_labelled[order[first]]]
        offered = read[batches[read] > 0]
        _, batch_of, sizes = np.unique(batches[offered], return_inverse=True, return_counts=True)
        unread = len(np.unique(copies[is_unread]))
        return cls(
            category,
            read=len(read),
            found=int(has_class[read].sum()),
            unread=unread,
            sizes=sizes,
            finds=np.bincount(batch_of[has_class[offered]], minlength=len(sizes)),
            tested=np.bincount(batch_of[(is_fair | has_class)[offered]], minlength=len(sizes)),
            is_ranked=bool(dataset.is_picked_as("likely")[offered].any()),
            duplicates=int((is_labelled | is_open).sum()) - len(read) - unread,
            skipped=len(np.unique(copies[is_skipped])),
        )

    def chance_if_left(self, left: int) -> float:
        """The p-value for at least so many of the class among the unread rows.

        The last batch, the last two and so on are each taken as drawn at random from the rows
        that were unread before them, which is cautious if the ranking is better than chance.
        A batch counts whole, since a sheet does not show in which order it was read.
        """
        if left > self.unread:
            return 0.0
        drawn, hits = np.cumsum(self.tested[::-1]), np.cumsum(self.finds[::-1])
        chances = scipy.stats.hypergeom.cdf(hits, self.unread + drawn, left + hits, drawn)
        return float(chances.min(initial=1))

    @property
    def p_value(self) -> float:
        """For a recall below the target."""
        return self.chance_if_left(self.found * 100 // TARGET_PERCENT + 1 - self.found)

    @property
    def may_stop(self) -> bool:
        return self.found > 0 and self.p_value < RISK

    @cached_property
    def most_left(self) -> int:
        counts = range(1, self.unread + 1)
        return bisect_left(counts, True, key=lambda left: self.chance_if_left(left) < RISK)

    @property
    def least_recall(self) -> float | None:
        return self.found / (self.found + self.most_left) if self.found else None

    @cached_property
    def still_to_read(self) -> int | None:
        """To reach the target, if none of those rows is a find."""

        def is_enough(more: int) -> bool:
            tested, finds = np.r_[self.tested, more], np.r_[self.finds, 0]
            return replace(self, unread=self.unread - more, tested=tested, finds=finds).may_stop

        return bisect_left(range(self.unread), True, key=is_enough) if self.found else None

    def figures(self) -> dict[str, Any]:
        """The docstring of `suggest` lists the keys."""
        counts = ("read", "found", "unread", "duplicates", "most_left", "still_to_read")
        keys = (*counts, "least_recall", "p_value", "may_stop", "methods")
        return {key: getattr(self, key) for key in keys}

    def describe(self, with_methods: bool) -> Iterator[str]:
        """The paragraph for a methods section comes anyway once the target is reached."""
        name = listed([self.category])
        if self.read:
            yield f"{self.found:,} of {self.read:,} labelled rows are {name}."
        if len(self.sizes):
            yield self._finds_per_batch()
        if self.skipped:
            yield (
                f"Earlier batches have {counted(self.skipped, 'row')} with no label. A batch "
                "counts towards stopping only once all its rows are labelled."
            )
        bound = f"at most {self.most_left:,} of the {self.unread:,} unread rows are {name}"
        if self.found:
            bound += f", so recall is at least {self._least_recall_in_words}"
        if not self.unread:
            yield "No row is left unread."
        elif not self.tested.any():
            yield f"It takes a labelled batch to say anything of the {self.unread:,} unread rows."
        else:
            yield f"With {1 - RISK:.0%} confidence, {bound}.{self._assumption}"
        if self.may_stop:
            yield f"A recall of {TARGET_PERCENT}% is reached: you may stop."
        elif self.found:
            yield (
                f"To show a recall of {TARGET_PERCENT}% takes "
                f"{counted(self.still_to_read or 0, 'more row')}, if none of them is {name}."
            )
        if self.may_stop or with_methods:
            yield f"For a methods section: {self.methods}"

    @property
    def methods(self) -> str:
        rows, name = self.read + self.unread, listed([self.category])
        duplicates = counted(self.duplicates, "duplicate")
        after = f", after removing {duplicates}," if self.duplicates else ""
        batches = counted(len(self.sizes), "whole batch", "whole batches")
        how = ", which ranked the unread ones by relevance, and learned from our decisions"
        said = (
            f"We screened {rows:,} records{after} with termkernel "
            f"{__version__}{how if self.is_ranked else ''}. "
            f"We read {self.read:,} records ({self.read / max(rows, 1):.0%}), labelled "
            f"{self.found:,} of them {name}, and left {self.unread:,} unread."
        )
        if not (self.found and self.unread):
            return said
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3g}"
        return (
            f"{said} The hypergeometric test of Callaghan and Müller-Hansen (2020, Systematic "
            f"Reviews 9:273), applied to {batches}, "
            f"{'rejected' if self.may_stop else 'did not reject'} a recall below {TARGET_PERCENT}% "
            f"({p_value}). Its lower {1 - RISK:.0%} confidence bound on recall was "
            f"{self._least_recall_in_words}.{self._assumption}"
        )

    @property
    def _assumption(self) -> str:
        return " This assumes a ranking that is better than chance." if self.is_ranked else ""

    @property
    def _least_recall_in_words(self) -> str:
        """Rounded down, as a lower bound must be."""
        return f"{1000 * self.found // (self.found + self.most_left) / 10:g}%"

    def _finds_per_batch(self) -> str:
        batches = [f"{found} of {size}" for found, size in zip(self.finds, self.sizes, strict=True)]
        if len(batches) > SHOWN_BATCHES:
            batches = ["...", *batches[-SHOWN_BATCHES:]]
        sentence = f"Finds per batch: {', '.join(batches)}."
        if since := self.sizes[::-1][np.cumsum(self.finds[::-1]) == 0].sum():
            sentence += f" None in the last {since:,} rows."
        return sentence
