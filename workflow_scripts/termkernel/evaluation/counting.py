"""A cell's hits and misses against the test labels."""

from typing import Any

import numpy as np

from termkernel.experiment.cell_files import Cell, Decisions
from termkernel.experiment.design import Design
from termkernel.measures import Tally, tally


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
