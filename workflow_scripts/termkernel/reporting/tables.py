"""The study's table for the terminal and in Markdown, and its comparison with the published one."""

import textwrap
from collections.abc import Iterable, Sequence

import pandas as pd

from termkernel.reporting.escaping import markdown
from termkernel.reporting.findings import cautions, findings
from termkernel.reporting.published import PUBLISHED
from termkernel.reporting.results import Results
from termkernel.reporting.wording import capitalised, measure_name, plural, table_cell

TERMINAL_WIDTH = 100


def grid(results: Results, methods: list[str], measure: str) -> list[list[str]]:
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


def title(results: Results, measure: str | None = None) -> str:
    name = capitalised(measure_name(measure or results.comparison.measure))
    return f"{name}, mean of {results.repeats} {plural('repeat', results.repeats)}."


def as_text(results: Results) -> str:
    measures = [results.comparison.measure]
    if results.overview["single_label"]:  # where every micro mean but break-even is the accuracy
        measures.append("accuracy" if measures[0].startswith("macro") else "macro_f1")
    lines = []
    for measure in measures:
        lines += [title(results, measure), *fitting(grid(results, results.featured, measure)), ""]
    lines += [*results.footnotes, *(f"Warning: {warning}" for warning in results.warnings), ""]
    return "\n".join([*lines, *wrapped([*findings(results), *cautions(results)]), ""])


def fitting(rows: list[list[str]], left: int = 0) -> list[str]:
    """Methods go down the terminal when there are too many to go across."""
    lines = list(map("  ".join, aligned(rows, left)))
    if len(lines[0]) <= TERMINAL_WIDTH:
        return lines
    return list(map("  ".join, aligned(list(zip(*rows, strict=True)), left=1)))


def as_markdown(results: Results) -> str:
    notes = [" ".join([title(results), *results.footnotes]), *results.warnings]
    return markdown_table(grid(results, results.methods, results.comparison.measure), notes)


def markdown_table(cells: list[list[str]], notes: Iterable[str], left: int = 0) -> str:
    header, *rows = aligned([list(map(markdown, row)) for row in cells], left)
    rule = ["-" * len(cell) for cell in header[:left]]
    rule += ["-" * (len(cell) - 1) + ":" for cell in header[left:]]
    table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n\n".join([table, *map(markdown, notes)]) + "\n"


def reproduction(results: Results) -> pd.DataFrame:
    """One row for each published cell that the run has."""
    published = pd.Series(PUBLISHED, name="published").rename_axis(["method", "size"]).reset_index()
    both = published.merge(results.summary.macro_f1_mean.rename("measured").reset_index())
    return both.assign(difference=both.measured - both.published)
