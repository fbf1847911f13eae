"""The classes' shares of a file, by prediction-powered inference (Angelopoulos et al., 2023)."""

from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS, Estimate

Z = 1.96


class Rectifier(NamedTuple):
    """What labelled rows say of the error in a mean probability. Arrays are per category."""

    rows: float  # as many independent ones as they are worth
    weight: float  # λ: the probabilities count as far as they explain the labels
    labelled: np.ndarray  # the mean label
    predicted: np.ndarray  # the mean held-out probability,
    spread: np.ndarray  # and its variance
    residual: np.ndarray  # the variance of label - λ · probability

    @classmethod
    def of(cls, probabilities: np.ndarray, truth: np.ndarray, worth: float = 1) -> Self | None:
        """One λ for all categories, so that competing ones' shares sum to 1."""
        if len(truth) < FEWEST_TEXTS:
            return None
        spread, labelled = probabilities.var(axis=0), truth.mean(axis=0)
        slope = ((truth - labelled) * probabilities).mean(axis=0).sum() / max(spread.sum(), 1e-12)
        weight = float(np.clip(slope, 0, 1))
        residual = (truth - weight * probabilities).var(axis=0, ddof=1)
        rows = worth * len(truth)
        return cls(rows, weight, labelled, probabilities.mean(axis=0), spread, residual)

    def shares(
        self, sums: np.ndarray, rows: int, total: int, known: Any = 0, doubt: Any = 0
    ) -> list[Estimate]:
        """Of `total` rows, `rows` are new, with these `sums` of probabilities. The others were
        trained on: `known` is the sum of their labels, and `doubt` its variance."""
        shares = self.labelled + self.weight * (sums / max(rows, 1) - self.predicted)
        # An error that no labelled row shows may still be there.
        variance = (self.residual + 2 / self.rows) * (rows**2 / self.rows + rows) + doubt
        shares, reach = (shares.clip(0, 1) * rows + known) / total, Z * np.sqrt(variance) / total
        found = np.array([shares, shares - reach, shares + reach]).clip(0, 1)
        return [Estimate(*column) for column in found.T.tolist()]

    def shifted(self, sums: np.ndarray, rows: int) -> np.ndarray:
        """The categories whose mean probability a random sample would hardly give."""
        variance = (self.spread + 1 / self.rows) * (1 / self.rows + 1 / rows)
        gaps = np.abs(sums / rows - self.predicted)
        return gaps > np.sqrt(2 * np.log(100 * len(sums)) * variance)
