"""Write the table in each format."""

import json
from pathlib import Path

from termkernel.reporting import tables
from termkernel.reporting.curves import Curves
from termkernel.storage.atomic import write_text


def main(
    summary: Path,
    overview: Path,
    warnings: Path,
    csv: Path,
    markdown: Path,
    latex: Path,
    text: Path,
    reproduction: Path | None,
    unlabelled_text: dict[str, str | None],
) -> None:
    curves, cautions = (
        Curves.read(summary, overview, unlabelled_text),
        json.loads(warnings.read_bytes()),
    )
    tables.write_table_csv(csv, curves)
    write_text(markdown, tables.as_markdown(curves, cautions))
    write_text(latex, tables.as_latex(curves))
    write_text(text, tables.as_text(curves, cautions))
    if reproduction:
        tables.write_reproduction(reproduction, curves)
    else:  # one from an earlier run on Reuters would now mislead
        csv.with_name("reproduction.csv").unlink(missing_ok=True)
