"""Compute the first view's M for every sample of one method and size."""

from pathlib import Path
from typing import Any

import numpy as np

from job import run
from termkernel.experiment.cell_files import write_weights
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import Draw, read_samples
from termkernel.features.texts import fit_view
from termkernel.weighting.diagonal import fit_diagonal


def main(
    design: Path,
    documents: Path,
    counts: list[Path],
    samples: Path,
    weights: Path,
    view: dict[str, Any],
) -> None:
    experiment, texts = read_prepared(design, documents, counts)

    def diagonal(draw: Draw) -> tuple[list[str], np.ndarray]:
        rows = experiment.partitions[draw.partition].readable if view["pooled"] else draw.rows
        fitted: Any = fit_view(texts.take(rows), view["kind"], view["options"])
        matrix = fitted.transform(texts.take(draw.rows))
        return fitted.terms, fit_diagonal(matrix, experiment.labels[draw.rows], **view["weighting"])

    write_weights(weights, experiment.categories, map(diagonal, read_samples(samples, experiment)))


if __name__ == "__main__":
    run(main)
