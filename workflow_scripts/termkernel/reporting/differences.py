"""The figure of each method's difference from the baseline."""

from math import ceil

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from termkernel.evaluation.comparison import MAIN
from termkernel.reporting.figures import NARROW, annotated_figure
from termkernel.reporting.palette import looks
from termkernel.reporting.results import Results
from termkernel.reporting.wording import spoken

KEY = (
    "Bars are 95% intervals, and each panel has its own scale. "
    "A filled marker is significant at 5% after Holm's correction."
)


def draw_differences(results: Results, width: float) -> Figure:
    comparison = results.comparison
    baseline = results.label(comparison.baseline)
    look = looks(results.featured)
    others = results.rivals
    if not others:
        which = "the best point of the only sweep" if results.sweeps else "the only method"
        return annotated_figure(width, 0.1, [f"{baseline} is {which}: nothing to compare."])

    by_size = {size: row for size, row in comparison.differences[MAIN].items() if row}
    columns = min(len(by_size), max(1, int(width / 1.6)), 4)
    rows = ceil(len(by_size) / columns)
    height = 0.3 + rows * (0.5 + len(others) * (0.12 if width < NARROW else 0.19))
    figure = annotated_figure(width, height, [KEY, *comparison.cautions, *results.footnotes])
    figure.suptitle(f"Difference in macro F from {baseline}", size="medium", weight="bold")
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
        labels = [results.label(method) if number % columns == 0 else "" for method in others]
        axes.set_yticks(range(len(others)), labels)
        axes.set(title=f"Size {spoken(size)}", ylim=(len(others) - 0.4, -0.6))
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.tick_params(left=False)
        axes.spines.left.set_visible(False)
        axes.grid(axis="y")
    return figure
