"""A user's table or folder as a corpus."""

import hashlib
import json
from pathlib import Path
from typing import Any

from termkernel.corpus.classes import class_names
from termkernel.corpus.columns import LABEL_SETTING, find_label_columns, find_text_columns
from termkernel.corpus.documents import Corpus, Description, Document, Part
from termkernel.corpus.fingerprint import corpus_files
from termkernel.corpus.rows import Choices, folder_documents, table_documents
from termkernel.errors import TermKernelError
from termkernel.tables import limits
from termkernel.tables.notes import Notes, listed
from termkernel.tables.opening import open_table
from termkernel.tables.table import tidy


def read_corpus(path: Path | str, test: Path | str | None = None, **given: Any) -> Corpus:
    """Read with the `Choices` given. The notes say what was merged, skipped or assumed."""
    path, choices = Path(path).expanduser(), Choices(**given)
    if choices.split_column and (test or path.is_dir()):
        raise TermKernelError(
            "Give either --test (corpus.test) or --split-column (corpus.split_column), not both."
            if test
            else f"{path} is a folder, so it has no split column. Use --test (corpus.test)."
        )
    documents, columns, notes = _read(path, choices, "train")
    name, said = notes.name, list(notes)
    if test:
        tested, _, notes = _read(Path(test).expanduser(), choices, "test")
        documents += [document._replace(id=f"test:{document.id}") for document in tested]
        said += notes
        if len({document.id for document in documents}) < len(documents):
            raise TermKernelError(f"{name}: IDs that begin with 'test:' clash with {notes.name}.")
    if (test or choices.split_column) and all(document.part != "test" for document in documents):
        raise TermKernelError(f"{notes.name} has no test documents with both a text and a label.")

    notes = Notes(name)
    names = class_names((each for document in documents for each in document.labels), notes)
    documents = [
        document._replace(labels=tuple(sorted({names[each] for each in document.labels})))
        for document in documents
    ]
    _check_classes(name, documents)
    counts = {len(document.labels) for document in documents if document.part == "train"}
    if counts == {0, 1} and len(set(names.values())) > 1:
        notes.add(
            "the documents of no class make this multi-label data, in which a text may get no "
            "label. To mark a row as unlabelled instead, leave its label empty (null in JSON)"
        )
    description = Description(
        name, None, None, _checksum(documents), counts == {1}, notes=[*said, *notes]
    )
    return Corpus(documents, description, *columns)


def _read(
    path: Path, choices: Choices, side: Part
) -> tuple[list[Document], list[list[str]], Notes]:
    """Return the documents, the names of the text and label columns, and the notes."""
    corpus_files(path)  # refuses a huge corpus before any of it is parsed
    with open_table(path, choices.reading) as table:
        if path.is_dir():
            documents, columns = folder_documents(table, side), []
        else:
            documents = table_documents(table, choices, side)
            text = find_text_columns(table, choices.text)
            label = find_label_columns(table, choices.label, text)
            columns = [[tidy(table.columns[index]) for index in each] for each in (text, label)]
    if side == "train" and not any(doc.part == "train" and doc.labels for doc in documents):
        raise TermKernelError(
            f"{table.name} has no training documents with both a text and a label."
            + " Put the text files into one folder for each class." * path.is_dir()
        )
    return documents, columns, table.notes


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
