"""A sample's M, and the file that holds it beside its terms."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from termkernel.representation.terms import TermVectors
from termkernel.storage.arrays import write_arrays
from termkernel.weighting.diagonal import fit_diagonal


def sample_weights(
    counts: sparse.csr_array, labels: np.ndarray, weighting: dict[str, Any]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns of the terms that occur in the sample, and M's diagonal over them."""
    vectors = TermVectors.fit(counts, "binary")
    return vectors.columns, fit_diagonal(vectors.transform(counts), labels, **weighting)


def write_weights(
    target: Path,
    categories: Sequence[str],
    terms: Sequence[str],
    draws: Iterable[tuple[np.ndarray, np.ndarray]],
) -> None:
    def arrays() -> Iterator[tuple[str, Any]]:
        yield "categories", categories
        for number, (columns, weights) in enumerate(draws):
            yield f"terms_{number}", [terms[column] for column in columns]
            yield f"weights_{number}", weights

    write_arrays(target, arrays(), compress=True)


def read_weights(path: Path, draw: int) -> np.ndarray:
    with np.load(path) as arrays:
        return arrays[f"weights_{draw}"]
