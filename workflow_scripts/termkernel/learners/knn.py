"""The k nearest neighbours by cosine, each of which votes with its cosine (Yang, 1999)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.decision import constant_decisions
from termkernel.errors import TermKernelError
from termkernel.learners.protocol import Fit, Learner, TrainingSet
from termkernel.parameters import POSITIVE, parameter
from termkernel.svm.blocks import Block, Matrix, Resources
from termkernel.weighting.contingency import ratio


@dataclass(frozen=True)
class Parameters:
    k: int = parameter(30, POSITIVE, "How many neighbours vote")


class Cosines:
    """Of new texts with the labelled ones in one view, times the view's kernel weight.

    Mx · My is x · M²y, so one pass over a text's terms serves every category's M.
    """

    def __init__(self, block: Block) -> None:
        self._squares = np.ascontiguousarray(block.term_weights.T**2)  # terms × Ms
        inverse_lengths = ratio(np.array(block.kernel_weight), self._lengths(block.matrix))
        self._factors = inverse_lengths.astype(np.float32)
        by_term = block.matrix.T.astype(np.float32)
        self._by_term = by_term.tocsr() if sparse.issparse(by_term) else by_term

    def of_each(self, matrix: Matrix) -> Iterator[np.ndarray]:
        """For each row: labelled texts × Ms."""
        rows = sparse.csr_array(matrix)
        is_weighted = self._squares.sum(axis=1) > 0
        for (start, end), lengths in zip(pairwise(rows.indptr), self._lengths(rows), strict=True):
            cells = start + np.flatnonzero(is_weighted[rows.indices[start:end]])
            terms = rows.indices[cells]
            query = ratio(self._squares[terms] * rows.data[cells, None], lengths)
            cosines = self._by_term[terms].T @ query.astype(np.float32)
            cosines *= self._factors
            yield cosines

    def _lengths(self, matrix: Matrix) -> np.ndarray:
        return np.sqrt(matrix**2 @ self._squares)


@dataclass(frozen=True)
class Neighbours:
    views: Sequence[Cosines]
    labels: np.ndarray
    priors: np.ndarray
    k: int

    def decide(self, matrices: Sequence[Matrix], threads: int = 1) -> np.ndarray:
        """From -1 without a vote to 1 with all of them."""
        each_view = [view.of_each(x) for view, x in zip(self.views, matrices, strict=True)]
        shares = [self._shares(sum(rest, first)) for first, *rest in zip(*each_view, strict=True)]
        return 2 * np.array(shares) - 1 + constant_decisions(self.labels)

    def stored(self) -> dict[str, Any]:
        raise TermKernelError(
            "A model file cannot hold the learner knn, which is all of its training texts. Choose "
            "another learner, or pickle the estimator in Python."
        )

    def _shares(self, cosines: np.ndarray) -> np.ndarray:
        """Of the votes, per category. A text without neighbours gets the labelled texts' shares."""
        cosines = np.ascontiguousarray(cosines.T)
        # All that tie with the last neighbour vote too, so the order of the rows does not matter.
        least = np.sort(cosines)[:, -self.k, None].clip(min=np.finfo(np.float32).tiny)
        ms, neighbours = np.divmod(np.flatnonzero(cosines >= least), cosines.shape[1])
        votes = cosines[ms, neighbours].astype(float)
        totals = np.bincount(ms, votes, len(cosines))
        if len(cosines) == 1:
            in_favour = votes @ self.labels[neighbours]
        else:
            in_favour = np.bincount(ms, votes * self.labels[neighbours, ms], len(cosines))
        return np.divide(in_favour, totals, out=self.priors.copy(), where=totals > 0)


def fit(training: TrainingSet, resources: Resources, params: Parameters) -> Fit:
    views = list(map(Cosines, training.blocks))
    labels = training.labels
    return Fit(Neighbours(views, labels, labels.mean(axis=0), min(params.k, len(labels))))


LEARNER = Learner(fit, "The nearest neighbours by the texts' {views}", Parameters)
