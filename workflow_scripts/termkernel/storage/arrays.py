"""Named arrays and one JSON header in an .npz file, without pickle."""

import json
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.storage.atomic import atomic_path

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
