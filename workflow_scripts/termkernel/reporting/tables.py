"""The study's table as CSV, Markdown and LaTeX, and its comparison with the published one."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from termkernel.evaluation.comparison import MAIN
from termkernel.reporting.escaping import latex, markdown
from termkernel.reporting.findings import cautions, findings
from termkernel.reporting.published import PUBLISHED
from termkernel.reporting.results import Results

LATEX_MARKS = {1: r"\rlap{$^\uparrow$}", 0: "", -1: r"\rlap{$^\downarrow$}"}
MOST_LATEX_COLUMNS = 6
TERMINAL_WIDTH = 100


def grid(results: Results, measure: str = "macro_f1") -> list[list[str]]:
    """A header and one row per size."""
    table = results.table(f"{measure}_mean").rename(columns=results.label)
    table = table.map("{:.3f}".format).reset_index()
    return [list(table.columns), *table.to_numpy().tolist()]


def aligned(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [[cell.rjust(width) for cell, width in zip(row, widths, strict=True)] for row in rows]


def title(results: Results, measure: str = "Macro F") -> str:
    return f"{measure}, mean of {results.repeats} repeat{'s' * (results.repeats > 1)}."


def as_text(results: Results) -> str:
    measures = {"macro_f1": "Macro F"}
    if results.overview["single_label"]:
        measures["accuracy"] = "Accuracy"
    lines = []
    for measure, name in measures.items():
        lines += [title(results, name), *map("  ".join, aligned(grid(results, measure))), ""]
    lines += [*results.footnotes, *(f"Warning: {warning}" for warning in results.warnings), ""]
    for sentence in [*findings(results), *cautions(results)]:
        lines += textwrap.wrap(sentence, TERMINAL_WIDTH, subsequent_indent="  ")
    return "\n".join([*lines, ""])


def as_markdown(results: Results) -> str:
    header, *rows = aligned([list(map(markdown, row)) for row in grid(results)])
    rule = ["-" * (len(cell) - 1) + ":" for cell in header]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    notes = [" ".join([title(results), *results.footnotes]), *results.warnings]
    return "\n\n".join([table, *map(markdown, notes)]) + "\n"


def as_latex(results: Results) -> str:
    """Methods go down the page when there are too many to go across."""
    comparison = results.comparison
    cells = [["SampleSize", *(latex(results.label(method)) for method in results.methods)]]
    for size, *scores in grid(results)[1:]:
        differences, best = comparison.differences[MAIN][size], max(scores)
        row = [size]
        for method, score in zip(results.methods, scores, strict=True):
            mark = LATEX_MARKS[differences[method].sign] if method in differences else ""
            row.append((rf"\textbf{{{score}}}" if score == best else score) + mark)
        cells.append(row)
    turned = len(results.methods) > max(MOST_LATEX_COLUMNS, len(results.sizes))
    lines = list(zip(*cells, strict=True)) if turned else cells
    header, *rows = (" & ".join(line) + r" \\" for line in lines)

    key = [latex(title(results))]
    if len(results.methods) > 1:
        key.append(
            r"Bold: the best at its size. $\uparrow$ and $\downarrow$: significantly better and "
            rf"worse than {latex(results.label(comparison.baseline))} ($p < 0.05$, Holm-corrected)."
        )
    caption = " ".join([*key, *map(latex, [*comparison.cautions, *results.footnotes])])
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering" + r"\small" * (len(lines[0]) - 1 > MOST_LATEX_COLUMNS),
            rf"\begin{{tabular}}{{{'l' if turned else 'r'}{'r' * (len(lines[0]) - 1)}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            r"\end{table}",
            "",
        ]
    )


def reproduction(results: Results) -> pd.DataFrame:
    """One row for each published cell that the run has."""
    published = pd.Series(PUBLISHED, name="published").rename_axis(["method", "size"]).reset_index()
    both = published.merge(results.summary.macro_f1_mean.rename("measured").reset_index())
    return both.assign(difference=both.measured - both.published)
