"""Train one method on every sample of one size, and keep its decisions on the test documents."""

from pathlib import Path
from typing import Any

from termkernel.experiment.cell import train_cell
from termkernel.experiment.cell_files import write_decisions
from termkernel.experiment.embeddings import read_embeddings
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import read_samples
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources


def main(
    corpus: list[Path],
    samples: Path,
    weights: Path | None,
    views: list[Path],
    embeddings: Path | None,
    decisions: Path,
    method: dict[str, Any],
    threads: int,
    cache_size: float,
) -> None:
    (experiment, texts), resources = read_prepared(corpus, threads), Resources(threads, cache_size)
    if embeddings:
        texts.made["embeddings"] = read_embeddings(embeddings)
    draws, defined = read_samples(samples, experiment), Method.from_json(method)
    result = train_cell(defined, experiment, draws, texts, resources, weights, views)
    write_decisions(decisions, result)
