"""Opening files for a saved model, with the columns that it was trained on."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from termkernel.corpus.choices import Choices
from termkernel.corpus.documents import Document
from termkernel.corpus.files import Files, read_files
from termkernel.errors import TermKernelError
from termkernel.model.model import Model
from termkernel.tables.folders import text_files
from termkernel.tables.notes import Notes

Sources = Sequence[Path]  # none is standard input


def read_labelled(model: Model, sources: Sources, choices: Choices) -> tuple[list[Document], Files]:
    if not sources:
        raise TermKernelError("evaluate reads no standard input: save the rows, and name the file.")
    choices = choices._replace(separator=choices.separator or model.separator)
    before = Files(model.text_columns, model.label_columns)
    files = read_files(sources, choices, "test", labelled=True, before=before)
    if not (labelled := [document for document in files.documents if document.labelled]):
        raise TermKernelError(f"{files.name} has no rows with both a text and a label.")
    return _as_the_model_names_them(model, labelled, files.class_names), files


def _as_the_model_names_them(
    model: Model, documents: list[Document], class_names: Sequence[str]
) -> list[Document]:
    """A model may know the classes by their numbers, where the file has names for them."""
    numbers = {name: str(number) for number, name in enumerate(class_names)}
    known = set(model.categories) - {"-1"}
    if known <= numbers.keys() or not known <= set(numbers.values()):
        return documents
    return [d._replace(labels=tuple(numbers.get(x, x) for x in d.labels)) for d in documents]


def files_in(sources: Iterable[Path], target: Path) -> list[Path]:
    """The inputs that an existing `target` must not be."""
    folders = [source for source in sources if source.is_dir() and target.exists()]
    return [*sources, *(file for each in folders for _, file in text_files(each, Notes("")))]


def say(notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
    sys.stderr.writelines(f"{line}\n" for line in (*notes, *(f"Warning: {w}" for w in warnings)))
