"""The one form that data takes, whatever it came from, and its two files in a run."""

import base64
import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from termkernel.data.fields import NO_FIELDS, Content, Field, Value
from termkernel.io.saving import atomic_path, write_json

if TYPE_CHECKING:
    from termkernel.data.class_list import ClassList
    from termkernel.io.references import Citation

# A corpus with no test documents has one made from its `train` documents later.
Part = Literal["train", "test", "unlabelled", "unused"]
Votes = tuple[tuple[str, tuple[str, ...]], ...]  # each coder's name, with their labels
_VECTOR = " float32, base64"  # with a space in front, no column has this name


class Origin(IntEnum):
    """How a row came to have a label, from the surest ground for a claim to none."""

    RANDOM = 0  # `suggest` drew it
    GIVEN = 1  # it was labelled in the user's file, and is tested for being a sample
    CHOSEN = 2  # by a model


class Document(NamedTuple):
    id: str
    text: str
    labels: tuple[str, ...]
    part: Part
    group: str = ""  # the documents of one group stay on one side of every split
    picked: str = ""  # how `suggest` or `predict` came to it,
    batch: int = 0  # and when
    votes: Votes = ()
    # If `check` doubted its label, and that was then changed: the old one, as in `label_was`.
    before_check: str | None = None
    fields: Mapping[str, Value] = NO_FIELDS

    @property
    def content(self) -> Content:
        return Content(self.text, self.fields)

    @property
    def labelled(self) -> bool:
        return self.part in ("train", "test")

    @property
    def origin(self) -> Origin:
        return {"": Origin.GIVEN, "random": Origin.RANDOM}.get(self.picked, Origin.CHOSEN)

    @property
    def selected(self) -> bool:
        return self.origin == Origin.CHOSEN


@dataclass(frozen=True)
class Description:
    """What tables, plots and the provenance say about a corpus."""

    name: str  # "Reuters-21578", or the name of the user's file
    edition: str | None  # Reuters only: "official" or "aptemod"
    split: str | None  # Reuters only: "ModApte", "ModLewis" or "ModHayes"
    checksum: str  # SHA-256 of the content
    single_label: bool  # every training document has exactly one label
    verified: bool = False  # the content is that of a known edition of Reuters
    notes: list[str] = field(default_factory=list)  # what reading merged, skipped or assumed
    warnings: list[str] = field(default_factory=list)  # what it found that the user should look at
    fields: Sequence[Field] = ()  # if the rows have more than a text


@dataclass(frozen=True)
class Schema:
    """How rows and labels were read. A model keeps it, and reads later rows in the same way."""

    text_columns: Sequence[str] = ()
    label_columns: Sequence[str] = ()
    fields: Sequence[Field] = ()  # if the rows have more than a text
    classes: Sequence[Any] = ()  # with the type and order that they came in; `str` gives the name
    indicator: bool = False  # the labels came as a 0/1 matrix, whose columns are the classes
    separator: str | None = None
    unlabelled: Sequence[str] = ()  # the user's marks for no label
    second_header: Sequence[str] = ()  # a digest of the text in each row that was skipped

    @property
    def names(self) -> list[str]:
        return list(map(str, self.classes))


@dataclass(frozen=True)
class Dataset:
    documents: list[Document]
    description: Description
    schema: Schema = Schema()
    class_list: "ClassList | None" = None
    # For each document of the user's own:
    places: Sequence[Hashable] = ()  # where it stands: "a.csv, row 2", or its index in X
    citations: "Sequence[Citation]" = ()

    def take(self, positions: Sequence[int]) -> Self:
        return replace(
            self,
            documents=[self.documents[position] for position in positions],
            places=[self.places[position] for position in positions],
            citations=[self.citations[position] for position in positions],
        )

    @property
    def labelled(self) -> list[int]:
        return [position for position, each in enumerate(self.documents) if each.labelled]

    def name_of(self, position: int) -> str:
        """How a sentence refers to a row."""
        place = self.places[position]
        return place if isinstance(place, str) else f"row {place}"

    def label_of(self, marks: Sequence[bool], categories: Sequence[str]) -> Any:
        """The marked categories in the user's own terms: a label, or a list of them."""
        typed = dict(zip(self.schema.names, self.schema.classes, strict=True))
        labels = [typed[name] for name in compress(categories, marks)]
        return labels[0] if self.description.single_label and len(labels) == 1 else labels


def write_corpus(corpus: Dataset, documents: Path, description: Path) -> None:
    with atomic_path(documents) as scratch, scratch.open("w", encoding="utf-8") as lines:
        for document in corpus.documents:
            fields = document._asdict().items()
            filled = {key: value for key, value in fields if value or key in Document._fields[:4]}
            lines.write(json.dumps(filled, default=_encoded_vector) + "\n")
    write_json(description, asdict(corpus.description))


def read_documents(path: Path) -> list[Document]:
    with path.open(encoding="utf-8") as lines:
        rows = map(json.JSONDecoder(object_hook=_decoded_vector).decode, lines)
        return [Document(**row | {"labels": tuple(row["labels"])}) for row in rows]


def read_description(path: Path) -> Description:
    stored = json.loads(path.read_text(encoding="utf-8"))
    description = Description(**stored)
    return replace(description, fields=[Field(*each) for each in description.fields])


def _encoded_vector(vector: bytes) -> dict[str, str]:
    return {_VECTOR: base64.b64encode(vector).decode()}


def _decoded_vector(node: dict[str, Any]) -> Any:
    return base64.b64decode(node[_VECTOR]) if _VECTOR in node else node
