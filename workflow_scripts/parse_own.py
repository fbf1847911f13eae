"""Read the user's table or folder into documents."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.data.dataset import write_corpus
from termkernel.data.reading import read_dataset


def main(source: Path | None, documents: Path, description: Path, reading: dict[str, Any]) -> None:
    """Nothing was downloaded, so there is no `source`. The `reading` names the files."""
    write_corpus(read_dataset(**reading, with_answers=False), documents, description)


if __name__ == "__main__":
    run(main)
