"""Parse Reuters-21578 into documents."""

from pathlib import Path

from termkernel.corpus.documents import write_corpus
from termkernel.corpus.reuters.parse import parse_source


def main(source: Path, documents: Path, description: Path, split: str) -> None:
    write_corpus(parse_source(source, split), documents, description)
