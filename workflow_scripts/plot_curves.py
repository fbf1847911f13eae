"""Draw the learning curves, and the differences from the baseline."""

from functools import partial
from pathlib import Path
from typing import Any

from termkernel.reporting.curves import draw_differences, draw_learning_curve
from termkernel.reporting.figures import save
from termkernel.reporting.results import Results


def main(results: list[Path], figures: list[Path], published: bool, **look: Any) -> None:
    """`figures` are a PNG and a PDF of the curves, and then of the differences."""
    run = Results.read(*results)
    fair = published and run.overview["verified"]
    save(partial(draw_learning_curve, run, fair), figures[0], figures[1], **look)
    save(partial(draw_differences, run), figures[2], figures[3], **look)
