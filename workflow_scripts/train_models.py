"""Train one method on every sample of one size, and keep its decisions on the test documents."""

from pathlib import Path
from typing import Any

from termkernel.evaluation.decisions import write_decisions
from termkernel.methods.cell import train_cell
from termkernel.methods.features import Documents
from termkernel.methods.method import Method
from termkernel.methods.problem import Resources
from termkernel.methods.weights import read_weights
from termkernel.representation.embeddings import read_embeddings
from termkernel.representation.lsi import read_projection
from termkernel.sampling.design import read_design
from termkernel.sampling.samples import read_samples
from termkernel.text.files import read_counts


def main(
    counts: Path,
    design: Path,
    samples: Path,
    weights: Path | None,
    projections: list[Path],
    embeddings: Path | None,
    decisions: Path,
    method: dict[str, Any],
    threads: int,
    cache_size: float,
) -> None:
    experiment = read_design(design)
    vectors = read_embeddings(embeddings, len(experiment.ids)) if embeddings else None
    result = train_cell(
        Method.from_json(method),
        experiment,
        read_samples(samples, experiment),
        Documents(read_counts(counts), vectors),
        weights_of=lambda draw: read_weights(weights, draw) if weights else None,
        projections_of=lambda part: {int(p.stem): read_projection(p, part) for p in projections},
        resources=Resources(threads, cache_size),
    )
    write_decisions(decisions, result)
