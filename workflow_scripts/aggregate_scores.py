"""Gather every cell's scores."""

import json
from pathlib import Path

from termkernel.evaluation import summary as tables
from termkernel.evaluation.metrics import read_scores
from termkernel.storage.atomic import write_json


def main(scores: list[Path], overview: Path, metrics: Path, summary: Path, warnings: Path) -> None:
    cells = {tables.cell_of(path): read_scores(path) for path in scores}
    design = json.loads(overview.read_bytes())
    tables.write_metrics(metrics, cells, [category["name"] for category in design["categories"]])
    tables.write_summary(summary, cells, design["single_label"])
    write_json(warnings, [*design["warnings"], *tables.untrained_warnings(cells)])
