"""The documents × terms matrix of raw counts."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from termkernel.features.hashing import hash_terms
from termkernel.features.texts import PINNED, Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.features.vocabulary import Hashed, Terms, Vocabulary, vocabulary_of
from termkernel.progress import progress
from termkernel.svm.blocks import Matrix, as_csr, number_rows

MOST_KNOWN_RUNS = 1 << 18
# A text that is sent again with a question mark must not pass for a second one with its secret.
PLAIN_WORDS = Tokeniser("general", "none", "none", word_ngrams=1, char_ngrams=(), hashed=True)


class Counts(NamedTuple):
    matrix: sparse.csr_array
    terms: Terms
    tokeniser: Tokeniser

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.terms)


def counts_of(texts: Texts, tokeniser: Tokeniser) -> Counts:
    whole = _of_collection(texts, tokeniser)
    return whole if texts.is_whole else whole._replace(matrix=whole.matrix[texts.rows])


def copies_by_terms(texts: Texts, tokeniser: Tokeniser) -> np.ndarray:
    """One number for the texts that have the same terms, in the order in which they first occur."""
    whole = _of_collection(texts, tokeniser).matrix
    in_collection = texts.once(("copies", tokeniser), lambda: number_rows(whole))
    _, first, numbers = np.unique(in_collection[texts.rows], return_index=True, return_inverse=True)
    return first.argsort().argsort()[numbers]


def text_frequencies(texts: Texts, tokeniser: Tokeniser) -> np.ndarray:
    """How many different texts have each term."""
    matrix, terms, _ = _of_collection(texts, tokeniser)
    different = texts.rows[_different(texts, tokeniser)]
    return np.bincount(matrix[different].indices, minlength=len(terms))


def kept_terms(texts: Texts, tokeniser: Tokeniser) -> np.ndarray:
    """Mark the terms that a model of these texts keeps."""
    vocabulary = _of_collection(texts, tokeniser).vocabulary
    return text_frequencies(texts, tokeniser) >= vocabulary.fewest_texts


def counts_as_new(
    texts: Texts, groups: np.ndarray, rows: np.ndarray, fitted_on: Texts, tokeniser: Tokeniser
) -> Counts:
    """Of some `rows` of the texts, with only the terms that a model keeps without a row's group."""
    counts = counts_of(texts.take(rows), tokeniser)
    matrix = counts.matrix
    different = _different(texts, tokeniser)
    relatives = different[np.isin(groups[different], groups[rows])]
    in_group: np.ndarray | int = 1
    if len(np.unique(groups[relatives])) < len(relatives) and matrix.nnz:
        places = groups[relatives], np.arange(len(relatives))
        shape = groups.max() + 1, len(relatives)
        members = sparse.csr_array((np.ones(len(relatives), np.int32), places), shape)
        frequencies = members @ counts_of(texts.take(relatives), tokeniser).matrix.sign()
        frequencies.sum_duplicates()  # sorts each row, for a binary search
        group_of_entry = np.repeat(groups[rows], np.diff(matrix.indptr))
        in_group = frequencies[group_of_entry, matrix.indices].clip(1)
    to_spare = text_frequencies(fitted_on, tokeniser) - counts.vocabulary.fewest_texts
    matrix.data[to_spare[matrix.indices] < in_group] = 0
    matrix.eliminate_zeros()
    return counts


def count_terms(texts: Iterable[str], tokeniser: Tokeniser, verbose: bool = False) -> Counts:
    texts = progress(texts, "Counting terms", wanted=verbose)
    return (_count_hashed if tokeniser.hashed else _count_spelled)(texts, tokeniser)


def stacked(matrices: list[Matrix]) -> Matrix:
    if len(matrices) == 1:
        return matrices[0]
    return sparse.vstack(matrices, "csr") if sparse.issparse(matrices[0]) else np.vstack(matrices)


def _different(texts: Texts, tokeniser: Tokeniser) -> np.ndarray:
    """The position of each text's first copy."""
    copies = copies_by_terms(texts, PLAIN_WORDS if tokeniser.hashed else tokeniser)
    return np.unique(copies, return_index=True)[1]


def _of_collection(texts: Texts, tokeniser: Tokeniser) -> Counts:
    pinned = texts.made.get(PINNED, {}).get(tokeniser, tokeniser)
    return texts.once(tokeniser, lambda: count_terms(texts.collection, pinned, texts.verbose))


def _count_hashed(texts: Iterable[str], tokeniser: Tokeniser) -> Counts:
    parts = list(hash_terms(texts, tokeniser))
    of_parts = [_distinct(each.terms) for part in parts for each in part]
    vocabulary = Hashed(_distinct(np.concatenate(of_parts)))
    matrix = stacked([vocabulary.count(parts.pop(0)) for _ in range(len(parts))])
    in_order = matrix.tocsc().tocsr()  # the quickest way to sort each row's columns
    return Counts(in_order, vocabulary.terms, tokeniser)


def _distinct(terms: np.ndarray) -> np.ndarray:
    """Several times as quick as `np.unique`."""
    terms = np.sort(terms)
    return terms[np.diff(terms, prepend=np.uint32(0)) > 0]


def _count_spelled(texts: Iterable[str], tokeniser: Tokeniser) -> Counts:
    column_of: dict[str, int] = defaultdict(count().__next__)
    known: dict[str, bytes] = {}  # the columns of a run's character n-grams

    def of_run(run: str) -> bytes:
        found = array("i", map(column_of.__getitem__, tokeniser.character_ngrams(run))).tobytes()
        return known.setdefault(run, found) if len(known) < MOST_KNOWN_RUNS else found

    columns = array("i")
    starts = [0]
    for text in texts:
        if tokeniser.has_words:
            columns.extend(map(column_of.__getitem__, tokeniser.word_terms(text)))
        if tokeniser.char_ngrams:
            columns.frombytes(
                b"".join([known.get(run) or of_run(run) for run in tokeniser.runs(text)])
            )
        starts.append(len(columns))

    terms = sorted(column_of)
    place_of = np.empty(len(terms), np.int32)
    place_of[list(map(column_of.__getitem__, terms))] = np.arange(len(terms))
    places = place_of[np.frombuffer(columns, np.intc)]
    return Counts(_counted(places, starts, len(terms)), terms, tokeniser)


def _counted(columns: np.ndarray, starts: list[int], width: int) -> sparse.csr_array:
    """NumPy sorts several times as quickly as SciPy would."""
    for start, end in pairwise(starts):
        columns[start:end].sort()
    bounds = np.array(starts, np.int32 if starts[-1] < 2**31 else int)
    matrix = as_csr(np.ones_like(columns), columns, bounds, width)
    matrix.sum_duplicates()
    return matrix


def readable_words(
    texts: Iterable[str], tokeniser: Tokeniser, terms: Sequence[str], discreet: bool = False
) -> list[str]:
    """Spell each stemmed term with the commonest words for its stems."""
    if tokeniser.stemmer == "none":
        return list(terms)
    word_of = {tokeniser.stem(word): word for word in tokeniser.words_of(texts, discreet)[::-1]}
    return [" ".join(word_of.get(stem, stem) for stem in term.split(" ")) for term in terms]
