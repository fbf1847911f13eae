"""Draw the learning curves, and the differences from the baseline."""

from functools import partial
from pathlib import Path

from termkernel.evaluation.comparison import Comparison
from termkernel.reporting.curves import Curves
from termkernel.reporting.differences import draw_differences
from termkernel.reporting.figures import save
from termkernel.reporting.learning_curve import draw_learning_curve


def main(
    summary: Path,
    overview: Path,
    statistics: Path,
    png: Path,
    pdf: Path,
    differences_png: Path,
    differences_pdf: Path,
    unlabelled_text: dict[str, str | None],
    dpi: int,
    width: float,
    published: bool,
) -> None:
    curves = Curves.read(summary, overview, unlabelled_text)
    fair = published and curves.overview["verified"]
    save(partial(draw_learning_curve, curves, fair), png, pdf, dpi, width)
    differences = partial(draw_differences, curves, Comparison.read(statistics))
    save(differences, differences_png, differences_pdf, dpi, width)
