"""Choose the categories, and which documents train and test."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from termkernel.corpus.documents import Corpus, read_description, read_documents
from termkernel.experiment.overview import describe_design
from termkernel.experiment.partition import make_design
from termkernel.storage.atomic import write_json
from termkernel.storage.tree import write_tree


def main(
    documents: Path, description: Path, design: Path, overview: Path, arguments: dict[str, Any]
) -> None:
    corpus = Corpus(read_documents(documents), read_description(description))
    made = make_design(corpus, **arguments)
    write_tree(design, asdict(made))
    write_json(overview, describe_design(corpus, made))
