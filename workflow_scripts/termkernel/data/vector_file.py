"""A .npy file with a vector for each row."""

from pathlib import Path
from typing import Any

import numpy as np

from termkernel.data.kinds import Column
from termkernel.errors import TermKernelError
from termkernel.io.opening import reporting_os_errors

FIELD_NAME = "vectors"


def read_vectors(path: Path) -> np.ndarray:
    try:
        with reporting_os_errors(path):
            vectors = np.lib.format.open_memmap(path, "r")
    except TermKernelError:
        raise
    except ValueError:
        raise TermKernelError(
            f"{path.name} is no .npy file of numbers. Write it with numpy.save, from an array of "
            "floats."
        ) from None
    if vectors.ndim != 2 or vectors.dtype.kind not in "fiub" or not vectors.shape[1]:
        raise TermKernelError(
            f"{path.name} must hold numbers, as rows × dimensions. It has the shape "
            f"{vectors.shape} and the type {vectors.dtype}."
        )
    return vectors


def vector_column(name: str, path: Path, vectors: Any, first: int = 0) -> Column:
    """`first` is the place of the first of these `vectors` in the file."""
    return Column(name, list(vectors), lambda position: f"{path.name}, vector {first + position}")


def wrong_count(path: Path, vectors: int, rows: int) -> TermKernelError:
    return TermKernelError(
        f"{path.name} has {vectors:,} vectors, but the data has {rows:,} rows. It needs one for "
        "each row, in their order, also for the rows without a label or a text."
    )
