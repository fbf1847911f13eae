"""Parse Reuters-21578 into documents."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.corpora.reuters.parse import parse_source
from termkernel.data.dataset import write_corpus


def main(source: Path, documents: Path, description: Path, reading: dict[str, Any]) -> None:
    write_corpus(parse_source(source, **reading), documents, description)


if __name__ == "__main__":
    run(main)
