"""The figure of `estimate`: shares with their intervals, for each class or for each group."""

from math import ceil
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from termkernel.control_characters import visible
from termkernel.io.notes import shortened
from termkernel.reporting.figures import SCREEN_WIDTH, annotated_figure, styled
from termkernel.reporting.palette import COLOURS

MOST_PANELS = 12
MOST_POINTS = 40  # without groups, where a point is a class
LONGEST_NAME = 24
NAMES_TO_AN_INCH = 4
LETTERS_TO_AN_INCH = 11
DPI = 200


def save_shares(shares: pd.DataFrame, target: Path, kind: str) -> None:
    """`kind` is the format, such as "png"."""
    with styled(SCREEN_WIDTH):
        figure = _by_group(shares) if shares.index.nlevels == 2 else _by_class(shares)
        figure.savefig(target, format=kind, dpi=DPI)


def _by_class(shares: pd.DataFrame) -> Figure:
    notes = _notes(shares, len(shares), MOST_POINTS)
    figure = annotated_figure(SCREEN_WIDTH, 4, notes)
    _panel(figure.subplots(), shares[:MOST_POINTS], SCREEN_WIDTH)
    figure.axes[0].set_ylabel("Share of the texts")
    return figure


def _by_group(shares: pd.DataFrame) -> Figure:
    classes = shares.index.unique("class")
    shown = classes[:MOST_PANELS]
    columns = min(len(shown), 2)
    rows = ceil(len(shown) / columns)
    notes = _notes(shares, len(classes), MOST_PANELS)
    notes.append("Each panel has its own scale.")
    figure = annotated_figure(SCREEN_WIDTH, 0.6 + 2.3 * rows, notes)
    for place, name in enumerate(shown):
        axes = figure.add_subplot(rows, columns, place + 1)
        _panel(axes, shares.xs(name, level="class"), SCREEN_WIDTH / columns)
        axes.set_title(shortened(visible(str(name)), 2 * LONGEST_NAME))
        if place % columns == 0:
            axes.set_ylabel("Share of the group's texts")
    return figure


def _notes(shares: pd.DataFrame, classes: int, most: int) -> list[str]:
    notes = ["A point is an estimated share, and its bar the 95% interval."]
    if shares.share.isna().any():
        notes.append("A grey bar without a point is a group with no random labelled row.")
    if "counted" in shares:
        notes.append("A cross is the share from merely counting the machine's labels.")
    if classes > most:
        notes.append(f"These are the {most} largest of {classes:,} classes.")
    return notes


def _panel(axes: Axes, shares: pd.DataFrame, inches: float) -> None:
    places = range(len(shares))
    colour = COLOURS[2]
    bar_colours = [colour if is_known else "0.75" for is_known in shares.share.notna()]
    axes.vlines(places, shares.low, shares.high, colors=bar_colours)
    axes.plot(places, shares.share, "o", color=colour, clip_on=False)
    if "counted" in shares:
        axes.plot(places, shares.counted, "x", color=COLOURS[1], clip_on=False)

    step = ceil(len(shares) / (NAMES_TO_AN_INCH * inches))
    names = [shortened(visible(str(name)), LONGEST_NAME) for name in shares.index[::step]]
    axes.set_xticks(places[::step], names)
    if len(names) * (1 + max(map(len, names))) > LETTERS_TO_AN_INCH * inches:
        axes.set_xticklabels(names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, len(shares) - 0.5)
    axes.set_ylim(0, min(axes.get_ylim()[1], 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
