"""Compute the first view's M for every sample of one method and size."""

from pathlib import Path
from typing import Any

import numpy as np

from job import run
from termkernel.experiment.cell_files import write_weights
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import Draw, read_samples
from termkernel.features.texts import restore_options
from termkernel.io.plain_data import restore
from termkernel.weighting.diagonal import fit_diagonal
from termkernel.weighting.settings import Weighting


def main(
    design: Path,
    documents: Path,
    counts: list[Path],
    samples: Path,
    weights: Path,
    view: dict[str, Any],
) -> None:
    experiment, texts = read_prepared(design, documents, counts)
    options = restore_options(view)
    weighting = restore(Weighting, view["weighting"])

    def diagonal(draw: Draw) -> tuple[list[str], np.ndarray]:
        rows = experiment.partitions[draw.partition].readable if view["pooled"] else draw.rows
        fitted = options.fit(texts.take(rows))
        matrix = fitted.transform(texts.take(draw.rows))
        return fitted.terms, fit_diagonal(matrix, experiment.labels[draw.rows], weighting)

    write_weights(weights, experiment.categories, map(diagonal, read_samples(samples, experiment)))


if __name__ == "__main__":
    run(main)
