"""The counts file."""

from pathlib import Path

import numpy as np
from scipy import sparse

from termkernel.storage.arrays import read_header, write_arrays


def write_counts(target: Path, counts: sparse.csr_array, terms: list[str]) -> None:
    """Write what `scipy.sparse.load_npz` reads, with the terms in the header."""
    arrays = {name: getattr(counts, name) for name in ("data", "indices", "indptr", "shape")}
    write_arrays(target, {**arrays, "format": b"csr", "_is_array": np.True_}, {"terms": terms})


def read_counts(path: Path) -> sparse.csr_array:
    return sparse.load_npz(path)


def read_terms(path: Path) -> list[str]:
    return read_header(path)["terms"]
