"""Gather every cell's scores."""

import json
from pathlib import Path
from typing import Any

from job import run
from termkernel.experiment import scores as tables
from termkernel.experiment.overview import renamed
from termkernel.io.saving import write_json
from termkernel.io.spreadsheet import write_frame


def main(
    scores: Path,
    overview: Path,
    metrics: Path,
    summary: Path,
    notes: Path,
    about: dict[str, Any],
) -> None:
    """`about` has the corpus's title, and what the tables say of the methods and sizes."""
    title = about.pop("title")
    frame = tables.read_scores(scores)
    design = json.loads(overview.read_bytes())
    write_frame(metrics, frame[tables.METRICS])
    write_frame(summary, tables.summarise(frame, design["single_label"]).reset_index())
    warnings = [*design["warnings"], *tables.untrained_warnings(frame)]
    write_json(notes, {"overview": renamed(design, title), "warnings": warnings, **about})


if __name__ == "__main__":
    run(main)
