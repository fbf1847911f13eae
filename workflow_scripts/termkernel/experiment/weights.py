"""The weights file: each sample's M beside its terms."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.storage.arrays import write_arrays


def write_weights(
    target: Path, categories: Sequence[str], draws: Iterable[tuple[Sequence[str], np.ndarray]]
) -> None:
    def arrays() -> Iterator[tuple[str, Any]]:
        yield "categories", categories
        for number, (terms, weights) in enumerate(draws):
            yield f"terms_{number}", terms
            yield f"weights_{number}", weights

    write_arrays(target, arrays(), compress=True)


def read_weights(path: Path, draw: int) -> np.ndarray:
    with np.load(path) as arrays:
        return arrays[f"weights_{draw}"]
