"""Choose the categories, and which documents train and test."""

from pathlib import Path
from typing import Any

from termkernel.corpus.documents import Corpus, read_description, read_documents
from termkernel.experiment.design import write_design
from termkernel.experiment.overview import describe_design
from termkernel.experiment.partition import make_design
from termkernel.storage.atomic import write_json


def main(
    documents: Path, description: Path, design: Path, overview: Path, arguments: dict[str, Any]
) -> None:
    corpus = Corpus(read_documents(documents), read_description(description))
    made = make_design(corpus, **arguments)
    write_design(design, made)
    write_json(overview, describe_design(corpus, made))
