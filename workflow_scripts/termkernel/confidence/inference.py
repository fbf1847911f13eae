"""Intervals and p-values from pseudo-values. docs/statistics.md gives the formulas."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

LEVEL = 0.05
FEWEST_REPEATS = 3
FEWEST_TEXTS = 10
# Bonett and Price's (2012) interval for paired proportions adds a row that differs each way, since
# what no row shows may still be there.
IMAGINED_ROWS = 2


class Estimate(NamedTuple):
    """Without `low`, `high` and `p_value`, nothing can be told."""

    value: float
    low: float | None = None
    high: float | None = None
    p_value: float | None = None  # two-sided, against zero

    @property
    def sign(self) -> int:
        """1 or -1 if the value is significantly above or below zero, else 0."""
        return int(np.sign(self.value)) if self.p_value is not None and self.p_value < LEVEL else 0


Figure = dict[str, float | None]


def as_figure(estimate: Estimate | None) -> Figure:
    """As JSON has it."""
    if estimate is None:
        return {"value": None, "low": None, "high": None}
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


@dataclass(frozen=True)
class Evidence:
    """What the repeats of one sample size are worth."""

    texts: int  # distinct test texts
    one_model: bool = False  # every repeat trained on the same documents
    overlap: float = 0.0  # with folds: the fraction of the tested documents that is in a sample

    def obstacle(self, repeats: int) -> str | None:
        if self.texts < FEWEST_TEXTS:
            return f"Too few test documents to tell: intervals need {FEWEST_TEXTS} distinct texts."
        if repeats < FEWEST_REPEATS and not self.one_model:
            return (
                "Too few repeats to tell a lead from the luck of the sample: "
                f"set repeats to {FEWEST_REPEATS} or more."
            )
        return None

    def estimate(self, pseudo: np.ndarray) -> Estimate:
        """`pseudo` is repeats × blocks: one cell's pseudo-values, or two cells' differences."""
        value = float(pseudo.mean())
        if self.obstacle(len(pseudo)) or pseudo.shape[1] < 2:
            return Estimate(value)
        repeats, blocks = pseudo.shape
        samples, documents = self._variances(pseudo)
        variance = samples + documents
        freedom = variance**2 / (samples**2 / max(repeats - 1, 1) + documents**2 / (blocks - 1))
        error = np.sqrt(variance)
        half_width = float(scipy.special.stdtrit(freedom, 1 - LEVEL / 2) * error)
        p_value = float(2 * scipy.special.stdtr(freedom, -abs(value) / error))
        return Estimate(value, value - half_width, value + half_width, p_value)

    def _variances(self, pseudo: np.ndarray) -> tuple[float, float]:
        """What the choice of samples, and that of test documents, adds to the mean's variance."""
        repeats, blocks = pseudo.shape
        by_repeat = pseudo.mean(axis=1)
        by_block = pseudo.mean(axis=0)
        samples = interplay = 0.0
        if repeats > 1:
            samples = by_repeat.var(ddof=1) / repeats
            interplay = (pseudo - by_repeat[:, None]).var(axis=0, ddof=1).sum() / blocks
            interplay /= blocks - 1
        # Both spreads hold the interplay of sample and document, which must count only once.
        documents = max(by_block.var(ddof=1) / blocks - interplay / repeats, 0)
        # In folds, two documents train each other's models, so their errors go together.
        mutual = min(self.overlap * interplay, documents)
        return samples, documents + mutual + IMAGINED_ROWS / self.texts**2


def overlap_factor(tested: int, trained: float) -> float:
    """Nadeau and Bengio's (2003) factor for the variance of a cross-validated score.

    The `tested` rows help to train each other's models, each of which has `trained` rows.
    """
    return 1 + tested / trained


def holm(estimates: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """Correct the p-values for their number. The intervals stay as they are."""
    ranked = sorted((e.p_value, name) for name, e in estimates.items() if e.p_value is not None)
    corrected = dict(estimates)
    highest = 0.0
    for rank, (p_value, name) in enumerate(ranked):
        highest = max(highest, min(p_value * (len(ranked) - rank), 1.0))
        corrected[name] = estimates[name]._replace(p_value=highest)
    return corrected
