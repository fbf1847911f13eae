"""Write the report, and how many labels each method needs."""

import json
from pathlib import Path

from termkernel.corpus.documents import read_documents
from termkernel.evaluation.comparison import Comparison
from termkernel.evaluation.efficiency import labels_needed
from termkernel.evaluation.scores import read_scores
from termkernel.experiment.decisions import cell_of
from termkernel.experiment.design import read_design
from termkernel.reporting.curves import Curves
from termkernel.reporting.details import gather_details
from termkernel.reporting.page import render_page
from termkernel.storage.atomic import write_text
from termkernel.storage.spreadsheet import write_csv
from termkernel.views.tokeniser import Tokeniser


def main(
    documents: Path,
    design: Path,
    overview: Path,
    summary: Path,
    warnings: Path,
    statistics: Path,
    provenance: Path,
    scores: list[Path],
    decisions: list[Path],
    weights: list[Path],
    html: Path,
    efficiency: Path,
    unlabelled_text: dict[str, str | None],
    departures: list[str] | None,
    texts: bool,
    target_f: float | None,
) -> None:
    """`decisions` and `weights` are those of the largest size."""
    curves = Curves.read(summary, overview, unlabelled_text)
    comparison, record = Comparison.read(statistics), json.loads(provenance.read_bytes())

    target = max(curves.column(comparison.baseline)) if target_f is None else target_f
    needs = {
        method: labels_needed(curves.column(method, "documents"), curves.column(method), target)
        for method in curves.methods
    }
    rows = ([method, target, need.relation, need.labels] for method, need in needs.items())
    write_csv(efficiency, ["method", "target_f", "relation", "labels"], rows)

    cells = read_scores(scores)
    details = gather_details(
        read_design(design),
        read_documents(documents),
        Tokeniser.of(**record["config"]["tokeniser"]),
        cells,
        decisions={cell_of(path)[0]: path for path in decisions},
        weights={cell_of(path)[0]: path for path in weights},
        with_texts=texts,
    )
    page = render_page(
        curves,
        comparison,
        scores=cells,
        details=details,
        target_f=target,
        needs=needs,
        warnings=json.loads(warnings.read_bytes()),
        departures=departures,
        provenance=record,
    )
    write_text(html, page)
