"""The views `words` and `characters`: sparse vectors over the terms of some texts."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.svm.blocks import as_csr
from termkernel.views.counts import counts_of
from termkernel.views.texts import Texts
from termkernel.views.tokeniser import Tokeniser

MOST_KEPT = 10_000


@dataclass(frozen=True)
class TermVectors:
    """tf, 1 + ln tf, presence, or (1 + ln tf)(1 + ln((1+n)/(1+df))) at unit length."""

    tokeniser: Tokeniser
    representation: str
    terms: list[str]
    idf: np.ndarray

    def transform(self, texts: Texts) -> sparse.csr_array:
        """Several views may rest on the same vectors, so a batch keeps its own."""
        if is_batch(texts):
            return texts.once(self.identity, lambda: self._vectors(texts))
        return self._vectors(texts)

    def columns_of(self, terms: list[str]) -> np.ndarray:
        """-1 stands for a term that the view does not know."""
        return np.fromiter(map(self.column_of.get, terms, repeat(-1)), np.int32, len(terms))

    def of_counts(self, counts: sparse.csr_array, places: np.ndarray) -> sparse.csr_array:
        """`places` has the view's own column, or -1, for each column of the counts."""
        columns = places.take(counts.indices)
        known = np.flatnonzero(columns >= 0)
        columns = columns.take(known)
        values = counts.data.take(known).astype(np.float64)
        starts = known.searchsorted(counts.indptr).astype(counts.indptr.dtype)
        if self.representation == "binary":
            values[:] = 1
        elif self.representation != "tf":
            values = 1 + np.log(values)
        if self.representation == "tfidf":
            values *= self.idf.take(columns)
            filled = (sizes := starts[1:] - starts[:-1]) > 0
            values /= np.sqrt(np.add.reduceat(values**2, starts[:-1][filled])).repeat(sizes[filled])
        vectors = as_csr(values, columns, starts, len(self.terms))
        vectors.sort_indices()
        return vectors

    def stored(self) -> dict[str, Any]:
        return {
            "kind": "terms",
            "tokeniser": self.tokeniser.stored(),
            "representation": self.representation,
            "terms": "\n".join(self.terms).encode(errors="surrogatepass"),
            "idf": self.idf,
        }

    @cached_property
    def identity(self) -> tuple[object, ...]:
        return self.tokeniser, self.representation, hash((*self.terms, self.idf.tobytes()))

    @cached_property
    def column_of(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def _vectors(self, texts: Texts) -> sparse.csr_array:
        counts, terms, _ = counts_of(texts, self.tokeniser)
        return self.of_counts(counts, self.columns_of(terms))


def is_batch(texts: Texts) -> bool:
    return texts.is_whole and len(texts.rows) <= MOST_KEPT


def fit(
    texts: Texts,
    tokeniser: dict[str, Any],
    representation: str = "tfidf",
    max_terms: int | None = None,
) -> TermVectors:
    counts = counts_of(texts, Tokeniser.of(**tokeniser))
    frequencies = np.bincount(counts.matrix.indices)
    commonest = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]
    columns = np.sort(commonest[:max_terms])
    if not len(columns):  # other views may see something, and matrices need a column
        return TermVectors(counts.tokeniser, representation, [""], np.ones(1))
    idf = inverse_frequencies(frequencies[columns], len(texts.rows))
    return TermVectors(counts.tokeniser, representation, [counts.terms[c] for c in columns], idf)


def inverse_frequencies(frequencies: np.ndarray, documents: int) -> np.ndarray:
    return 1 + np.log((1 + documents) / (1 + frequencies))


def restore(
    tokeniser: dict[str, Any], representation: str, terms: bytes, idf: np.ndarray
) -> TermVectors:
    listed = terms.decode(errors="surrogatepass").split("\n")
    if idf.shape != (len(listed),) or representation not in ("tfidf", "tf", "logtf", "binary"):
        raise ValueError("The terms and their idf do not fit together.")
    return TermVectors(Tokeniser.of(**tokeniser), representation, listed, idf)
