"""A user's tables or folders as a corpus."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from termkernel.data.class_list import ClassList
from termkernel.data.classes import class_names
from termkernel.data.dataset import Corpus, Description, Document
from termkernel.data.fields import Field, is_table, names_of
from termkernel.data.files import Files, read_files
from termkernel.data.giveaways import giveaway_warnings
from termkernel.data.options import Choices
from termkernel.data.table_fields import choose_fields, note_helpful_columns, with_fields
from termkernel.errors import NoLabelsError, TermKernelError
from termkernel.io import limits
from termkernel.io.notes import Notes, listed
from termkernel.options import option

Paths = Path | str | Sequence[Path | str]


def read_corpus(
    path: Paths, test: Path | str | None = None, class_list: ClassList | None = None, **given: Any
) -> Corpus:
    """Read with the `Choices` given. The notes say what was merged, skipped or assumed.

    With a list of the classes, the corpus needs no labels.
    """
    choices = Choices(**given, listed_classes=class_list.names if class_list else ())
    corpus = read_any(path, test, choices, labelled=not class_list)[0]
    if not class_list:
        _check_two_classes(corpus)
        return corpus
    if not corpus.documents:
        raise TermKernelError(f"{corpus.description.name} has no row with a text.")
    return replace(corpus, documents=class_list.respelled(corpus.documents))


def read_any(
    path: Paths, test: Path | str | None, choices: Choices, labelled: bool
) -> tuple[Corpus, Files]:
    """The corpus has a document for each of the files' records. It may have no labels."""
    paths = [Path(each).expanduser() for each in ([path] if isinstance(path, Path | str) else path)]
    if choices.split_column and test:
        raise TermKernelError(
            f"Give either {option('test')} or {option('split_column')}, not both."
        )
    if choices.split_column and (folder := next(filter(Path.is_dir, paths), None)):
        raise TermKernelError(
            f"{folder} is a folder, so it has no split column. Use {option('test')}."
        )
    files = last = read_files(paths, choices, "train", labelled)
    name, documents = files.name, files.documents
    said, warnings = files.notes, files.warnings
    if labelled and not any(doc.part == "train" and doc.labels for doc in documents):
        advice = " Put the text files into one folder for each class." if paths[0].is_dir() else ""
        raise NoLabelsError(
            f"{name} has no training documents with both a text and a label.{advice}"
        )
    if test:
        before = Files(class_names=files.class_names)
        # Being one file, it can have several coders only as columns.
        own = choices._replace(coders=bool(choices.coder_columns))
        last = read_files([Path(test).expanduser()], own, "test", labelled=True, before=before)
        documents += [document._replace(id=f"test:{document.id}") for document in last.documents]
        said += last.notes
        warnings += last.warnings
        files.records += last.records
        files.layouts += last.layouts
        if len({document.id for document in documents}) < len(documents):
            raise TermKernelError(f"{name}: IDs that begin with 'test:' clash with {last.name}.")
    if labelled and (test or choices.split_column) and all(d.part != "test" for d in documents):
        raise TermKernelError(f"{last.name} has no test documents with both a text and a label.")

    notes = Notes(name)
    names = class_names((each for document in documents for each in document.labels), notes)
    documents = [
        document._replace(labels=tuple(sorted({names[each] for each in document.labels})))
        for document in documents
    ]
    _check_classes(name, documents)
    fields: Sequence[Field] = ()
    text_columns = files.text_columns
    if choices.has_fields:
        documents, fields = with_fields(
            files, documents, choose_fields(files, choices, notes), choices, notes
        )
        text_columns = names_of("text", fields)
        fields = fields if is_table(fields) else ()
        for warning in giveaway_warnings(fields, documents):
            notes.warn(warning)
    else:
        note_helpful_columns(files, choices, notes)
    counts = {len(document.labels) for document in documents if document.part == "train"}
    if counts == {0, 1} and not choices.multi_label and len(set(names.values())) > 1:
        notes.add(
            "the documents of no class make this multi-label data, in which a text may get no "
            "label. To mark a row as unlabelled instead, leave its label empty (null in JSON)"
        )
    if corrected := sum(document.before_check is not None for document in documents):
        notes.add(
            f"{corrected:,} label(s) were changed where `check` doubted them. That would flatter "
            "any score, so scores are measured on the labels as they were"
        )
    description = Description(
        name,
        None,
        None,
        _checksum(documents),
        counts <= {1} and not choices.multi_label,
        notes=[*said, *notes],
        warnings=[*warnings, *notes.warnings],
        fields=fields,
    )
    return Corpus(documents, description, text_columns, files.label_columns), files


def _check_classes(name: str, documents: list[Document]) -> None:
    count = len({label for document in documents for label in document.labels})
    if count > limits.MAX_CLASSES:
        raise TermKernelError(
            f"{name} has {count:,} classes, more than the limit of {limits.MAX_CLASSES:,}. "
            f"Check {option('label')}, or merge rare classes."
        )


def _check_two_classes(corpus: Corpus) -> None:
    name = corpus.description.name
    kinds = {document.labels for document in corpus.documents if document.part == "train"}
    if len(kinds) == 1:
        raise TermKernelError(
            f"{name} has only one class to train on: every labelled document is "
            f"{listed(kinds.pop())}. At least two classes are needed."
        )


def _checksum(documents: list[Document]) -> str:
    """Leave out the IDs, which a title or an empty row would shift."""
    digest = hashlib.sha256()
    for document in documents:
        fields = [document.text, document.labels, document.part, *filter(None, [document.group])]
        if document.fields:
            fields.append(document.content.identity)
        digest.update(json.dumps(fields).encode())
    return digest.hexdigest()
