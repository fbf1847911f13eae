"""Compute M for every sample of one method and size."""

from pathlib import Path
from typing import Any

from termkernel.methods.weights import sample_weights, write_weights
from termkernel.sampling.design import read_design
from termkernel.sampling.samples import read_samples
from termkernel.text.files import read_counts, read_terms


def main(
    counts: Path, design: Path, samples: Path, weights: Path, weighting: dict[str, Any]
) -> None:
    matrix, experiment = read_counts(counts), read_design(design)
    diagonals = (
        sample_weights(matrix[draw.rows], experiment.labels[draw.rows], weighting)
        for draw in read_samples(samples, experiment)
    )
    write_weights(weights, experiment.categories, read_terms(counts), diagonals)
