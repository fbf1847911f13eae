"""The learning curves, and the figure of each method's difference from the baseline."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from termkernel.reporting.figures import NARROW, annotated_figure, legend_shape
from termkernel.reporting.palette import COLOURS, looks
from termkernel.reporting.published import PUBLISHED
from termkernel.reporting.results import Results
from termkernel.reporting.wording import capitalised, spoken

# The last sizes get a panel of their own if they use less than this share of the scores' axis.
CROWDED = 0.25

KEY = (
    "Bars are 95% intervals, and each panel has its own scale. "
    "A filled marker is significant at 5% after Holm's correction."
)


def draw_learning_curve(results: Results, published: bool, width: float) -> Figure:
    points = {
        cell: f for cell, f in PUBLISHED.items() if published and cell in results.summary.index
    }
    tail = _crowded_tail(results)
    narrow = width < NARROW
    titles = list(map(results.title, results.featured))
    rows, columns = legend_shape([*titles, "Published"] if points else titles, width)
    height = width * _aspect(narrow, two_panels=bool(tail)) + 0.17 * rows
    figure = annotated_figure(width, height, [_key(results, bool(points)), *results.footnotes])

    if not tail:
        whole = figure.subplots()
        enlarged = []
    elif narrow:
        whole, *enlarged = figure.subplots(2, 1, height_ratios=(3, 2))
    else:
        whole, *enlarged = figure.subplots(1, 2, width_ratios=(3, 2))
    handles = _panel(whole, results, results.sizes, points)
    measure = capitalised(results.measure_name)
    whole.set_ylabel(measure)
    for axes in enlarged:
        _panel(axes, results, tail, points)
        axes.set(title="The largest sizes, enlarged", ylabel=measure if narrow else "")
    if points:
        hollow = {"marker": "o", "markerfacecolor": "none", "linestyle": "none", "color": "0.3"}
        handles.append(Line2D([], [], label="Published", **hollow))  # type: ignore[arg-type]
    figure.legend(handles=handles, loc="outside upper center", ncols=columns, columnspacing=1.2)
    return figure


def _aspect(narrow: bool, two_panels: bool) -> float:
    """Height over width. Only a narrow figure stacks its panels."""
    if not narrow:
        return 0.5
    return 1.15 if two_panels else 0.72


def _key(results: Results, published: bool) -> str:
    key = f"Mean of {results.repeats} repeats; bands are ± one standard deviation."
    if results.repeats == 1:
        key = "One repeat."
    if published:
        key += " Hollow markers are the study's figures."
    return key


def _crowded_tail(results: Results) -> list[str]:
    scores = results.table()[results.featured].to_numpy().T
    half = len(results.sizes) // 2
    whole_range = np.nanmax(scores) - np.nanmin(scores)
    crowded = half >= 2 and np.ptp(scores[:, half:]) < CROWDED * whole_range
    return results.sizes[half:] if crowded and len(scores) > 1 else []


def _panel(
    axes: Axes, results: Results, sizes: list[str], published: dict[tuple[str, str], float]
) -> list[Line2D]:
    lines = []
    measure = results.comparison.measure
    x = np.array(results.places[-len(sizes) :])
    opacity = 0.14 * min(1, len(COLOURS) / len(results.featured)) ** 1.5
    for method, (colour, dashes, marker) in looks(results.featured).items():
        rows = results.summary.xs(method).reindex(sizes)
        mean, sd = rows[[f"{measure}_mean", f"{measure}_sd"]].to_numpy().T
        low, high = np.clip([mean - sd, mean + sd], 0, 1)
        if len(sizes) > 1:
            axes.fill_between(x, low, high, color=colour, alpha=opacity, linewidth=0)
        else:
            axes.vlines(x, low, high, color=colour, alpha=2 * opacity, linewidth=6)
        label = results.title(method)
        lines += axes.plot(x, mean, color=colour, dashes=dashes, marker=marker, label=label)
        theirs = [published.get((method, size), np.nan) for size in sizes]
        axes.plot(x, theirs, marker, color=colour, fillstyle="none", markeredgewidth=0.8)
    limits = axes.get_ylim()
    margin = 0.04 * np.ptp(limits)  # room for a marker at 0 or 1, but not for a tick beyond
    axes.set(xscale="log", xlabel="Labelled documents", ylim=np.clip(limits, -margin, 1 + margin))
    axes.set_xticks(x, _tick_labels(sizes, x))
    axes.minorticks_off()
    axes.grid(axis="y")
    return lines


def _tick_labels(sizes: list[str], documents: np.ndarray) -> list[str]:
    """From the largest down, leave out a label that would run into its neighbour."""
    labels = []
    places = np.log(documents)
    last = np.inf
    for size, count, place in zip(sizes[::-1], documents[::-1], places[::-1], strict=True):
        fits = last - place >= np.ptp(places) * 0.025 * len(f"{count:.0f}")
        if fits:
            labels.append(size if size.isdigit() else f"{count:.0f}\n({size})")
            last = place
        else:
            labels.append("")
    return labels[::-1]


def draw_differences(results: Results, width: float) -> Figure:
    comparison = results.comparison
    baseline = results.title(comparison.baseline)
    look = looks(results.featured)
    others = results.rivals
    if not others:
        which = "the best point of the only sweep" if results.sweeps else "the only method"
        return annotated_figure(width, 0.1, [f"{baseline} is {which}: nothing to compare."])

    by_size = {size: row for size, row in comparison.gains.items() if row}
    columns = min(len(by_size), max(1, int(width / 1.6)), 4)
    rows = ceil(len(by_size) / columns)
    height = 0.3 + rows * (0.5 + len(others) * (0.12 if width < NARROW else 0.19))
    figure = annotated_figure(width, height, [KEY, *comparison.cautions, *results.footnotes])
    title = f"Difference in {results.measure_name} from {baseline}"
    figure.suptitle(title, size="medium", weight="bold")
    for number, (size, estimates) in enumerate(by_size.items()):
        axes = figure.add_subplot(rows, columns, number + 1)
        axes.axvline(0, color="0.4", linewidth=0.6)
        for place, method in enumerate(others):
            if not (estimate := estimates.get(method)):
                continue
            colour, _, marker = look[method]
            if estimate.low is not None and estimate.high is not None:
                axes.plot([estimate.low, estimate.high], [place, place], color=colour)
            fill = colour if estimate.sign else "white"
            axes.plot(estimate.value, place, marker, color=colour, markerfacecolor=fill)
        labels = [results.title(method) if number % columns == 0 else "" for method in others]
        axes.set_yticks(range(len(others)), labels)
        axes.set(title=f"Size {spoken(size)}", ylim=(len(others) - 0.4, -0.6))
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.tick_params(left=False)
        axes.spines.left.set_visible(False)
        axes.grid(axis="y")
    return figure
