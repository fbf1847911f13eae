"""metrics.csv and summary.csv, and the warning about untrained categories."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.evaluation.metrics import MEASURES, Scores
from termkernel.storage.spreadsheet import write_csv
from termkernel.tables.opening import open_table
from termkernel.tables.table import Reading

Cell = tuple[str, str]  # a method, and a size such as "20" or "all"
COUNTS = ("tp", "fp", "fn", "tn")
DIGITS = 6


def cell_of(path: Path) -> Cell:
    """Files of one cell lie at METHOD/SIZE.suffix."""
    return path.parent.name, path.stem


def write_metrics(target: Path, cells: Mapping[Cell, Scores], categories: Sequence[str]) -> None:
    def rows() -> Iterator[list[object]]:
        for cell, scores in cells.items():
            measures = scores.per_category()
            for place in np.ndindex(scores.tp.shape):
                counts = (int(getattr(scores, name)[place]) for name in COUNTS)
                values = (round(float(measures[name][place]), DIGITS) for name in MEASURES)
                yield [*cell, place[0], categories[place[1]], *counts, *values]

    write_csv(target, ["method", "size", "repeat", "category", *COUNTS, *MEASURES], rows())


def write_summary(target: Path, cells: Mapping[Cell, Scores], single_label: bool) -> None:
    rows = []
    for (method, size), scores in cells.items():
        row: dict[str, object] = {"method": method, "size": size}
        row |= {"documents": int(scores.documents), "repeats": len(scores.tp)}
        measures = scores.averages() | ({"accuracy": scores.accuracy} if single_label else {})
        for name, values in measures.items():
            row[f"{name}_mean"] = round(float(values.mean()), DIGITS)
            row[f"{name}_sd"] = round(float(values.std(ddof=min(1, len(values) - 1))), DIGITS)
        rows.append(row)
    write_csv(target, list(rows[0]), [list(row.values()) for row in rows])


def read_summary(path: Path) -> dict[Cell, dict[str, Any]]:
    """Users open this file, so a spreadsheet may have saved it again, with decimal commas."""
    with open_table(path, Reading(named=["method", "size"])) as table:
        rows = [dict(zip(table.columns, row.cells, strict=True)) for row in table.rows]
    try:
        measures = [name for name in table.columns if name.endswith(("_mean", "_sd"))]
        numbers = {"documents", "repeats", "macro_f1_mean", *measures}
        return {
            (row["method"], row["size"]): {n: float(row[n].replace(",", ".")) for n in numbers}
            for row in rows
        }
    except (KeyError, ValueError) as error:
        raise TermKernelError(
            f"{path} has been edited, and lacks a column or a number ({error}). Delete it, and "
            "run again."
        ) from None


def untrained_warnings(cells: Mapping[Cell, Scores]) -> list[str]:
    """Every method has the same samples, so each size is counted once."""
    by_size = {size: scores.untrained for (_, size), scores in cells.items()}
    counts = [f"{u.sum()} of {u.size} at size {size}" for size, u in by_size.items() if u.any()]
    if not counts:
        return []
    return [
        "A category without positives in a sample is never predicted, and one without negatives "
        f"always. Categories × repeats affected: {', '.join(counts)}."
    ]
