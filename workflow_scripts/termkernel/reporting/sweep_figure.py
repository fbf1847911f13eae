"""The figure of a run's sweeps: score against the swept number, with a line for each method."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from termkernel.reporting.figures import NARROW, annotated_figure, legend_shape
from termkernel.reporting.palette import Look, looks
from termkernel.reporting.results import Results
from termkernel.reporting.sweep_panels import Panel, axis_title, panels
from termkernel.reporting.sweeps import on_axis
from termkernel.reporting.wording import capitalised, plural, spoken

MOST_IN_ONE_COLUMN = 3
LETTER = 0.075  # inches of a tick's label, with some to spare


def draw_sweeps(results: Results, width: float) -> Figure:
    """At the largest size."""
    found = panels(results.swept)
    look = looks(list(dict.fromkeys(label for panel in found for label in panel.lines)))
    baseline = results.comparison.baseline
    level = [results.title(baseline)] if baseline in results.unswept else []
    legend_rows, legend_columns = legend_shape([*look, *level], width)

    narrow = width < NARROW
    columns = 1 + (len(found) > MOST_IN_ONE_COLUMN) if narrow else min(len(found), 3)
    rows = ceil(len(found) / columns)
    longest = max(len(value) for panel in found for value in panel.key["values"])
    below = LETTER / 2 * longest  # for labels that are turned
    panel_height = np.clip(width / columns * (0.55 if narrow else 1), 1.4, 4) + below + 0.15
    height = rows * panel_height + 0.17 * legend_rows
    figure = annotated_figure(width, height, [_key(results, len(found)), *results.footnotes])
    handles: dict[str, Line2D] = {}
    for number, panel in enumerate(found):
        axes = figure.add_subplot(rows, columns, number + 1)
        handles |= _panel(axes, panel, results, look, width / columns)
        if number % columns == 0:
            axes.set_ylabel(capitalised(results.measure_name))
        for name in level:
            score = results.column(baseline)[-1]
            handles[name] = axes.axhline(score, color="0.55", dashes=(3, 2), zorder=1)
    labels = [*look, *level]
    figure.legend(
        [handles[label] for label in labels],
        labels,
        loc="outside upper center",
        ncols=legend_columns,
        columnspacing=1.2,
    )
    return figure


def _key(results: Results, panel_count: int) -> str:
    repeats = f"{results.repeats} {plural('repeat', results.repeats)}"
    key = f"Size {spoken(results.sizes[-1])}, mean of {repeats}."
    return key + (" Each panel has its own scale." if panel_count > 1 else "")


def _panel(
    axes: Axes, panel: Panel, results: Results, look: dict[str, Look], width: float
) -> dict[str, Line2D]:
    """Names have no order, so their points are not joined."""
    values = panel.key["values"]
    numbers = on_axis(panel.key)
    place_of = dict(zip(values, numbers or range(len(values)), strict=True))
    scores = results.table().iloc[-1]
    drawn = {}
    for label, points in panel.lines.items():
        x, y = zip(
            *sorted((place_of[at], scores[each]) for at, each in points.items()), strict=True
        )
        colour, dashes, marker = look[label]
        (drawn[label],) = axes.plot(x, y, color=colour, dashes=dashes, marker=marker)
        if not numbers:
            drawn[label].set_linestyle("none")
    places = list(place_of.values())
    axes.set(title=panel.title, xlabel=axis_title(panel.key))
    axes.set_xticks(places, values)
    room = (width - 0.6) * min(np.diff(places), default=1) / (np.ptp(places) or 1)
    if LETTER * max(map(len, values)) > room:
        axes.set_xticks(places, values, rotation=45, ha="right", rotation_mode="anchor")
    axes.grid(axis="y")
    return drawn
