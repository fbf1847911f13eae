"""The one form that data takes, whatever it came from, and its two files in a run."""

import base64
import dataclasses
import hashlib
import json
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import chain, compress, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from termkernel.data.fields import NO_FIELDS, Content, Field, Value
from termkernel.io.saving import atomic_path, write_json

if TYPE_CHECKING:  # the jobs that parse a corpus do not wait for NumPy
    import numpy as np

    from termkernel.data.class_list import ClassList
    from termkernel.data.renaming import Renaming
    from termkernel.io.references import Citation

# A corpus with no test documents has one made from its `train` documents later.
Part = Literal["train", "test", "unlabelled", "unused"]
LABELLED: tuple[Part, ...] = ("train", "test")
Votes = tuple[tuple[str, tuple[str, ...]], ...]  # each coder's name, with their labels
_VECTOR = " float32, base64"  # with a space in front, no column has this name


class Origin(IntEnum):
    """How a row came to have a label, from the surest ground for a claim to none."""

    RANDOM = 0  # `suggest` drew it
    GIVEN = 1  # it was labelled in the user's file, and is tested for being a sample
    CHOSEN = 2  # by a model, or by a split that has left only a part of its sample


class Document(NamedTuple):
    """A row while it is read or stored: a value for each of the first columns of `Dataset`."""

    id: str
    text: str
    labels: tuple[str, ...]
    part: Part
    group: str = ""
    picked: str = ""
    batch: int = 0
    votes: Votes = ()
    before_check: str | None = None
    fields: Mapping[str, Value] = NO_FIELDS
    machine_labels: tuple[str, ...] | None = None
    told_apart: str = ""
    old_labels: tuple[str, ...] = ()
    is_remnant: bool = False

    @property
    def labelled(self) -> bool:
        return self.part in LABELLED


@dataclass(frozen=True)
class Description:
    """What tables, plots and the provenance say about a corpus."""

    name: str = ""  # "Reuters-21578", or the name of the user's file
    edition: str | None = None  # Reuters only: "official" or "aptemod"
    split: str | None = None  # Reuters only: "ModApte", "ModLewis" or "ModHayes"
    checksum: str = ""  # SHA-256 of the content
    single_label: bool = False  # every training document has exactly one label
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
    was: Mapping[str, Sequence[str]] = field(default_factory=dict)  # as in the list of classes

    @property
    def names(self) -> list[str]:
        return list(map(str, self.classes))

    @property
    def renaming(self) -> "Renaming":
        from termkernel.data.renaming import Renaming

        return Renaming({name: self.was.get(name, ()) for name in self.names}, "The model")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows, by column. Each column is a list, and each `is_...` is a mask of the rows."""

    ids: list[str]
    texts: list[str]
    labels: list[tuple[str, ...]]
    parts: list[Part]
    groups: list[str]  # the rows of one group stay on one side of every split
    picks: list[str]  # how `suggest` or `predict` came to a row,
    batches: list[int]  # and when
    votes: list[Votes]
    # If `check` doubted a label, and that was then changed: the old one, as in `label_was`.
    before_check: list[str | None]
    fields: list[Mapping[str, Value]]
    # Those of a language model, a rule or an older system. They make no row a labelled one.
    machine_labels: list[tuple[str, ...] | None]
    told_apart: list[str]  # the parts of splits that there were when the label was given
    old_labels: list[tuple[str, ...]]  # those that a split has outdated. The row is unlabelled,
    remnants: list[bool]  # and the labelled rows that it has left are no sample
    # Only the user's own rows have these two columns.
    places: list[Hashable] = field(default_factory=list)  # "a.csv, row 2", or the index in X
    citations: "list[Citation]" = field(default_factory=list)

    description: Description = field(default_factory=Description)
    schema: Schema = Schema()
    class_list: "ClassList | None" = None

    @classmethod
    def of(cls, documents: Iterable[Document], **rest: Any) -> Self:
        columns: list[Any] = [[] for _ in Document._fields]
        remaining = iter(documents)
        while some := list(islice(remaining, 1000)):  # a stream of them is never held whole
            for column, values in zip(columns, zip(*some, strict=True), strict=True):
                column.extend(values)
        return cls(*columns, **rest)

    def documents(self) -> Iterator[Document]:
        """The reverse of `of`."""
        given = self.ids, self.texts, self.labels, self.parts, self.groups
        from_sheets = self.picks, self.batches, self.votes, self.before_check
        of_splits = self.told_apart, self.old_labels, self.remnants
        return map(Document, *given, *from_sheets, self.fields, self.machine_labels, *of_splits)

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: "Sequence[int] | np.ndarray") -> Self:
        """The rows at some positions, or those that a mask marks."""
        import numpy as np

        every = np.arange(len(self))
        if np.array_equal(every[rows], every):
            return self
        positions = every[rows].tolist()

        def taken(value: Any) -> Any:
            is_column = isinstance(value, list) and value
            return [value[row] for row in positions] if is_column else value

        return type(self)(*(taken(getattr(self, each.name)) for each in dataclasses.fields(self)))

    def is_in(self, *parts: Part) -> "np.ndarray":
        return _mask(self.parts, parts)

    def is_picked_as(self, how: str) -> "np.ndarray":
        return _mask(self.picks, [how])

    @cached_property
    def is_labelled(self) -> "np.ndarray":
        return self.is_in(*LABELLED)

    @cached_property
    def has_machine_label(self) -> "np.ndarray":
        return ~_mask(self.machine_labels, [None])

    @cached_property
    def is_outdated(self) -> "np.ndarray":
        return ~_mask(self.old_labels, [()])

    @property
    def is_remnant(self) -> "np.ndarray":
        return _mask(self.remnants, [True])

    @cached_property
    def renaming(self) -> "Renaming":
        """That of the list of classes, or else of the model that the rows are read for."""
        return (self.class_list or self.schema).renaming

    @property
    def parts_of_splits(self) -> set[str]:
        """Today's classes that have come of a split."""
        return {part for parts in self.renaming.splits.values() for part in parts}

    @property
    def is_selected(self) -> "np.ndarray":
        return self.origins == Origin.CHOSEN

    @cached_property
    def origins(self) -> "np.ndarray":
        import numpy as np

        masks = [self.is_remnant, self.is_picked_as(""), self.is_picked_as("random")]
        return np.select(masks, [Origin.CHOSEN, Origin.GIVEN, Origin.RANDOM], Origin.CHOSEN)

    @property
    def chosen_labels(self) -> int:
        """How many labelled rows a model chose."""
        return int((self.is_labelled & self.is_selected & ~self.is_remnant).sum())

    @property
    def corrections(self) -> int:
        """How many labels were changed where `check` doubted them."""
        return len(self) - self.before_check.count(None)

    def labelled(self) -> Self:
        return self.take(self.is_labelled)

    def part(self, name: Part) -> Self:
        return self.take(self.is_in(name))

    def blank_where_unused(self) -> Self:
        """Those rows keep their positions, and cost nothing to count or encode."""
        is_unused = self.is_in("unused")
        return replace(
            self,
            texts=["" if is_unused[row] else text for row, text in enumerate(self.texts)],
            fields=[NO_FIELDS if is_unused[row] else x for row, x in enumerate(self.fields)],
        )

    def contents(self) -> list[Content]:
        return list(map(Content, self.texts, self.fields))

    def identities(self) -> list[str]:
        """What the copies of a row have in common."""
        return [row.identity for row in map(Content, self.texts, self.fields)]

    def class_sizes(self) -> Counter[str]:
        return Counter(chain.from_iterable(self.labels))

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
        lines.writelines(_lines(corpus))
    write_json(description, asdict(corpus.description))


