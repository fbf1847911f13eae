"""Precision, recall, F, break-even and accuracy. Every score anywhere comes from here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from termkernel.decision import assign

# As in the result files, and in the order of the report's menu.
AVERAGES = (
    "macro_f1",
    "micro_f1",
    "accuracy",
    "macro_precision",
    "macro_recall",
    "macro_break_even",
    "micro_precision",
    "micro_recall",
    "micro_break_even",
)


class Tally(NamedTuple):
    """Numbers of documents, with the categories on the last axis."""

    hits: np.ndarray
    predictions: np.ndarray
    positives: np.ndarray
    top_hits: np.ndarray  # among as many of the highest values as there are positives
    top_predictions: np.ndarray

    def per_category(self) -> dict[str, np.ndarray]:
        return {
            "precision": _ratio(self.hits, self.predictions),
            "recall": _ratio(self.hits, self.positives),
            "f1": _ratio(2 * self.hits, self.predictions + self.positives),
            "break_even": _ratio(2 * self.top_hits, self.top_predictions + self.positives),
        }

    def averages(self, single_label: bool) -> dict[str, np.ndarray]:
        """Categories without positives stay out of the macro means."""
        scored = self.positives > 0
        micro = Tally(*np.sum(self, axis=-1)).per_category()
        macro = {
            f"macro_{name}": _ratio(np.where(scored, values, 0).sum(axis=-1), scored.sum(axis=-1))
            for name, values in self.per_category().items()
        }
        accuracy = {"accuracy": micro["precision"]} if single_label else {}
        return macro | {f"micro_{name}": values for name, values in micro.items()} | accuracy


def tally(
    values: np.ndarray,
    truth: np.ndarray,
    single_label: bool,
    count: Callable[[np.ndarray], np.ndarray] = lambda marks: marks.sum(axis=0),
) -> Tally:
    """`count` may count parts of the documents. Ties at the break-even cut count pro rata."""
    predicted = assign(values, single_label)
    ranks = truth.sum(axis=0)
    cuts = [
        np.partition(column, -rank)[-rank] if rank else np.inf
        for column, rank in zip(values.T, ranks, strict=True)
    ]
    above = values > cuts
    tied = values == cuts
    taken = _ratio(ranks - above.sum(axis=0), tied.sum(axis=0))
    return Tally(
        hits=count(predicted & truth),
        predictions=count(predicted),
        positives=count(truth),
        top_hits=count(above & truth) + taken * count(tied & truth),
        top_predictions=count(above) + taken * count(tied),
    )


def f_scores(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each category's F, from two tables of documents × categories."""
    return _ratio(2 * (predicted & truth).sum(axis=0), predicted.sum(axis=0) + truth.sum(axis=0))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.inf)
