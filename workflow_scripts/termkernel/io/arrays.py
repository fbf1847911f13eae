"""Nested values with arrays in them, as JSON and an .npz file without pickle."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy  # it loads a submodule on first use, so a job that uses none starts sooner

from termkernel.io.saving import atomic_path

HEADER = "header.json"


def write_arrays(
    target: Path,
    arrays: Mapping[str, Any] | Iterable[tuple[str, Any]],
    header: object = None,
    compress: bool = False,
) -> None:
    """Write one array at a time, so that a generator need not hold them all."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with (
        atomic_path(target) as scratch,
        zipfile.ZipFile(scratch, "w", method, compresslevel=1) as archive,
    ):
        if header is not None:
            with archive.open(HEADER, "w") as member:
                member.write(json.dumps(header).encode())
        for name, array in arrays.items() if isinstance(arrays, Mapping) else arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def read_header(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read(HEADER))


def write_tree(target: Path, value: Any, compress: bool = True) -> None:
    arrays: dict[str, np.ndarray] = {}
    write_arrays(target, arrays, flatten(value, arrays), compress)


def read_tree(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as arrays:
        return rebuild(read_header(path), dict(arrays))  # each is unpacked only once


def flatten(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """An array is named by its content, so one that occurs twice is added to `arrays` once."""
    if scipy.sparse.issparse(value):
        pieces = flatten([value.data, value.indices, value.indptr], arrays)
        return {"csr": pieces, "shape": list(map(int, value.shape))}
    if isinstance(value, bytes):
        return {"bytes": flatten(np.frombuffer(value, np.uint8), arrays)["array"]}
    if isinstance(value, np.ndarray) and _fits_half_precision(value):
        return {"halves": flatten(value.astype(np.float16), arrays), "dtype": value.dtype.name}
    if isinstance(value, np.ndarray):
        array = np.ascontiguousarray(value)
        content = hashlib.sha256(f"{array.dtype}{array.shape}".encode())
        content.update(array.data)
        arrays[name := content.hexdigest()[:24]] = array
        return {"array": name}
    if isinstance(value, dict):
        return {key: flatten(item, arrays) for key, item in value.items()}
    return [flatten(item, arrays) for item in value] if isinstance(value, list | tuple) else value


def _fits_half_precision(array: np.ndarray) -> bool:
    """Whether it is a matrix that loses nothing in 16 bits. Its first row mostly shows it."""
    if array.ndim != 2 or len(array) < 2 or array.dtype not in (np.float32, np.float64):
        return False
    with np.errstate(over="ignore"):
        return all(np.array_equal(part.astype(np.float16), part) for part in (array[0], array))


def rebuild(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    match value:
        case {"csr": pieces, "shape": shape}:
            matrix = scipy.sparse.csr_array(tuple(rebuild(pieces, arrays)), shape=tuple(shape))
            matrix.check_format()
            if (np.diff(matrix.indptr) < 0).any():  # SciPy does not check that of an empty matrix
                raise ValueError("The rows of a sparse matrix overlap.")
            return matrix
        case {"array": name}:
            return arrays[name]
        case {"halves": halves, "dtype": "float32" | "float64" as dtype}:
            return rebuild(halves, arrays).astype(dtype)
        case {"bytes": name}:
            return arrays[name].tobytes()
        case dict():
            return {key: rebuild(item, arrays) for key, item in value.items()}
    return [rebuild(item, arrays) for item in value] if isinstance(value, list) else value
