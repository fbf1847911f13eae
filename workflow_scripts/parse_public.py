"""Read a public corpus into documents."""

from pathlib import Path
from typing import Any

from termkernel.corpus.documents import write_corpus
from termkernel.corpus.public import parse
from termkernel.storage.tree import read_tree


def main(
    source: Path, documents: Path, description: Path, name: str, entry: dict[str, Any]
) -> None:
    write_corpus(parse(name, entry, dict(read_tree(source))), documents, description)
