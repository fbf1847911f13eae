"""The matrix that a method's learner is given: its representations, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from termkernel.methods.method import Method, View
from termkernel.representation.lsi import Projection
from termkernel.representation.terms import TermVectors, unit_rows


class Documents(NamedTuple):
    counts: sparse.csr_array
    embeddings: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Documents":
        embeddings = None if self.embeddings is None else self.embeddings[rows]
        return Documents(self.counts[rows], embeddings)


@dataclass(frozen=True)
class Features:
    parts: tuple[TermVectors | Projection | None, ...]  # None stands for the embedding

    @classmethod
    def fit(cls, method: Method, sample: Documents, pooled: Mapping[int, Projection]) -> Self:
        """`pooled` holds the decompositions of the training split, by their dimensions."""

        def fit_part(view: View) -> TermVectors | Projection | None:
            if view.has_terms:
                return TermVectors.fit(sample.counts, view.representation)
            if view.dimensions is None:
                return None
            if view.fit_on == "pool":
                return pooled[view.dimensions]
            return Projection.fit(sample.counts, view.dimensions)

        return cls(tuple(map(fit_part, method.views)))

    def blocks(self, documents: Documents) -> list[sparse.csr_array]:
        """One matrix per kernel. Those of the extra kernels have rows of unit length."""
        first, *extra = (
            sparse.csr_array(
                documents.embeddings if part is None else part.transform(documents.counts),
                dtype=np.float64,
            )
            for part in self.parts
        )
        return [first, *map(unit_rows, extra)]

    def transform(self, documents: Documents) -> sparse.csr_array:
        return sparse.hstack(self.blocks(documents), format="csr")
