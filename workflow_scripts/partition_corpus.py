"""Choose the categories, and which documents train and test."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from job import run
from termkernel.data.dataset import read_corpus
from termkernel.experiment.overview import describe_design
from termkernel.experiment.partition import make_design
from termkernel.io.arrays import write_tree
from termkernel.io.saving import write_json


def main(
    documents: Path, description: Path, design: Path, overview: Path, protocol: dict[str, Any]
) -> None:
    corpus = read_corpus(documents, description)
    made = make_design(corpus, **protocol)
    write_tree(design, asdict(made))
    write_json(overview, describe_design(corpus, made))


if __name__ == "__main__":
    run(main)