def corpus_digest(corpus: Dataset) -> str:
    """Of all that `write_corpus` writes."""
    total = hashlib.sha256(json.dumps(asdict(corpus.description)).encode())
    for line in _lines(corpus):
        total.update(line.encode())
    return total.hexdigest()


def _lines(corpus: Dataset) -> Iterator[str]:
    encode, defaults = json.JSONEncoder(default=_encoded_vector).encode, Document._field_defaults
    for document in corpus.documents():
        cells = document._asdict().items()
        yield encode({key: value for key, value in cells if value != defaults.get(key)}) + "\n"


def read_corpus(documents: Path, description: Path | None = None) -> Dataset:
    """A job that needs no description leaves it out, so that a new name does not rerun it."""
    about = _read_description(description) if description else Description()
    with documents.open(encoding="utf-8") as lines:
        rows = map(json.JSONDecoder(object_hook=_decoded_vector).decode, lines)
        return Dataset.of(map(_stored_document, rows), description=about)


def _stored_document(row: dict[str, Any]) -> Document:
    keys = row.keys() & {"labels", "machine_labels", "old_labels"}
    labels: dict[str, Any] = {key: tuple(row[key]) for key in keys}
    return Document(**row | labels)


def _mask(values: Sequence[object], wanted: Sequence[object]) -> "np.ndarray":
    import numpy as np

    return np.fromiter(map(wanted.__contains__, values), bool, len(values))


def _read_description(path: Path) -> Description:
    stored = json.loads(path.read_text(encoding="utf-8"))
    description = Description(**stored)
    return replace(description, fields=[Field(*each) for each in description.fields])


def _encoded_vector(vector: bytes) -> dict[str, str]:
    return {_VECTOR: base64.b64encode(vector).decode()}


def _decoded_vector(node: dict[str, Any]) -> Any:
    return base64.b64decode(node[_VECTOR]) if _VECTOR in node else node
