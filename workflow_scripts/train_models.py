"""Train one method on every sample of one size, and keep its decisions on the test documents."""

from pathlib import Path
from typing import Any

import numpy as np

from job import run
from termkernel.experiment.cells import train_cell
from termkernel.experiment.embeddings import read_embeddings
from termkernel.experiment.machine_labels import read_machine_labels
from termkernel.experiment.prepared import read_prepared, read_views
from termkernel.experiment.samples import read_samples
from termkernel.io.arrays import write_arrays
from termkernel.methods.restoring import restore_method
from termkernel.svm.blocks import Resources


def main(
    design: Path,
    documents: Path,
    counts: list[Path],
    samples: Path,
    weights: Path | None,
    views: list[Path],
    embeddings: Path | None,
    machine_labels: Path | None,
    decisions: Path,
    method: dict[str, Any],
    threads: int,
    cache_size: float,
) -> None:
    def first_weights(draw: int) -> np.ndarray | None:
        return np.load(weights)[f"weights_{draw}"] if weights else None

    experiment, texts = read_prepared(design, documents, counts, threads)
    settled = read_embeddings(embeddings, restore_method(method), texts)
    draws = read_samples(samples, experiment)
    resources = Resources(threads, cache_size)
    pooled = read_views(views)
    machine = read_machine_labels(machine_labels)
    cell = train_cell(settled, experiment, draws, texts, resources, pooled, first_weights, machine)
    write_arrays(decisions, cell._asdict())


if __name__ == "__main__":
    run(main)
