"""Read a public corpus into documents."""

from pathlib import Path
from typing import Any

from termkernel.corpora.public import parse
from termkernel.data.dataset import write_corpus
from termkernel.io.arrays import read_tree


def main(
    source: Path, documents: Path, description: Path, name: str, entry: dict[str, Any]
) -> None:
    write_corpus(parse(name, entry, dict(read_tree(source))), documents, description)
