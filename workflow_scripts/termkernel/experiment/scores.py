"""A run's scores: each cell's hits and misses, their tables, and what can be read off them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from termkernel.errors import TermKernelError
from termkernel.experiment.cell_files import Cell, Decisions
from termkernel.experiment.design import Design
from termkernel.io.arrays import read_tree
from termkernel.io.opening import open_table
from termkernel.io.table import Reading
from termkernel.measures import Tally, tally

CELL = ["method", "size"]
MEASURES = ["precision", "recall", "f1", "break_even"]
METRICS = [*CELL, "repeat", "category", "tp", "fp", "fn", "tn", *MEASURES]

RECALLS = np.linspace(0, 1, 41)


def count_cell(design: Design, name: Cell, cell: Decisions) -> dict[str, Any]:
    """The columns of a table that has a row for each repeat and category."""
    truth = design.labels[design.test_rows]
    tallies = [tally(values, truth, design.single_label) for values in cell.values]
    columns = {name: np.ravel([getattr(t, name) for t in tallies]) for name in Tally._fields}
    repeat, column = np.indices(cell.untrained.shape).reshape(2, -1)
    places = {
        "method": name[0],
        "size": name[1],
        "repeat": repeat,
        "category": cell.categories[column],
    }
    constants = {
        "tested": len(truth),
        "documents": int(cell.documents),
        "seconds": float(cell.seconds),
    }
    return {**places, **columns, "untrained": cell.untrained.ravel(), **constants}


def read_scores(file: Path) -> pd.DataFrame:
    return gather_scores(read_tree(file))


def gather_scores(cells: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """A row for each method, size, repeat and category."""
    scores = pd.concat(map(pd.DataFrame, cells), ignore_index=True)
    tp = scores.hits
    fp = scores.predictions - scores.hits
    fn = scores.positives - scores.hits
    counts = {"tp": tp, "fp": fp, "fn": fn, "tn": scores.tested - tp - fp - fn}
    return scores.assign(**counts, **_tally(scores).per_category())


def summarise(scores: pd.DataFrame, single_label: bool) -> pd.DataFrame:
    """Per cell, each measure's mean and standard deviation over the repeats."""
    repeats = scores.groupby([*CELL, "repeat"], sort=False)[list(Tally._fields)]
    averages = repeats.apply(lambda rows: pd.Series(_tally(rows).averages(single_label)))
    spread = averages.groupby(CELL, sort=False).agg([("mean", "mean"), ("sd", "std")]).fillna(0)
    cells = scores.groupby(CELL, sort=False)
    sizes = cells.agg(documents=("documents", "first"), repeats=("repeat", "nunique"))
    return sizes.join(spread.set_axis(spread.columns.map("_".join), axis="columns"))


def read_summary(path: Path, measure: str) -> pd.DataFrame:
    """Users open this file, so a spreadsheet may have saved it again, with decimal commas."""
    with open_table(path, Reading(named=CELL)) as table:
        cells = pd.DataFrame([row.cells for row in table.rows], columns=table.columns)
    try:
        needed = [f"{measure}_mean"]
        measures = cells.filter(regex="_(mean|sd)$").columns.union(needed, sort=False)
        numbers = cells.set_index(CELL)[["documents", "repeats", *measures]]
        return numbers.map(lambda number: float(number.replace(",", ".")))
    except (KeyError, ValueError) as error:
        raise TermKernelError(
            f"{path} has been edited, and lacks a column or a number ({error}). Delete it, and "
            "run again."
        ) from None


def untrained_warnings(scores: pd.DataFrame) -> list[str]:
    """Methods share their samples, unless they chose them, so the most affected is counted."""
    worst = scores.groupby("method", sort=False).untrained.sum().idxmax()
    by_size = scores[scores.method == worst].groupby("size", sort=False).untrained
    counts = [f"{u.sum()} of {u.size} at size {size}" for size, u in by_size if u.any()]
    warning = (
        "A category without positives in a sample is never predicted, and one without negatives "
        f"always. Categories × repeats affected: {', '.join(counts)}."
    )
    return [warning] if counts else []


def _tally(scores: pd.DataFrame) -> Tally:
    return Tally(*(scores[name].to_numpy() for name in Tally._fields))


def precision_at_recalls(values: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """The best precision of any threshold that reaches each of `RECALLS`."""
    ranked = np.sort(values)
    thresholds = np.sort(values[positive])
    found = len(thresholds) - np.searchsorted(thresholds, thresholds)
    best = np.maximum.accumulate(found / (len(ranked) - np.searchsorted(ranked, thresholds)))
    needed = np.maximum(np.ceil(np.round(RECALLS * len(thresholds), 9)), 1).astype(int)
    return best[-needed]


def most_confident(confidence: np.ndarray, most: int) -> np.ndarray:
    return np.argsort(-confidence, kind="stable")[:most]


class Need(NamedTuple):
    labels: int
    relation: Literal["about", "at most", "not reached with"]

    def __str__(self) -> str:
        return f"{self.relation} {self.labels:,}" if self.labels else "none"


def labels_needed(documents: Sequence[float], scores: Sequence[float], target: float) -> Need:
    """Find where the curve, drawn on a logarithmic axis, first reaches the target.

    A score that reads the same as the target, to three decimals, has reached it.
    """
    reached = (place for place, score in enumerate(scores) if round(score, 3) >= round(target, 3))
    after = next(reached, None)
    if after is None:
        return Need(round(documents[-1]), "not reached with")
    if after == 0:
        return Need(round(documents[0]), "at most")
    before = after - 1
    way = min((target - scores[before]) / (scores[after] - scores[before]), 1)
    if not documents[before]:  # which that axis lacks
        return Need(max(round(way * documents[after]), 1), "about")
    return Need(round(documents[before] ** (1 - way) * documents[after] ** way), "about")
