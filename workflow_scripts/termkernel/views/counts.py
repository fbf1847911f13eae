"""The documents × terms matrix of raw counts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count, pairwise, repeat
from typing import NamedTuple

import numpy as np
from scipy import sparse

from termkernel.progress import progress
from termkernel.svm.blocks import as_csr, number_rows
from termkernel.views.texts import PINNED, Texts
from termkernel.views.tokeniser import Tokeniser

MOST_KNOWN_RUNS = 1 << 18


class Counts(NamedTuple):
    matrix: sparse.csr_array
    terms: list[str]  # in alphabetical order
    tokeniser: Tokeniser


def counts_of(texts: Texts, tokeniser: Tokeniser) -> Counts:
    pinned = texts.made.get(PINNED, {}).get(tokeniser, tokeniser)
    whole = texts.once(tokeniser, lambda: count_terms(texts.collection, pinned, texts.verbose))
    return whole if texts.is_whole else whole._replace(matrix=whole.matrix[texts.rows])


def shared_terms(texts: Texts, tokeniser: Tokeniser) -> np.ndarray:
    """Mark the terms that at least two different texts have."""

    def find() -> np.ndarray:
        matrix, terms, _ = counts_of(texts, tokeniser)
        distinct = matrix[np.unique(number_rows(matrix), return_index=True)[1]]
        return np.bincount(distinct.indices, minlength=len(terms)) > 1

    return texts.once(("shared", tokeniser, texts.rows.tobytes()), find)


def count_terms(texts: Iterable[str], tokeniser: Tokeniser, verbose: bool = False) -> Counts:
    column_of: dict[str, int] = defaultdict(count().__next__)
    texts = progress(texts, "Counting terms", wanted=verbose)
    columns, starts = _occurrences(texts, tokeniser, partial(map, column_of.__getitem__))
    terms = sorted(column_of)
    place_of = np.empty(len(terms), np.int32)
    place_of[list(map(column_of.__getitem__, terms))] = np.arange(len(terms))
    return Counts(_counted(place_of[columns], starts, len(terms)), terms, tokeniser)


def count_known_terms(
    texts: Iterable[str], tokeniser: Tokeniser, column_of: dict[str, int]
) -> sparse.csr_array:
    """One more column, the last, counts all other terms."""
    others = repeat(len(column_of))
    columns, starts = _occurrences(
        texts, tokeniser, lambda terms: map(column_of.get, terms, others)
    )
    return _counted(columns, starts, len(column_of) + 1)


def _occurrences(
    texts: Iterable[str], tokeniser: Tokeniser, columns_of: Callable[[list[str]], Iterable[int]]
) -> tuple[np.ndarray, list[int]]:
    """Return the column of each term as it occurs, and where each text's start."""
    known: dict[str, bytes] = {}  # the columns of a run's character n-grams

    def of_run(run: str) -> bytes:
        found = array("i", list(columns_of(tokeniser.character_ngrams(run)))).tobytes()
        return known.setdefault(run, found) if len(known) < MOST_KNOWN_RUNS else found

    columns = array("i")
    starts = [0]
    for text in texts:
        if tokeniser.has_words:
            columns.extend(columns_of(tokeniser.word_terms(text)))
        if tokeniser.char_ngrams:
            columns.frombytes(
                b"".join([known.get(run) or of_run(run) for run in tokeniser.runs(text)])
            )
        starts.append(len(columns))
    return np.frombuffer(columns, np.intc), starts


def _counted(columns: np.ndarray, starts: list[int], width: int) -> sparse.csr_array:
    """NumPy sorts several times as quickly as SciPy would."""
    for start, end in pairwise(starts):
        columns[start:end].sort()
    bounds = np.array(starts, np.int32 if starts[-1] < 2**31 else int)
    matrix = as_csr(np.ones_like(columns), columns, bounds, width)
    matrix.sum_duplicates()
    return matrix


def readable_words(texts: Iterable[str], tokeniser: Tokeniser, terms: Sequence[str]) -> list[str]:
    """Spell each stemmed term with the words that most often gave its stems."""
    if tokeniser.stemmer == "none":
        return list(terms)
    frequencies = Counter(word for text in texts for word in tokeniser.words(text))
    word_of = {tokeniser.stem(word): word for word, _ in reversed(frequencies.most_common())}
    return [" ".join(word_of.get(stem, stem) for stem in term.split(" ")) for term in terms]
