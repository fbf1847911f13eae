"""What the figures share: their style, their footnotes, and how they are saved."""

import base64
import io
import textwrap
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from math import ceil
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from termkernel.io.saving import atomic_path

SCREEN_WIDTH = 8.0  # inches
NARROW = 5.0  # below this, panels go under one another and the type is smaller
STYLE: Any = {
    "text.parse_math": False,  # a user's $ is a dollar sign
    "pdf.fonttype": 42,
    "svg.hashsalt": "",  # or each run would give other bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "0.4",
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "grid.color": "0.9",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
}


def save(draw: Callable[[float], Figure], png: Path, pdf: Path, dpi: int, width: float) -> None:
    """`draw` takes a width in inches, and is called once for screens and once for paper."""
    formats: list[tuple[Path, float, dict[str, Any]]] = [
        (png, SCREEN_WIDTH, {"format": "png", "dpi": dpi}),
        (pdf, width, {"format": "pdf", "metadata": {"CreationDate": None}}),
    ]
    for target, inches, options in formats:
        with styled(inches), atomic_path(target) as scratch:
            draw(inches).savefig(scratch, **options)


def as_data_address(draw: Callable[[float], Figure], inches: float) -> str:
    """The figure as an image inside a page."""
    with styled(inches):
        draw(inches).savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"


def styled(inches: float) -> AbstractContextManager[None]:
    size = 7 if inches < NARROW else 9
    sizes = {"font.size": size, "lines.linewidth": size / 6.5, "lines.markersize": size / 2}
    return style.context(["default", STYLE, sizes])


def legend_shape(labels: Sequence[str], width: float) -> tuple[int, int]:
    """The rows and columns in which a legend fits the figure."""
    letters_in_a_row = width * (17 if width < NARROW else 13)
    labels_in_a_row = max(1, int(letters_in_a_row / (max(map(len, labels)) + 5)))
    rows = ceil(len(labels) / labels_in_a_row)
    return rows, ceil(len(labels) / rows)


def annotated_figure(width: float, height: float, notes: Sequence[str]) -> Figure:
    """A figure that is taller than `height` by the notes at its foot."""
    points = 5.5 if width < NARROW else 7.5
    lines = [line for note in notes for line in textwrap.wrap(note, int(width * 124 / points))]
    foot = (len(lines) * 1.3 + 0.8) * points / 72
    figure = Figure(figsize=(width, height + foot))
    share = foot / (height + foot)
    figure.set_layout_engine("constrained", rect=(0, share, 1, 1 - share))
    corner = (0.06 / width, 0.05 / (height + foot))
    figure.text(*corner, "\n".join(lines), size=points, color="0.3", va="bottom", linespacing=1.3)
    return figure
