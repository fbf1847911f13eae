"""The views `words` and `characters`: sparse vectors over the terms of some texts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.views.counts import counts_of
from termkernel.views.texts import Texts
from termkernel.views.tokeniser import Tokeniser


@dataclass(frozen=True)
class TermVectors:
    """tf, 1 + ln tf, presence, or (1 + ln tf)(1 + ln((1+n)/(1+df))) at unit length."""

    tokeniser: Tokeniser
    representation: str
    terms: list[str]
    idf: np.ndarray

    def transform(self, texts: Texts) -> sparse.csr_array:
        counts, terms, _ = counts_of(texts, self.tokeniser)
        columns = np.array([self._column_of.get(term, -1) for term in terms], np.int32)
        known = counts[:, np.flatnonzero(columns >= 0)]
        parts = known.data.astype(np.float64), columns[columns >= 0][known.indices], known.indptr
        vectors = sparse.csr_array(parts, (known.shape[0], len(self.terms)))
        vectors.sort_indices()
        if self.representation == "binary":
            vectors.data[:] = 1
        elif self.representation != "tf":
            vectors.data = 1 + np.log(vectors.data)
        if self.representation == "tfidf":
            vectors.data *= self.idf[vectors.indices]
            vectors.data /= np.repeat(np.sqrt((vectors**2).sum(axis=1)), np.diff(vectors.indptr))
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
    def _column_of(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}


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
    idf = 1 + np.log((1 + len(texts.rows)) / (1 + frequencies[columns]))
    return TermVectors(counts.tokeniser, representation, [counts.terms[c] for c in columns], idf)


def restore(
    tokeniser: dict[str, Any], representation: str, terms: bytes, idf: np.ndarray
) -> TermVectors:
    listed = terms.decode(errors="surrogatepass").split("\n")
    if idf.shape != (len(listed),) or representation not in ("tfidf", "tf", "logtf", "binary"):
        raise ValueError("The terms and their idf do not fit together.")
    return TermVectors(Tokeniser.of(**tokeniser), representation, listed, idf)
