"""The learning-curve figure."""

import textwrap
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from termkernel.reporting.curves import Curves
from termkernel.reporting.published import PUBLISHED
from termkernel.storage.atomic import atomic_path

# Okabe and Ito's palette for colour-blind readers, less its faint yellow.
COLOURS = ("#000000", "#E69F00", "#0072B2", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
MARKERS = "os^Dv<>P"
STYLE: Any = {
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw(curves: Curves, width: float, published: bool) -> Figure:
    figure = Figure(figsize=(width, width * 0.66), layout="constrained")
    axes = figure.subplots()
    styles = zip(cycle(product(("-", "--", ":"), COLOURS)), cycle(MARKERS))
    for method, ((line, colour), marker) in zip(curves.methods, styles, strict=False):
        x, mean, sd = (
            np.array(curves.column(method, name))
            for name in ("documents", "macro_f1_mean", "macro_f1_sd")
        )
        axes.fill_between(x, mean - sd, mean + sd, color=colour, alpha=0.13, linewidth=0)
        axes.plot(
            x, mean, line, color=colour, marker=marker, markersize=4, label=curves.label(method)
        )
        if published and (
            points := [(int(s), f) for (m, s), f in PUBLISHED.items() if m == method]
        ):
            axes.scatter(
                *zip(*points, strict=True), marker=marker, facecolors="none", edgecolors=colour
            )
    axes.set(xscale="log", xlabel="Labelled documents", ylabel="Macro F")
    axes.set_xticks(x, curves.sizes)
    axes.minorticks_off()
    axes.legend(frameon=False)
    figure.supxlabel(textwrap.fill(" ".join(curves.footnotes), 110), fontsize="x-small")
    return figure


def save_learning_curve(png: Path, pdf: Path, curves: Curves, *, dpi: int, published: bool) -> None:
    with rc_context(STYLE):
        figure = draw(curves, 7, published)
        with atomic_path(png) as scratch:
            figure.savefig(scratch, format="png", dpi=dpi)
        with atomic_path(pdf) as scratch:
            figure.savefig(scratch, format="pdf", metadata={"CreationDate": None})
