"""`corpus.vectors`, which names either a column or a file."""

from pathlib import Path


def vector_file_in(vectors: str | None) -> Path | None:
    return Path(vectors).expanduser() if vectors and vectors.lower().endswith(".npy") else None
