"""Compute the first view's M for every sample of one method and size."""

from pathlib import Path
from typing import Any

import numpy as np

from termkernel.experiment.cell_files import write_weights
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import Draw, read_samples
from termkernel.features.texts import fit_view
from termkernel.weighting.diagonal import fit_diagonal


def main(
    corpus: list[Path], samples: Path, weights: Path, pooled: bool, weighting: Any, **defined: Any
) -> None:
    experiment, texts = read_prepared(corpus)

    def diagonal(draw: Draw) -> tuple[list[str], np.ndarray]:
        rows = experiment.partitions[draw.partition].readable if pooled else draw.rows
        view: Any = fit_view(texts.take(rows), **defined)
        labels = experiment.labels[draw.rows]
        return view.terms, fit_diagonal(view.transform(texts.take(draw.rows)), labels, **weighting)

    write_weights(weights, experiment.categories, map(diagonal, read_samples(samples, experiment)))
