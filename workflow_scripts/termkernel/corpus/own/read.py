"""A user's table or folder as a corpus."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from termkernel.corpus.documents import Corpus, Description, Document, Part
from termkernel.corpus.own import limits
from termkernel.corpus.own.cells import tidy
from termkernel.corpus.own.columns import LABEL_SETTING, find_text_columns
from termkernel.corpus.own.fingerprint import corpus_files
from termkernel.corpus.own.labels import class_names
from termkernel.corpus.own.notes import Notes, listed
from termkernel.corpus.own.rows import Choices, folder_documents, table_documents
from termkernel.corpus.own.tables import open_table
from termkernel.errors import TermKernelError
from termkernel.progress import progress


def read_corpus(
    path: Path,
    *,
    text: Sequence[str] = (),
    label: Sequence[str] = (),
    test: Path | None = None,
    split_column: str | None = None,
    id_column: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Corpus:
    """Read labelled texts. The description's notes say what was merged, skipped or assumed."""
    if test and split_column:
        raise TermKernelError(
            "Give either --test (corpus.test) or --split-column (corpus.split_column), not both."
        )
    if split_column and path.is_dir():
        raise TermKernelError(
            f"{path} is a folder, so it has no split column. Use --test (corpus.test)."
        )
    choices = Choices(text, label, split_column, id_column, separator)
    name, documents, notes = _read(path, choices, "train", encoding, sheet)
    test_name = name
    if test:
        test_name, tested, test_notes = _read(test, choices, "test", encoding, sheet)
        documents += [document._replace(id=f"test:{document.id}") for document in tested]
        notes += test_notes
        if len({document.id for document in documents}) < len(documents):
            raise TermKernelError(f"{name}: IDs that begin with 'test:' clash with {test_name}.")

    merges = Notes(name)
    names = class_names((each for document in documents for each in document.labels), merges)
    documents = [
        document._replace(labels=tuple(sorted({names[each] for each in document.labels})))
        for document in documents
    ]
    _check_classes(name, documents)
    if (test or split_column) and not any(document.part == "test" for document in documents):
        raise TermKernelError(f"{test_name} has no test documents with both a text and a label.")

    single_label = all(len(each.labels) == 1 for each in documents if each.part == "train")
    description = Description(
        name, None, None, _checksum(documents), single_label, notes=[*notes, *merges]
    )
    return Corpus(documents, description)


def text_columns(
    path: Path,
    *,
    text: Sequence[str] = (),
    label: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> list[str]:
    """Name the columns from which `read_corpus` takes the text. A folder has none."""
    with open_table(path, encoding=encoding, sheet=sheet, expect=[*text, *label]) as table:
        indices = [] if table.plain else find_text_columns(table, text)
        return [tidy(table.columns[index]) for index in indices]


def _read(
    path: Path, choices: Choices, side: Part, encoding: str | None, sheet: str | None
) -> tuple[str, list[Document], list[str]]:
    corpus_files(path)  # refuses a huge corpus before any of it is parsed
    expect = [*choices.text, *choices.label]
    with open_table(path, encoding=encoding, sheet=sheet, expect=expect) as table:
        table = replace(table, rows=iter(progress(table.rows, f"Reading {table.name}")))
        if path.is_dir():
            documents = folder_documents(table, side)
        else:
            documents = table_documents(table, choices, side)
    if side == "train" and not any(doc.part == "train" and doc.labels for doc in documents):
        cause = "training documents with both a text and a label"
        if path.is_dir():
            cause += ". Put the text files into one folder for each class"
        raise TermKernelError(f"{table.name} has no {cause}.")
    return table.name, documents, list(table.notes)


def _check_classes(name: str, documents: list[Document]) -> None:
    count = len({label for document in documents for label in document.labels})
    if count > limits.MAX_CLASSES:
        raise TermKernelError(
            f"{name} has {count:,} classes, more than the limit of {limits.MAX_CLASSES:,}. "
            f"Check {LABEL_SETTING}, or merge rare classes."
        )
    kinds = {document.labels for document in documents if document.part == "train"}
    if len(kinds) == 1:
        raise TermKernelError(
            f"{name} has only one class to train on: every labelled document is "
            f"{listed(kinds.pop())}. At least two classes are needed."
        )


def _checksum(documents: list[Document]) -> str:
    """Leave out the IDs, which a title or an empty row would shift."""
    digest = hashlib.sha256()
    for document in documents:
        digest.update(json.dumps([document.text, document.labels, document.part]).encode())
    return digest.hexdigest()
