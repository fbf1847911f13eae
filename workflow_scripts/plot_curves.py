"""Draw the learning curves."""

from pathlib import Path

from termkernel.reporting.curves import Curves
from termkernel.reporting.learning_curve import save_learning_curve


def main(
    summary: Path,
    overview: Path,
    png: Path,
    pdf: Path,
    unlabelled_text: dict[str, str | None],
    dpi: int,
    published: bool,
) -> None:
    curves = Curves.read(summary, overview, unlabelled_text)
    save_learning_curve(png, pdf, curves, dpi=dpi, published=published)
