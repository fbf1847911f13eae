"""Read the user's table or folder into documents."""

from pathlib import Path
from typing import Any

from termkernel.data.dataset import write_corpus
from termkernel.data.reading import read_dataset


def main(documents: Path, description: Path, files: dict[str, Any]) -> None:
    write_corpus(read_dataset(**files), documents, description)
