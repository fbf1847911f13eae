"""Write the table in each format."""

from pathlib import Path

from termkernel.io.saving import write_text
from termkernel.io.spreadsheet import write_frame
from termkernel.reporting import tables
from termkernel.reporting.results import Results
from termkernel.workflow.outputs import begins_as_result

FORMATS = {".md": tables.as_markdown, ".tex": tables.as_latex, ".txt": tables.as_text}


def main(results: list[Path], csv: Path, texts: list[Path]) -> None:
    run = Results.read(*results)
    write_frame(csv, run.table().reset_index())
    for path in texts:
        write_text(path, FORMATS[path.suffix](run))
    if run.overview["edition"]:
        write_frame(csv.with_name("reproduction.csv"), tables.reproduction(run))
    elif begins_as_result(csv.parent, "reproduction.csv"):  # an earlier run's would mislead
        csv.with_name("reproduction.csv").unlink()
