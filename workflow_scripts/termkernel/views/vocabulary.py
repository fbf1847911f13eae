"""Counting new texts straight into a model's columns.

Otherwise each batch would build and sort a vocabulary of its own, which takes longer than deciding.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from termkernel.views.counts import count_known_terms
from termkernel.views.lsi import Projection
from termkernel.views.ngram_index import NgramIndex
from termkernel.views.terms import TermVectors, is_batch
from termkernel.views.texts import FittedView, Texts
from termkernel.views.tokeniser import Tokeniser

LEAST_TEXTS_FOR_INDEX = 100  # with fewer, the dictionary is quicker


class Vocabulary:
    """The terms of the widest of some views that have one tokeniser."""

    def __init__(self, views: Sequence[TermVectors]) -> None:
        self._widest = max(views, key=lambda view: len(view.terms))
        self._places: list[tuple[TermVectors, np.ndarray]] = []
        width = len(self._widest.terms)
        for view in views:
            columns = (
                np.arange(width) if view is self._widest else self._widest.columns_of(view.terms)
            )
            if (columns >= 0).all():  # a view with any other term counts for itself
                places = np.full(width + 1, -1, np.int32)
                places[columns] = np.arange(len(columns))
                self._places.append((view, places))

    def prepare(self, texts: Texts) -> None:
        """Leave the views' vectors with a batch that nothing has counted yet."""
        widest = self._widest
        if not is_batch(texts) or texts.made.keys() & {widest.tokeniser, widest.identity}:
            return
        if widest.tokeniser.has_words or len(texts.rows) < LEAST_TEXTS_FOR_INDEX:
            counts = count_known_terms(texts.collection, widest.tokeniser, widest.column_of)
        else:
            counts = self._index.count(texts.collection)
        for view, places in self._places:
            texts.once(view.identity, partial(view.of_counts, counts, places))

    @cached_property
    def _index(self) -> NgramIndex:
        return NgramIndex(self._widest.tokeniser, self._widest.terms)


def vocabularies(views: Iterable[FittedView]) -> dict[Tokeniser, Vocabulary]:
    by_tokeniser = defaultdict(list)
    for view in views:
        vectors = view.vectors if isinstance(view, Projection) else view
        if isinstance(vectors, TermVectors):
            by_tokeniser[vectors.tokeniser].append(vectors)
    return {tokeniser: Vocabulary(own) for tokeniser, own in by_tokeniser.items()}
