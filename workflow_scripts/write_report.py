"""Write the report, the mistakes beside it, and how many labels each method needs."""

import json
from pathlib import Path

from job import run
from termkernel.data.aliases import with_aliases
from termkernel.data.dataset import read_corpus
from termkernel.experiment.cell_files import cell_of
from termkernel.experiment.design import read_design
from termkernel.experiment.scores import labels_needed, read_scores
from termkernel.features.tokeniser import Tokeniser
from termkernel.io.saving import write_text
from termkernel.io.spreadsheet import write_csv
from termkernel.reporting.details import every_mistake, gather_details
from termkernel.reporting.mistakes import write_mistakes
from termkernel.reporting.page import render_page
from termkernel.reporting.results import Results


def main(
    design: Path,
    documents: Path,
    summary: Path,
    statistics: Path,
    notes: Path,
    provenance: Path,
    scores: Path,
    decisions: list[Path],
    weights: list[Path],
    html: Path,
    needed: Path,
    mistakes: Path,
    departures: list[str] | None,
    texts: bool,
    target_f: float | None,
) -> None:
    """`decisions` and `weights` are those of the largest size."""
    results = Results.read(summary, statistics, notes)
    record = json.loads(provenance.read_bytes())
    target = max(results.column(results.comparison.baseline)) if target_f is None else target_f
    needs = {
        method: labels_needed(results.column(method, "documents"), results.column(method), target)
        for method in results.methods
    }
    rows = ([method, target, need.relation, need.labels] for method, need in needs.items())
    write_csv(needed, ["method", "target_f", "relation", "labels"], rows)

    experiment = read_design(design)
    corpus = read_corpus(documents)
    aliased = with_aliases(corpus)
    featured = {
        cell_of(path)[0]: path for path in decisions if cell_of(path)[0] in results.featured
    }
    write_mistakes(mistakes, every_mistake(experiment, corpus, aliased, featured))

    cells = read_scores(scores)
    details = gather_details(
        experiment,
        corpus if texts else aliased,
        Tokeniser.of(**record["config"]["tokeniser"]),
        cells,
        decisions=featured,
        weights={cell_of(path)[0]: path for path in weights},
        with_texts=texts,
    )
    times = cells.pivot_table("seconds", "size", "method", "first", sort=False)
    seconds = {method: times[method].dropna().to_dict() for method in results.methods}
    if not texts:  # a note on reading may quote a row
        record["corpus"]["notes"] = []
    shown = {"target_f": target, "needs": needs, "seconds": seconds, "provenance": record}
    shown |= {"with_texts": texts, "mistakes_file": mistakes.name}
    write_text(html, render_page(results, details, departures, **shown))


if __name__ == "__main__":
    run(main)
