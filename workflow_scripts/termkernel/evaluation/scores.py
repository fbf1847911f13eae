"""The scores as DataFrames: by category for metrics.csv, and by cell for summary.csv."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from termkernel.errors import TermKernelError
from termkernel.measures import Tally
from termkernel.storage.tree import read_tree
from termkernel.tables.opening import open_table
from termkernel.tables.table import Reading

CELL = ["method", "size"]
MEASURES = ["precision", "recall", "f1", "break_even"]
METRICS = [*CELL, "repeat", "category", "tp", "fp", "fn", "tn", *MEASURES]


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


def read_summary(path: Path) -> pd.DataFrame:
    """Users open this file, so a spreadsheet may have saved it again, with decimal commas."""
    with open_table(path, Reading(named=CELL)) as table:
        cells = pd.DataFrame([row.cells for row in table.rows], columns=table.columns)
    try:
        measures = cells.filter(regex="_(mean|sd)$").columns.union(["macro_f1_mean"], sort=False)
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
