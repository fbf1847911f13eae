"""Decompose the training split's texts for LSI, once for every method and size."""

from pathlib import Path

from termkernel.representation.lsi import Projection, write_projections
from termkernel.sampling.design import read_design
from termkernel.text.files import read_counts


def main(counts: Path, design: Path, projections: Path, dimensions: int) -> None:
    matrix, partitions = read_counts(counts), read_design(design).partitions
    fitted = (Projection.fit(matrix[partition.readable], dimensions) for partition in partitions)
    write_projections(projections, fitted)
