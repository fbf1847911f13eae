"""Draw the learning curves, the differences from the baseline, and any sweeps."""

from functools import partial
from pathlib import Path

from job import run
from termkernel.reporting.curves import draw_differences, draw_learning_curve
from termkernel.reporting.figures import save
from termkernel.reporting.results import Results
from termkernel.reporting.sweep_figure import draw_sweeps


def main(
    summary: Path,
    statistics: Path,
    notes: Path,
    curves: list[Path],
    differences: list[Path],
    sweeps: list[Path],
    published: bool,
    dpi: int,
    width: float,
) -> None:
    """Each figure is a PNG and a PDF."""
    results = Results.read(summary, statistics, notes)
    fair = published and results.overview["verified"]
    save(partial(draw_learning_curve, results, fair), curves[0], curves[1], dpi, width)
    save(partial(draw_differences, results), differences[0], differences[1], dpi, width)
    if sweeps:
        save(partial(draw_sweeps, results), sweeps[0], sweeps[1], dpi, width)


if __name__ == "__main__":
    run(main)
