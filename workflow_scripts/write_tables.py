"""Write the table in each format."""

import json
from pathlib import Path

from termkernel.evaluation.comparison import Comparison
from termkernel.reporting import tables
from termkernel.reporting.curves import Curves
from termkernel.storage.atomic import write_text
from termkernel.storage.spreadsheet import write_frame
from termkernel.workflow.outputs import begins_as_result


def main(
    summary: Path,
    overview: Path,
    warnings: Path,
    statistics: Path,
    csv: Path,
    markdown: Path,
    latex: Path,
    text: Path,
    reproduction: Path | None,
    unlabelled_text: dict[str, str | None],
) -> None:
    curves = Curves.read(summary, overview, unlabelled_text)
    comparison, cautions = Comparison.read(statistics), json.loads(warnings.read_bytes())
    write_frame(csv, curves.table().reset_index())
    write_text(markdown, tables.as_markdown(curves, cautions))
    write_text(latex, tables.as_latex(curves, comparison))
    write_text(text, tables.as_text(curves, comparison, cautions))
    if reproduction:
        write_frame(reproduction, tables.reproduction(curves))
    elif begins_as_result(csv.parent, "reproduction.csv"):  # an earlier run's would mislead
        csv.with_name("reproduction.csv").unlink()
