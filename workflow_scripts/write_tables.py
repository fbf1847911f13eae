"""Write the table in each format."""

import json
from pathlib import Path

from termkernel.evaluation.comparison import Comparison
from termkernel.reporting import tables
from termkernel.reporting.curves import Curves
from termkernel.storage.atomic import write_text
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
    tables.write_table_csv(csv, curves)
    write_text(markdown, tables.as_markdown(curves, cautions))
    write_text(latex, tables.as_latex(curves, comparison))
    write_text(text, tables.as_text(curves, comparison, cautions))
    if reproduction:
        tables.write_reproduction(reproduction, curves)
    elif begins_as_result(
        csv.parent, "reproduction.csv"
    ):  # from a run on Reuters: it would mislead
        csv.with_name("reproduction.csv").unlink()
