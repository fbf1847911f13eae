"""Compute the first view's M for every sample of one method and size."""

from pathlib import Path
from typing import Any

import numpy as np

from termkernel.experiment.cell_files import write_weights
from termkernel.experiment.prepared import read_prepared
from termkernel.experiment.samples import Draw, read_samples
from termkernel.views import terms
from termkernel.weighting.diagonal import fit_diagonal


def main(
    corpus: list[Path],
    samples: Path,
    weights: Path,
    tokeniser: dict[str, Any],
    pooled: bool,
    weighting: dict[str, Any],
) -> None:
    experiment, texts = read_prepared(corpus)

    def diagonal(draw: Draw) -> tuple[list[str], np.ndarray]:
        rows = experiment.partitions[draw.partition].readable if pooled else draw.rows
        view, labels = (
            terms.fit(texts.take(rows), tokeniser, "binary"),
            experiment.labels[draw.rows],
        )
        return view.terms, fit_diagonal(view.transform(texts.take(draw.rows)), labels, **weighting)

    write_weights(weights, experiment.categories, map(diagonal, read_samples(samples, experiment)))
