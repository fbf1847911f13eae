"""The study's table as CSV, Markdown and LaTeX, and its comparison with the published one."""

import textwrap
from collections.abc import Iterable, Sequence

import pandas as pd

from termkernel.experiment.comparison import MAIN
from termkernel.reporting.escaping import latex, markdown
from termkernel.reporting.findings import cautions, findings
from termkernel.reporting.latex_table import latex_table
from termkernel.reporting.published import PUBLISHED
from termkernel.reporting.results import Results
from termkernel.reporting.wording import plural, table_cell

LATEX_MARKS = {1: r"\rlap{$^\uparrow$}", 0: "", -1: r"\rlap{$^\downarrow$}"}
MOST_LATEX_COLUMNS = 6
TERMINAL_WIDTH = 100


def grid(results: Results, methods: list[str], measure: str = "macro_f1") -> list[list[str]]:
    """A header and one row per size."""
    table = results.table(f"{measure}_mean")[methods].rename(columns=results.label)
    table = table.map(table_cell).reset_index()
    return [list(table.columns), *table.to_numpy().tolist()]


def aligned(rows: Sequence[Sequence[str]], left: int = 0) -> list[list[str]]:
    """The first `left` columns hold names."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        [f"{cell:{'<' if place < left else '>'}{widths[place]}}" for place, cell in enumerate(row)]
        for row in rows
    ]


def wrapped(sentences: Iterable[str]) -> list[str]:
    return [
        line for s in sentences for line in textwrap.wrap(s, TERMINAL_WIDTH, subsequent_indent="  ")
    ]


def title(results: Results, measure: str = "Macro F") -> str:
    return f"{measure}, mean of {results.repeats} {plural('repeat', results.repeats)}."


def as_text(results: Results) -> str:
    measures = {"macro_f1": "Macro F"}
    if results.overview["single_label"]:
        measures["accuracy"] = "Accuracy"
    lines = []
    for measure, name in measures.items():
        lines += [title(results, name), *_fitting(grid(results, results.featured, measure)), ""]
    lines += [*results.footnotes, *(f"Warning: {warning}" for warning in results.warnings), ""]
    return "\n".join([*lines, *wrapped([*findings(results), *cautions(results)]), ""])


def _fitting(rows: list[list[str]]) -> list[str]:
    """Methods go down the terminal when there are too many to go across."""
    lines = list(map("  ".join, aligned(rows)))
    if len(lines[0]) <= TERMINAL_WIDTH:
        return lines
    return list(map("  ".join, aligned(list(zip(*rows, strict=True)), left=1)))


def as_markdown(results: Results) -> str:
    notes = [" ".join([title(results), *results.footnotes]), *results.warnings]
    return markdown_table(grid(results, results.methods), notes)


def markdown_table(cells: list[list[str]], notes: Iterable[str], left: int = 0) -> str:
    header, *rows = aligned([list(map(markdown, row)) for row in cells], left)
    rule = ["-" * len(cell) for cell in header[:left]]
    rule += ["-" * (len(cell) - 1) + ":" for cell in header[left:]]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n\n".join([table, *map(markdown, notes)]) + "\n"


def as_latex(results: Results) -> str:
    """Methods go down the page when there are too many to go across."""
    cells = [["SampleSize", *(latex(results.label(method)) for method in results.methods)]]
    cells += [[size, *latex_scores(results, size)] for size in results.sizes]
    turned = len(results.methods) > max(MOST_LATEX_COLUMNS, len(results.sizes))
    header, *rows = list(zip(*cells, strict=True)) if turned else cells
    notes = map(latex, [*results.comparison.cautions, *results.footnotes])
    caption = [latex(title(results)), *latex_key(results, "at its size"), *notes]
    return latex_table([[header], rows], "l" if turned else "r", caption)


def latex_scores(results: Results, size: str) -> list[str]:
    scores = results.table().loc[size].map(table_cell)
    signs = {m: each.sign for m, each in results.comparison.differences[MAIN][size].items()}
    return [
        (rf"\textbf{{{score}}}" if score == scores.max() else score)
        + LATEX_MARKS[signs.get(method, 0)]
        for method, score in scores.items()
    ]


def latex_key(results: Results, where: str) -> list[str]:
    if len(results.methods) == 1:
        return []
    baseline = latex(results.label(results.comparison.baseline))
    key = (
        rf"Bold: the best {where}. $\uparrow$ and $\downarrow$: significantly better and worse "
        rf"than {baseline} ($p < 0.05$, Holm-corrected)."
    )
    return [key]


def reproduction(results: Results) -> pd.DataFrame:
    """One row for each published cell that the run has."""
    published = pd.Series(PUBLISHED, name="published").rename_axis(["method", "size"]).reset_index()
    both = published.merge(results.summary.macro_f1_mean.rename("measured").reset_index())
    return both.assign(difference=both.measured - both.published)
