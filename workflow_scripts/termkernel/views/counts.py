"""The documents × terms matrix of raw counts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from termkernel.progress import progress
from termkernel.svm.blocks import number_rows
from termkernel.views.texts import Texts
from termkernel.views.tokeniser import Tokeniser


class Counts(NamedTuple):
    matrix: sparse.csr_array
    terms: list[str]  # in alphabetical order
    tokeniser: Tokeniser


def counts_of(texts: Texts, tokeniser: Tokeniser) -> Counts:
    whole = texts.once(tokeniser, lambda: count_terms(texts.collection, tokeniser, texts.verbose))
    return whole._replace(matrix=whole.matrix[texts.rows])


def shared_terms(texts: Texts, tokeniser: Tokeniser) -> np.ndarray:
    """Mark the terms that at least two different texts have."""
    matrix, terms, _ = counts_of(texts, tokeniser)
    distinct = matrix[np.unique(number_rows(matrix), return_index=True)[1]]
    return np.bincount(distinct.indices, minlength=len(terms)) > 1


def count_terms(texts: Iterable[str], tokeniser: Tokeniser, verbose: bool = False) -> Counts:
    column_of: dict[str, int] = defaultdict(count().__next__)
    columns, starts = array("i"), [0]
    for text in progress(texts, "Counting terms", wanted=verbose):
        columns.extend(map(column_of.__getitem__, tokeniser.terms(text)))
        starts.append(len(columns))
    terms, ones = sorted(column_of), np.ones(len(columns), np.int32)
    place_of = np.argsort([column_of[term] for term in terms]).astype(np.int32)
    matrix = sparse.csr_array((ones, place_of[columns], starts), (len(starts) - 1, len(terms)))
    matrix.sum_duplicates()
    return Counts(matrix, terms, tokeniser)


def readable_words(texts: Iterable[str], tokeniser: Tokeniser, terms: Sequence[str]) -> list[str]:
    """Spell each stemmed term with the words that most often gave its stems."""
    if tokeniser.stemmer == "none":
        return list(terms)
    frequencies = Counter(word for text in texts for word in tokeniser.words(text))
    word_of = {tokeniser.stem(word): word for word, _ in reversed(frequencies.most_common())}
    return [" ".join(word_of.get(stem, stem) for stem in term.split(" ")) for term in terms]
