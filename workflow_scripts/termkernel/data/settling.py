"""The one door: the rules that every `Dataset` to learn from passes, of files or of X and y."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from termkernel.data.classes import class_names
from termkernel.data.dataset import Dataset, Description
from termkernel.data.fields import Content
from termkernel.data.giveaways import giveaway_warnings
from termkernel.data.machine_labels import as_classes, gives_one_label, with_machines_classes
from termkernel.data.relabelling import without_outdated
from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.notes import Notes, counted, listed
from termkernel.options import option


def settled(
    dataset: Dataset, multi_label: bool, notes: Sequence[Notes], class_type: type = str
) -> Dataset:
    """The last of the `notes` is for the data as a whole, and has its name.

    The schema comes with classes only if they are more than names, as numbers and a matrix's are.
    """
    own = notes[-1]
    dataset = without_outdated(dataset, own)
    if dataset.class_list:
        dataset = replace(dataset, schema=replace(dataset.schema, was=dataset.class_list.was))
    if not dataset.schema.classes:
        dataset = _with_named_classes(dataset, own)
    dataset = with_machines_classes(dataset, class_type, own)
    schema = dataset.schema
    if len(schema.classes) > limits.MAX_CLASSES:
        raise TermKernelError(
            f"{own.name} has {len(schema.classes):,} classes, more than the limit of "
            f"{limits.MAX_CLASSES:,}. Check {option('label')}, or merge rare classes."
        )
    training = dataset.part("train")
    for warning in giveaway_warnings(schema.fields, training):
        own.warn(warning)
    counts = set(map(len, [*training.labels, *filter(None, dataset.old_labels)]))
    if counts == {0, 1} and not multi_label and len(schema.classes) > 1:
        own.add(
            "the documents of no class make this multi-label data, in which a text may get no "
            "label. To mark a row as unlabelled instead, leave its label empty (null in JSON)"
        )
    if corrected := dataset.corrections:
        own.add(
            f"{counted(corrected, 'label was', 'labels were')} corrected after `check`. That would "
            "flatter any score, so scores are measured on the labels as they were"
        )
    single_label = not multi_label and (counts == {1} if counts else gives_one_label(dataset))
    return described(as_classes(dataset, single_label, own), single_label, notes)


def settled_for_model(dataset: Dataset, single_label: bool, notes: Sequence[Notes]) -> Dataset:
    """Rows to test a model on. They have its schema, and may have today's list of classes."""
    dataset = as_classes(without_outdated(dataset, notes[-1]), single_label, notes[-1])
    return described(dataset, single_label, notes)


def described(dataset: Dataset, single_label: bool, notes: Sequence[Notes]) -> Dataset:
    description = Description(
        name=notes[-1].name,
        checksum=_checksum(dataset),
        single_label=single_label,
        notes=[note for each in notes for note in each],
        warnings=[warning for each in notes for warning in each.warnings],
        fields=dataset.schema.fields,
    )
    return replace(dataset, description=description)


def check_can_be_learned(dataset: Dataset) -> None:
    """A list of the classes stands in for people's labels, and so do a machine's."""
    name = dataset.description.name
    training = dataset.take(dataset.is_in("train", "unlabelled"))
    kinds = {*training.labelled().labels, *(x for x in training.machine_labels if x is not None)}
    if len(kinds) == 1 and not dataset.class_list:
        raise TermKernelError(
            f"{name} has only one class to train on: every labelled document is "
            f"{listed(kinds.pop())}. At least two classes are needed."
        )
    if not (kinds or dataset.class_list):
        raise TermKernelError(f"{name} has only one class, or none: no text has a label.")
    if not len(dataset):
        raise TermKernelError(f"{name} has no row with a text.")


def _with_named_classes(dataset: Dataset, notes: Notes) -> Dataset:
    """Each class gets one spelling: that of the list of classes, or else its commonest."""
    dataset = _respelled(dataset, class_names(dataset.class_sizes(), notes))
    if class_list := dataset.class_list:
        dataset = _respelled(dataset, class_list.spellings(dataset.class_sizes()))
    classes = sorted(class_list.classes if class_list else dataset.class_sizes())
    return replace(dataset, schema=replace(dataset.schema, classes=classes))


def _respelled(dataset: Dataset, names: Mapping[str, str]) -> Dataset:
    new = {row: tuple(sorted({names[label] for label in row})) for row in set(dataset.labels)}
    return replace(dataset, labels=[new[row] for row in dataset.labels])


def _checksum(dataset: Dataset) -> str:
    """Leave out the IDs, which a title or an empty row would shift."""
    digest = hashlib.sha256()
    columns = dataset.texts, dataset.labels, dataset.parts, dataset.groups, dataset.fields
    for text, labels, part, group, fields in zip(*columns, strict=True):
        cells = [text, labels, part, *filter(None, [group])]
        if fields:
            cells.append(Content(text, fields).identity)
        digest.update(json.dumps(cells).encode())
    return digest.hexdigest()
