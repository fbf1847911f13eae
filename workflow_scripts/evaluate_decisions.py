"""Count one cell's hits and misses against the test labels."""

from pathlib import Path

import numpy as np

from termkernel.experiment.cell_files import read_decisions
from termkernel.experiment.design import read_design
from termkernel.measures import Tally, tally
from termkernel.storage.arrays import write_arrays


def main(design: Path, decisions: Path, scores: Path) -> None:
    """Write the columns of a table that has a row for each repeat and category."""
    experiment, cell = read_design(design), read_decisions(decisions)
    truth = experiment.labels[experiment.test_rows]
    tallies = [tally(values, truth, experiment.single_label) for values in cell.values]
    columns = {name: np.ravel([getattr(t, name) for t in tallies]) for name in Tally._fields}
    repeat, column = np.indices(cell.untrained.shape).reshape(2, -1)
    places = {"repeat": repeat, "category": cell.categories[column]}
    constants = {"tested": len(truth), "documents": cell.documents, "seconds": cell.seconds}
    write_arrays(scores, {**places, **columns, "untrained": cell.untrained.ravel(), **constants})
