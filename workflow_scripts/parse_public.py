"""Read a public corpus into documents."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.corpora.public import parse
from termkernel.data.dataset import write_corpus
from termkernel.io.arrays import read_tree


def main(source: Path, documents: Path, description: Path, reading: dict[str, Any]) -> None:
    files = dict(read_tree(source))
    write_corpus(parse(reading["name"], reading["entry"], files), documents, description)


if __name__ == "__main__":
    run(main)
