"""Train one method on every sample of one size, and keep its decisions on the test documents."""

from pathlib import Path
from typing import Any

from termkernel.experiment.cell import train_cell
from termkernel.experiment.decisions import write_decisions
from termkernel.experiment.design import read_design
from termkernel.experiment.embeddings import read_embeddings
from termkernel.experiment.prepared import prepared_texts
from termkernel.experiment.samples import read_samples
from termkernel.settings.method import Method
from termkernel.svm.blocks import Resources


def main(
    documents: Path, counts: list[Path], design: Path, samples: Path, weights: Path | None,
    views: list[Path], embeddings: Path | None, decisions: Path, method: dict[str, Any],
    threads: int, cache_size: float,
) -> None:  # fmt: skip
    experiment, resources = read_design(design), Resources(threads, cache_size)
    texts = prepared_texts(documents, len(experiment.ids), counts, threads)
    if embeddings:
        texts.made["embeddings"] = read_embeddings(embeddings)
    draws, defined = read_samples(samples, experiment), Method.from_json(method)
    result = train_cell(defined, experiment, draws, texts, resources, weights, views)
    write_decisions(decisions, result)
