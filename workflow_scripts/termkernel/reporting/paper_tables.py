"""A run's tables in LaTeX: by size, along each sweep, and by category."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import pandas as pd

from termkernel.claims.intervals import Estimate
from termkernel.reporting.escaping import latex
from termkernel.reporting.latex_table import latex_table
from termkernel.reporting.results import Results
from termkernel.reporting.sweep_panels import Panel, axis_title, panels
from termkernel.reporting.tables import title
from termkernel.reporting.wording import capitalised, measure_name, plural, spoken, table_cell

MARKS = {1: r"\rlap{$^\uparrow$}", 0: "", -1: r"\rlap{$^\downarrow$}"}
MOST_COLUMNS = 6


def as_latex(results: Results) -> str:
    """Of a sweep, the first table has the best point, and further tables have them all."""
    return "\n".join([_by_size(results), *_along_sweeps(results)])


def by_category(results: Results, scores: pd.DataFrame) -> str:
    """The field's usual table, at the largest size. `scores` is as `read_scores` gives it."""
    size = results.sizes[-1]
    methods = results.featured
    # A category has no accuracy of its own.
    measure = results.comparison.measure.replace("accuracy", "micro_f1").partition("_")[2]
    means = scores[scores["size"] == size].pivot_table(measure, "category", "method")
    rows = [
        [latex(each["name"]), f"{each['test']:,}", *_marked(means.loc[each["name"]][methods], {})]
        for each in results.overview["categories"]
        if each["test"]
    ]
    averages = [
        [f"{kind.capitalize()} average", "", *marked(results, size, methods, f"{kind}_{measure}")]
        for kind in ("micro", "macro")
    ]
    header = ["Category", "Test", *(latex(results.title(method)) for method in methods)]
    repeats = f"{results.repeats} {plural('repeat', results.repeats)}"
    opening = (
        f"{capitalised(measure_name(measure))} by category at size {spoken(size)}, mean of "
        f"{repeats}. Test counts the category's test documents. Only the averages are tested."
    )
    return latex_table([[header], rows, averages], "l", _caption(results, opening, "in its row"))


def marked(results: Results, size: str, methods: list[str], measure: str = "") -> list[str]:
    """Their scores, with the best of them in bold and the significant ones marked."""
    measure = measure or results.comparison.measure
    scores = results.table(f"{measure}_mean").loc[size][methods]
    return _marked(scores, results.comparison.differences[measure][size])


def key_to_marks(results: Results, where: str) -> list[str]:
    if len(results.methods) == 1:
        return []
    baseline = latex(results.title(results.comparison.baseline))
    key = (
        rf"Bold: the best {where}. $\uparrow$ and $\downarrow$: significantly better and worse "
        rf"than {baseline} ($p < 0.05$, Holm-corrected)."
    )
    return [key]


def _marked(scores: pd.Series, gains: Mapping[str, Estimate]) -> list[str]:
    cells = scores.map(table_cell)
    best = cells.max() if len(scores) > 1 and scores.max() > 0 else None
    return [
        (rf"\textbf{{{cell}}}" if cell == best else cell)
        + (MARKS[gains[method].sign] if method in gains else "")
        for method, cell in zip(scores.index, cells, strict=True)
    ]


def _caption(results: Results, opening: str, where: str) -> list[str]:
    notes = map(latex, [*results.comparison.cautions, *results.footnotes])
    return [latex(opening), *key_to_marks(results, where), *notes]


def _by_size(results: Results) -> str:
    """Methods go down the page when there are too many to go across."""
    methods = results.featured
    cells = [["SampleSize", *(latex(results.title(method)) for method in methods)]]
    cells += [[size, *marked(results, size, methods)] for size in results.sizes]
    turned = len(methods) > max(MOST_COLUMNS, len(results.sizes))
    header, *rows = list(zip(*cells, strict=True)) if turned else cells
    caption = _caption(results, title(results), "at its size")
    return latex_table([[header], rows], "l" if turned else "r", caption)


def _along_sweeps(results: Results) -> Iterator[str]:
    """Panels with the same axis are the blocks of one table, for each size."""
    for key, group in groupby(panels(results.swept), lambda panel: panel.key):
        blocks = list(group)
        header = list(map(latex, [axis_title(key), *key["values"]]))
        for size in results.sizes:
            if parts := [rows for panel in blocks if (rows := _block(results, size, panel))]:
                opening = f"Size {spoken(size)}. {title(results)}"
                caption = _caption(results, opening, "of its column in each block")
                yield latex_table([[header], *parts], "l", caption)


def _block(results: Results, size: str, panel: Panel) -> list[list[str]]:
    """Nothing at a size that none of its points has."""
    cells: dict[str, str] = {}
    for value in panel.key["values"]:
        methods = [points[value] for points in panel.lines.values() if value in points]
        cells |= dict(zip(methods, marked(results, size, methods), strict=True))
    if not any(cells.values()):
        return []
    heading = [rf"\emph{{{latex(panel.title)}}}", *[""] * len(panel.key["values"])]
    rows = [
        [latex(label), *(cells[points[at]] if at in points else "" for at in panel.key["values"])]
        for label, points in panel.lines.items()
    ]
    return [heading, *rows] if panel.title else rows
