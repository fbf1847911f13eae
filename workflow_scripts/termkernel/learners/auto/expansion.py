"""A trained model as a kernel expansion."""

from typing import NamedTuple, Self

import numpy as np

from termkernel.learners.auto.class_balancing import MarginScale


class Expansion(NamedTuple):
    """margins = K · coefficients + offsets"""

    coefficients: np.ndarray  # every row of the blocks × categories
    offsets: np.ndarray

    @classmethod
    def of(cls, dual: np.ndarray, to_margins: MarginScale) -> Self:
        return cls(dual * to_margins.scales, to_margins.offsets)

    def blended(self, other: "Expansion", weight: float) -> "Expansion":
        """Its margins are the mean of the two's, in which the `other` has this `weight`."""
        return Expansion(
            (1 - weight) * self.coefficients + weight * other.coefficients,
            (1 - weight) * self.offsets + weight * other.offsets,
        )
