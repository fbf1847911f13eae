"""Write the tables, the figure and the page across corpora."""

from functools import partial
from pathlib import Path
from typing import Any

from termkernel.io.saving import write_text
from termkernel.io.spreadsheet import write_frame
from termkernel.reporting import across_tables as tables
from termkernel.reporting.across import Across
from termkernel.reporting.across_page import render_across
from termkernel.reporting.critical_difference import draw_critical_differences
from termkernel.reporting.figures import save
from termkernel.reporting.results import Results

FORMATS = {
    ".md": tables.as_markdown,
    ".tex": tables.as_latex,
    ".txt": tables.as_text,
    ".html": render_across,
}


def main(
    results: list[Path],
    csv: list[Path],
    texts: list[Path],
    figures: list[Path],
    names: list[str],
    **look: Any,
) -> None:
    """`results` has three files for each corpus."""
    across = Across(
        {name: Results.read(*results[3 * n : 3 * n + 3]) for n, name in enumerate(names)}
    )
    for path, frame in zip(
        csv, (across.table.reset_index(), across.ranks(), across.wins), strict=True
    ):
        write_frame(path, frame)
    for path in texts:
        write_text(path, FORMATS[path.suffix](across))
    save(partial(draw_critical_differences, across), figures[0], figures[1], **look)
