"""The one door: the rules that make a `Dataset` of documents, from files or from X and y."""

import hashlib
import json
from collections.abc import Hashable, Sequence
from dataclasses import replace

from termkernel.data.class_list import ClassList
from termkernel.data.classes import class_names
from termkernel.data.dataset import Dataset, Description, Document, Schema
from termkernel.data.giveaways import giveaway_warnings
from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.notes import Notes, listed
from termkernel.io.references import Citation
from termkernel.options import option


def settled(
    documents: Sequence[Document],
    schema: Schema,
    class_list: ClassList | None,
    multi_label: bool,
    places: Sequence[Hashable],
    citations: Sequence[Citation],
    notes: Sequence[Notes],
) -> Dataset:
    """The last of the `notes` is for the data as a whole, and has its name.

    The `schema` has classes only if they are more than names, as numbers and a matrix's are.
    """
    own = notes[-1]
    if not schema.classes:
        documents = _in_one_spelling(documents, own)
        if class_list:
            documents = class_list.respelled(documents)
        names = {label for document in documents for label in document.labels}
        schema = replace(schema, classes=sorted(class_list.classes if class_list else names))
    if len(schema.classes) > limits.MAX_CLASSES:
        raise TermKernelError(
            f"{own.name} has {len(schema.classes):,} classes, more than the limit of "
            f"{limits.MAX_CLASSES:,}. Check {option('label')}, or merge rare classes."
        )
    for warning in giveaway_warnings(schema.fields, documents):
        own.warn(warning)
    counts = {len(document.labels) for document in documents if document.part == "train"}
    if counts == {0, 1} and not multi_label and len(schema.classes) > 1:
        own.add(
            "the documents of no class make this multi-label data, in which a text may get no "
            "label. To mark a row as unlabelled instead, leave its label empty (null in JSON)"
        )
    if corrected := sum(document.before_check is not None for document in documents):
        own.add(
            f"{corrected:,} label(s) were changed where `check` doubted them. That would flatter "
            "any score, so scores are measured on the labels as they were"
        )
    description = described(documents, schema, counts <= {1} and not multi_label, notes)
    return Dataset(list(documents), description, schema, class_list, places, citations)


def described(
    documents: Sequence[Document], schema: Schema, single_label: bool, notes: Sequence[Notes]
) -> Description:
    return Description(
        name=notes[-1].name,
        edition=None,
        split=None,
        checksum=_checksum(documents),
        single_label=single_label,
        notes=[note for each in notes for note in each],
        warnings=[warning for each in notes for warning in each.warnings],
        fields=schema.fields,
    )


def check_can_be_learned(dataset: Dataset) -> None:
    """A list of the classes stands in for labels."""
    name = dataset.description.name
    kinds = {document.labels for document in dataset.documents if document.part == "train"}
    if len(kinds) == 1 and not dataset.class_list:
        raise TermKernelError(
            f"{name} has only one class to train on: every labelled document is "
            f"{listed(kinds.pop())}. At least two classes are needed."
        )
    if not (kinds or dataset.class_list):
        raise TermKernelError(f"{name} has only one class, or none: no text has a label.")
    if not dataset.documents:
        raise TermKernelError(f"{name} has no row with a text.")


def _in_one_spelling(documents: Sequence[Document], notes: Notes) -> list[Document]:
    names = class_names((label for document in documents for label in document.labels), notes)
    return [
        document._replace(labels=tuple(sorted({names[label] for label in document.labels})))
        for document in documents
    ]


def _checksum(documents: Sequence[Document]) -> str:
    """Leave out the IDs, which a title or an empty row would shift."""
    digest = hashlib.sha256()
    for document in documents:
        fields = [document.text, document.labels, document.part, *filter(None, [document.group])]
        if document.fields:
            fields.append(document.content.identity)
        digest.update(json.dumps(fields).encode())
    return digest.hexdigest()
