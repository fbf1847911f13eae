"""Novelty detection: the texts on another subject, which a model with a promise does not answer.

A probability only says which class is likeliest. A text that fits none shows in two other ways: no
class claims it by a wide margin, and an encoder finds it far from the centre of every class. A text
that is far longer than the labelled ones may hold a passage, such as a notice, which they lacked.

The two signs are added up, each in standard deviations. A text is refused if its sum is below the
REFUSED quantile of the calibration rows that the model gets right.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from termkernel.claims.calibrator import CalibrationRows
from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.decision import assign
from termkernel.svm.blocks import Matrix

REFUSED = 0.05  # of the texts that the model would get right
# A text is far longer if it has so many times the length that nearly all of them stay within.
FAR_LONGER = 1.5
NEARLY_ALL = 0.99


@dataclass(frozen=True)
class Novelty:
    views: list[int]  # the positions of the encoders' outputs among the model's views
    centres: np.ndarray  # classes × those views' columns
    scales: np.ndarray  # of the best margin, and of the cosine to the nearest centre
    least: float  # a text is novel if the sum of the two is lower
    longest: float  # or if it is longer

    @classmethod
    def fit(
        cls,
        encoded: Mapping[int, Matrix],
        lengths: np.ndarray,
        rows: CalibrationRows,
        single_label: bool,
    ) -> tuple[Self | None, np.ndarray]:
        """`encoded` has the calibration `rows` by each encoder. Also mark those that are novel."""
        is_right = (assign(rows.margins, single_label) == rows.truth).all(axis=1)
        is_typical = is_right & rows.is_random
        if is_typical.sum() < FEWEST_TEXTS:
            return None, np.zeros(len(is_right), bool)
        vectors = _joined(list(encoded.values()), len(is_right))
        members = np.c_[rows.truth, ~rows.truth.any(axis=1)].astype(float)
        members = members[:, members.any(axis=0)]
        sums = members.T @ vectors

        cosines = np.zeros(len(vectors))
        for group in np.unique(rows.groups) if encoded else ():
            inside = rows.groups == group
            without = sums - members[inside].T @ vectors[inside]
            cosines[inside] = (vectors[inside] @ _unit(without).T).max(axis=1)
        signs = np.c_[rows.margins.max(axis=1), cosines]
        spreads = signs[is_typical].std(axis=0)
        # Where a text can have no label, low margins are an answer like any other.
        scales = (spreads > 0) * [single_label, True] / spreads.clip(1e-9)
        typicality = signs @ scales
        least = float(np.quantile(typicality[is_typical], REFUSED))
        longest = FAR_LONGER * float(np.quantile(lengths, NEARLY_ALL))
        found = cls(list(encoded), _unit(sums).astype(np.float32), scales, least, longest)
        return found, (typicality < least) | (lengths > longest)

    def marks(
        self, matrices: Sequence[Matrix], lengths: np.ndarray, margins: np.ndarray
    ) -> np.ndarray:
        """`margins` are on the scale of the out-of-fold ones."""
        vectors = _joined([matrices[each] for each in self.views], len(margins))
        cosines = (vectors @ self.centres.T).max(axis=1)
        typicality = np.c_[margins.max(axis=1), cosines] @ self.scales
        return (typicality < self.least) | (lengths > self.longest)

    def stored(self) -> dict[str, Any]:
        return dict(vars(self))


def _joined(matrices: Sequence[Matrix], rows: int) -> np.ndarray:
    return _unit(np.hstack([np.empty((rows, 0)), *map(_unit, matrices)]))


def _unit(vectors: np.ndarray) -> np.ndarray:
    """What rounding leaves of a vector that has cancelled out stays near 0."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
