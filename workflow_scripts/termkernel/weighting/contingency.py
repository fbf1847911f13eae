"""The 2 × 2 table of every category and term."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class Contingency(NamedTuple):
    """Numbers of documents, each a categories × terms array: the study's A, B, C and D."""

    inside_with: np.ndarray  # in the category, with the term
    outside_with: np.ndarray
    inside_without: np.ndarray
    outside_without: np.ndarray

    @property
    def inside(self) -> np.ndarray:
        return self.inside_with + self.inside_without

    @property
    def outside(self) -> np.ndarray:
        return self.outside_with + self.outside_without

    @property
    def with_term(self) -> np.ndarray:
        return self.inside_with + self.outside_with

    @property
    def without_term(self) -> np.ndarray:
        return self.inside_without + self.outside_without

    @property
    def total(self) -> np.ndarray:
        return self.inside + self.outside


def count_documents(matrix: sparse.csr_array, labels: np.ndarray) -> Contingency:
    """Count from a document-term matrix, whose non-zeros are presence, and its label matrix."""
    present = (matrix != 0).astype(np.float64)
    inside_with = np.ascontiguousarray((present.T @ labels.astype(np.float64)).T)
    return complete_table(inside_with, present.sum(axis=0), labels.sum(axis=0), len(labels))


def complete_table(
    inside_with: np.ndarray, with_term: np.ndarray, sizes: np.ndarray, total: int
) -> Contingency:
    outside_with = with_term - inside_with
    inside = sizes[:, None]
    return Contingency(
        inside_with, outside_with, inside - inside_with, total - inside - outside_with
    )


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide, with 0 where the denominator is 0."""
    zeros = np.zeros(np.broadcast(numerator, denominator).shape)
    return np.divide(numerator, denominator, out=zeros, where=denominator != 0)
