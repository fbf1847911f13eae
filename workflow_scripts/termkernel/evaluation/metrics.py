"""Precision, recall, F and break-even, per category and averaged."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from termkernel.decision import assign
from termkernel.evaluation.decisions import Decisions
from termkernel.storage.arrays import write_arrays

MEASURES = ("precision", "recall", "f1", "break_even")


class Scores(NamedTuple):
    """The arrays are repeats × categories, but `accuracy` has one value per repeat."""

    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray
    break_even: np.ndarray
    accuracy: np.ndarray  # of the best category; meaningful for single-label data
    untrained: np.ndarray
    documents: int
    seconds: float

    def per_category(self) -> dict[str, np.ndarray]:
        return {**_from_counts(self.tp, self.fp, self.fn), "break_even": self.break_even}

    def averages(self) -> dict[str, np.ndarray]:
        """Each measure per repeat. Categories without test positives stay out of macro means."""
        positives = (self.tp + self.fn)[0]
        macro = {name: v[:, positives > 0].mean(axis=1) for name, v in self.per_category().items()}
        micro = _from_counts(self.tp.sum(axis=1), self.fp.sum(axis=1), self.fn.sum(axis=1))
        micro["break_even"] = self.break_even @ positives / positives.sum()
        return {
            f"{kind}_{name}": values[name]
            for kind, values in (("macro", macro), ("micro", micro))
            for name in MEASURES
        }


def score(decisions: Decisions, truth: np.ndarray, single_label: bool) -> Scores:
    predicted = assign(decisions.values, single_label)
    return Scores(
        tp=(predicted & truth).sum(axis=1),
        fp=(predicted & ~truth).sum(axis=1),
        fn=(~predicted & truth).sum(axis=1),
        tn=(~predicted & ~truth).sum(axis=1),
        break_even=np.array([list(map(break_even, v.T, truth.T)) for v in decisions.values]),
        accuracy=(assign(decisions.values, True) & truth).any(axis=2).mean(axis=1),
        untrained=decisions.untrained,
        documents=decisions.documents,
        seconds=decisions.seconds,
    )


def break_even(values: np.ndarray, positive: np.ndarray) -> float:
    """Precision at the rank that equals the number of positives; ties at the cut count pro rata."""
    rank = int(positive.sum())
    if not rank:
        return 0.0
    cut = np.partition(values, -rank)[-rank]
    above, tied = values > cut, values == cut
    return float(positive[above].sum() + (rank - above.sum()) * positive[tied].mean()) / rank


def _from_counts(tp: np.ndarray, fp: np.ndarray, fn: np.ndarray) -> dict[str, np.ndarray]:
    """An empty denominator gives 0."""
    return {
        "precision": tp / np.maximum(tp + fp, 1),
        "recall": tp / np.maximum(tp + fn, 1),
        "f1": 2 * tp / np.maximum(2 * tp + fp + fn, 1),
    }


def write_scores(target: Path, scores: Scores) -> None:
    write_arrays(target, scores._asdict())


def read_scores(path: Path) -> Scores:
    with np.load(path) as arrays:
        return Scores(*(arrays[name][()] for name in Scores._fields))
