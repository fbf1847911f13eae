"""A row as a record of named fields. A corpus that is only text has none."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

KINDS = ("text", "number", "category", "boolean", "date", "vector")
# A text, category or boolean is a string. A number is a float, and so is a date: its days since
# 1970. A vector is the bytes of its floats in single precision. None is a missing value.
Value = str | float | bytes | None
VECTOR_TYPE = "<f4"
VECTOR_FIELD = "vectors"  # the name of the field that a file of vectors gives
NO_FIELDS: Mapping[str, Value] = {}


class Field(NamedTuple):
    """A column that is learned from, and how it is read."""

    name: str
    kind: str
    notation: str = ""  # how its numbers or dates were written, if the cells have shown that
    length: int = 0  # of a vector


class Content(NamedTuple):
    """All that a model may read of a row."""

    text: str  # the text fields, joined
    fields: Mapping[str, Value] = NO_FIELDS

    @property
    def is_empty(self) -> bool:
        return not self.text.strip() and all(value is None for value in self.fields.values())

    @property
    def identity(self) -> str:
        """What copies of the row have in common, up to case and spacing."""
        if not self.fields:
            return self.text
        values = [
            " ".join(value.casefold().split()) if isinstance(value, str) else value
            for value in self.fields.values()
        ]
        return blake2b(repr(values).encode(), digest_size=16).hexdigest()


def as_contents(fields: Sequence[Field], columns: Iterable[Sequence[Value]]) -> list[Content]:
    """From each field's values. A lone text field is just a text."""
    names = [field.name for field in fields]
    text_names = names_of("text", fields)
    contents = []
    for values in zip(*columns, strict=True):
        row = dict(zip(names, values, strict=True))
        text = "\n".join(str(row[name]) for name in text_names if row[name])
        contents.append(Content(text, row) if is_table(fields) else Content(text))
    return contents


def is_table(fields: Sequence[Field]) -> bool:
    return [field.kind for field in fields] not in ([], ["text"])


def names_of(kind: str, fields: Sequence[Field]) -> list[str]:
    return [field.name for field in fields if field.kind == kind]


def time_field(fields: Sequence[Field]) -> str | None:
    """The first date is taken to say when a row came."""
    return next(iter(names_of("date", fields)), None)
