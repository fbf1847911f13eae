"""The documents × terms matrix of raw counts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np
from scipy import sparse

from termkernel.text.tokeniser import Tokeniser


def count_terms(texts: Iterable[str], tokeniser: Tokeniser) -> tuple[sparse.csr_array, list[str]]:
    """Return the counts and their terms, which are in alphabetical order."""
    column_of: dict[str, int] = defaultdict(count().__next__)
    matrix = _matrix((map(column_of.__getitem__, tokeniser.terms(t)) for t in texts), column_of)
    terms = sorted(column_of)
    matrix = matrix[:, np.array([column_of[term] for term in terms], dtype=int)]
    matrix.sort_indices()
    return matrix, terms


def count_known_terms(
    texts: Iterable[str], tokeniser: Tokeniser, column_of: Mapping[str, int]
) -> sparse.csr_array:
    known = ([column_of[t] for t in tokeniser.terms(text) if t in column_of] for text in texts)
    return _matrix(known, column_of)


def readable_words(texts: Iterable[str], tokeniser: Tokeniser, terms: Sequence[str]) -> list[str]:
    """Spell each stemmed term with the words that most often gave its stems."""
    if tokeniser.stemmer == "none":
        return list(terms)
    frequencies = Counter(word for text in texts for word in tokeniser.words(text))
    word_of = {tokeniser.stem(word): word for word, _ in reversed(frequencies.most_common())}
    return [" ".join(word_of.get(stem, stem) for stem in term.split(" ")) for term in terms]


def _matrix(documents: Iterable[Iterable[int]], terms: Mapping[str, int]) -> sparse.csr_array:
    columns, starts = array("i"), [0]
    for document in documents:
        columns.extend(document)
        starts.append(len(columns))
    ones = np.ones(len(columns), np.int32)
    matrix = sparse.csr_array((ones, columns, starts), shape=(len(starts) - 1, len(terms)))
    matrix.sum_duplicates()
    return matrix
