"""Write the tables, the figure and the page across corpora."""

from functools import partial
from pathlib import Path

from job import run
from termkernel.io.saving import write_text
from termkernel.io.spreadsheet import write_frame
from termkernel.reporting import across_tables as tables
from termkernel.reporting.across import Across
from termkernel.reporting.across_page import render_across
from termkernel.reporting.critical_difference import draw_critical_differences
from termkernel.reporting.figures import save
from termkernel.reporting.results import Results


def main(
    summary: list[Path],
    statistics: list[Path],
    notes: list[Path],
    csv: Path,
    markdown: Path,
    latex: Path,
    text: Path,
    ranks: Path,
    wins: Path,
    html: Path,
    figure: list[Path],
    names: list[str],
    dpi: int,
    width: float,
) -> None:
    """Each input has a file for each of the corpora's `names`. The `figure` is a PNG and a PDF."""
    across = Across(dict(zip(names, map(Results.read, summary, statistics, notes), strict=True)))
    write_frame(csv, across.table.reset_index())
    write_text(markdown, tables.as_markdown(across))
    write_text(latex, tables.as_latex(across))
    write_text(text, tables.as_text(across))
    write_frame(ranks, across.ranks())
    write_frame(wins, across.wins)
    write_text(html, render_across(across))
    save(partial(draw_critical_differences, across), figure[0], figure[1], dpi, width)


if __name__ == "__main__":
    run(main)
