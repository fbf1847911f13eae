"""Tokenise every document in use, once."""

from pathlib import Path
from typing import Any

from job import run
from termkernel.data.dataset import read_corpus
from termkernel.experiment.prepared import write_counts
from termkernel.features.counts import count_terms
from termkernel.features.tokeniser import Tokeniser


def main(documents: Path, counts: Path, tokeniser: dict[str, Any]) -> None:
    texts = read_corpus(documents).blank_where_unused().texts
    write_counts(counts, count_terms(texts, Tokeniser.of(**tokeniser)), tokeniser)


if __name__ == "__main__":
    run(main)
