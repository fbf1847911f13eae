"""Compute the first view's M for every sample of one method and size."""

from pathlib import Path
from typing import Any

import numpy as np

from termkernel.experiment.design import read_design
from termkernel.experiment.prepared import prepared_texts
from termkernel.experiment.samples import Draw, read_samples
from termkernel.experiment.weights import write_weights
from termkernel.views import terms
from termkernel.weighting.diagonal import fit_diagonal


def main(
    documents: Path, counts: list[Path], design: Path, samples: Path, weights: Path,
    tokeniser: dict[str, Any], pooled: bool, weighting: dict[str, Any],
) -> None:  # fmt: skip
    experiment = read_design(design)
    texts = prepared_texts(documents, len(experiment.ids), counts)

    def diagonal(draw: Draw) -> tuple[list[str], np.ndarray]:
        rows = experiment.partitions[draw.partition].readable if pooled else draw.rows
        view, labels = (
            terms.fit(texts.take(rows), tokeniser, "binary"),
            experiment.labels[draw.rows],
        )
        return view.terms, fit_diagonal(view.transform(texts.take(draw.rows)), labels, **weighting)

    write_weights(weights, experiment.categories, map(diagonal, read_samples(samples, experiment)))
