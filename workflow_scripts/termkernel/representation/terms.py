"""Term vectors over the vocabulary of some documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from termkernel.errors import TermKernelError

TERM_REPRESENTATIONS = ("tfidf", "tf", "logtf", "binary")


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to unit length; an empty row stays empty."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    scaled = matrix.copy()
    scaled.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(matrix.indptr))
    return scaled


@dataclass(frozen=True)
class TermVectors:
    """tf, 1 + ln tf, presence, or (1 + ln tf)(1 + ln((1+n)/(1+df))) at unit length."""

    kind: str
    columns: np.ndarray  # of the counts: the terms that occur in the fitted documents
    idf: np.ndarray

    @classmethod
    def fit(cls, counts: sparse.csr_array, kind: str = "tfidf") -> Self:
        columns, frequencies = np.unique(counts.indices, return_counts=True)
        if not len(columns):
            raise TermKernelError(
                "The training documents hold no terms: check the texts and the tokeniser settings."
            )
        return cls(kind, columns, 1 + np.log((1 + counts.shape[0]) / (1 + frequencies)))

    def transform(self, counts: sparse.csr_array) -> sparse.csr_array:
        vectors = counts[:, self.columns].astype(np.float64)
        vectors.sort_indices()
        if self.kind == "binary":
            vectors.data[:] = 1
        elif self.kind != "tf":
            vectors.data = 1 + np.log(vectors.data)
        if self.kind != "tfidf":
            return vectors
        vectors.data *= self.idf[vectors.indices]
        return unit_rows(vectors)
