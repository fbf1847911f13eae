"""Gather every cell's scores."""

import json
from pathlib import Path
from typing import Any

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
    title: str | None,
    **more: Any,
) -> None:
    frame = tables.read_scores(scores)
    design = json.loads(overview.read_bytes())
    write_frame(metrics, frame[tables.METRICS])
    write_frame(summary, tables.summarise(frame, design["single_label"]).reset_index())
    warnings = [*design["warnings"], *tables.untrained_warnings(frame)]
    write_json(notes, {"overview": renamed(design, title), "warnings": warnings, **more})
