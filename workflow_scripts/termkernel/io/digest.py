"""Short names for JSON values and for the content of files."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def content_digest(files: Iterable[tuple[str, Path]]) -> str:
    """Of named files, whatever their location and modification times."""
    total = hashlib.sha256()
    for name, file in files:
        with file.open("rb", buffering=0) as stream:
            total.update(f"{name}\0".encode() + hashlib.file_digest(stream, "sha256").digest())
    return total.hexdigest()
