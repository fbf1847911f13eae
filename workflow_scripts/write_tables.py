"""Write the table in each format."""

from pathlib import Path

from job import run
from termkernel.corpora.reuters.subsets import SUBSETS
from termkernel.experiment.scores import read_scores
from termkernel.io.saving import write_text
from termkernel.io.spreadsheet import write_frame
from termkernel.reporting import paper_tables, tables
from termkernel.reporting.results import Results
from termkernel.workflow.outputs import begins_as_result


def main(
    summary: Path,
    statistics: Path,
    notes: Path,
    scores: Path,
    csv: Path,
    markdown: Path,
    latex: Path,
    categories: Path,
    text: Path,
    reproduction: Path | None,
) -> None:
    results = Results.read(summary, statistics, notes)
    write_frame(csv, results.table().reset_index())
    write_text(markdown, tables.as_markdown(results))
    write_text(latex, paper_tables.as_latex(results))
    write_text(categories, paper_tables.by_category(results, read_scores(scores)))
    write_text(text, tables.as_text(results))
    # A rule cannot declare this file for Reuters alone among several corpora.
    reproduction = reproduction or csv.with_name("reproduction.csv")
    if results.overview["edition"] and results.overview["split"] not in SUBSETS:
        write_frame(reproduction, tables.reproduction(results))
    elif begins_as_result(csv.parent, reproduction.name):  # an earlier run's would mislead
        reproduction.unlink()


if __name__ == "__main__":
    run(main)
