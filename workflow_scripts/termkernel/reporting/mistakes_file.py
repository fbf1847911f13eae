"""The CSV file beside a page, which has the texts that the page may not quote."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from termkernel.corpus.bookkeeping import label_text
from termkernel.corpus.documents import Document
from termkernel.decision import assign
from termkernel.storage.spreadsheet import begins_with, write_csv

HEADER = ("method", "id", "alias", "label", "predicted", "text")


def wrong_rows(
    method: str,
    values: np.ndarray,
    truth: np.ndarray,
    categories: Sequence[str],
    single_label: bool,
    documents: Sequence[Document],
    aliased: Sequence[Document],
) -> Iterator[list[str]]:
    """`documents` has one for each row of `values`, and `aliased` the same under their aliases."""
    predicted = assign(values, single_label)
    for row in np.flatnonzero((predicted != truth).any(axis=1)).tolist():
        document = documents[row]
        alias = "" if aliased[row].id == document.id else aliased[row].id
        guessed = list(compress(categories, predicted[row]))
        labels = label_text(document.labels), label_text(guessed)
        yield [method, document.id, alias, *labels, document.text]


def write_mistakes(target: Path, rows: Iterable[list[str]]) -> None:
    # A string from Python may hold half an emoji, which UTF-8 cannot.
    encodable = ([cell.encode(errors="replace").decode() for cell in row] for row in rows)
    write_csv(target, HEADER, encodable)


def is_mistakes_file(path: Path) -> bool:
    return begins_with(path, r"\W+".join(HEADER))
