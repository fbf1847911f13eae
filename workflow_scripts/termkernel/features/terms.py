"""The views `words` and `characters`: sparse vectors over the terms of some texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.config.method import REPRESENTATIONS, Counted, TokeniserOptions
from termkernel.features.counts import counts_of, stacked, text_frequencies
from termkernel.features.hashing import Occurrences, hash_terms
from termkernel.features.texts import Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.features.vocabulary import (
    Hashed,
    Terms,
    Vocabulary,
    known_counts,
    restore_terms,
    vocabulary_of,
)
from termkernel.svm.blocks import as_csr

MOST_KEPT = 10_000


@dataclass(frozen=True)
class TermVectors:
    """tf, √tf, 1 + ln tf, presence, or (1 + ln tf)(1 + ln((1+n)/(1+df))) at unit length."""

    tokeniser: Tokeniser
    representation: str
    terms: Terms
    idf: np.ndarray  # in the precision of the vectors

    def transform(self, texts: Texts) -> sparse.csr_array:
        """Several views may rest on the same vectors, so a batch keeps its own."""
        if is_batch(texts):
            return texts.once(self._identity, lambda: self._vectors(texts))
        return self._vectors(texts)

    def stored(self) -> dict[str, Any]:
        return {
            "kind": "terms",
            "tokeniser": self.tokeniser.stored(),
            "representation": self.representation,
            "terms": self._vocabulary.stored(),
            "idf": self.idf,
        }

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.terms)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        content = bytes(self._vocabulary.stored()), self.idf.tobytes()
        return self.tokeniser, self.representation, hash(content)

    def _vectors(self, texts: Texts) -> sparse.csr_array:
        vocabulary = self._vocabulary
        if isinstance(vocabulary, Hashed) and self.tokeniser not in texts.made:
            parts = _occurrences(texts, self.tokeniser)
            return stacked([self._weighted(vocabulary.count(part)) for part in parts])

        counts, terms, _ = counts_of(texts, self.tokeniser)
        columns = vocabulary.columns_of(terms).take(counts.indices)
        vectors = self._weighted(known_counts(counts.data, columns, counts.indptr, len(self.terms)))
        vectors.sort_indices()
        return vectors

    def _weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        values = counts.data.astype(self.idf.dtype)
        starts = counts.indptr
        if self.representation == "binary":
            values[:] = 1
        elif self.representation == "sqrttf":
            values = np.sqrt(values)
        elif self.representation != "tf":
            values = 1 + np.log(values)
        if self.representation == "tfidf":
            values *= self.idf.take(counts.indices)
            filled = (sizes := starts[1:] - starts[:-1]) > 0
            values /= np.sqrt(np.add.reduceat(values**2, starts[:-1][filled])).repeat(sizes[filled])
        return as_csr(values, counts.indices, starts, len(self.terms))


def is_batch(texts: Texts) -> bool:
    return texts.is_whole and len(texts.rows) <= MOST_KEPT


def _occurrences(texts: Texts, tokeniser: Tokeniser) -> Iterable[list[Occurrences]]:
    """A batch is read once for all the views that have this tokeniser."""
    if is_batch(texts):
        key = "occurrences", tokeniser
        return texts.once(key, lambda: list(hash_terms(texts.collection, tokeniser)))
    return hash_terms(texts.strings(), tokeniser)


@dataclass(frozen=True)
class Options(Counted):
    def fit(self, texts: Texts) -> TermVectors:
        return fit(texts, self.tokeniser, self.representation)


def fit(
    texts: Texts,
    tokeniser: TokeniserOptions,
    representation: str = "tfidf",
    max_terms: int | None = None,
    fewest_texts: int = 1,
) -> TermVectors:
    """`fewest_texts` must have a hashed term, beyond what its vocabulary asks."""
    counts = counts_of(texts, Tokeniser.by(tokeniser))
    frequencies = np.bincount(counts.matrix.indices, minlength=len(counts.terms))
    is_kept = frequencies > 0
    if is_hashed := counts.tokeniser.hashed:
        fewest = np.maximum(counts.vocabulary.fewest_texts, fewest_texts)
        is_kept = text_frequencies(texts, counts.tokeniser) >= fewest
    columns = np.flatnonzero(is_kept)
    if max_terms and len(columns) > max_terms:
        columns = np.sort(columns[np.argsort(-frequencies[columns], kind="stable")[:max_terms]])

    terms = counts.vocabulary.take(columns)
    idf = inverse_frequencies(frequencies[columns], len(texts.rows))
    if not len(columns):  # other views may see something, and matrices need a column
        terms = np.zeros(1, np.uint32) if is_hashed else [""]
        idf = np.ones(1)
    precision = np.float32 if is_hashed else np.float64
    return TermVectors(counts.tokeniser, representation, terms, idf.astype(precision))


def inverse_frequencies(frequencies: np.ndarray, documents: int) -> np.ndarray:
    return 1 + np.log((1 + documents) / (1 + frequencies))


def restore(
    tokeniser: dict[str, Any], representation: str, terms: bytes | np.ndarray, idf: np.ndarray
) -> TermVectors:
    listed = restore_terms(terms)
    if idf.shape != (len(listed),) or representation not in REPRESENTATIONS:
        raise ValueError("The terms and their idf do not fit together.")
    return TermVectors(Tokeniser.of(**tokeniser), representation, listed, idf)
