"""Parse Reuters-21578 into documents."""

from pathlib import Path

from termkernel.corpora.reuters.parse import parse_source
from termkernel.data.dataset import write_corpus


def main(source: Path, documents: Path, description: Path, split: str) -> None:
    write_corpus(parse_source(source, split), documents, description)
