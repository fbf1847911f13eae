"""Rows as views read them: each is a text, and in a table its fields too."""

import importlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from termkernel.config.method import ViewOptions
from termkernel.data.fields import NO_FIELDS, Content, Value
from termkernel.errors import TermKernelError
from termkernel.io.plain_data import restore
from termkernel.seeds import USUAL_SEED
from termkernel.svm.blocks import Matrix

PINNED = "pinned"  # in `made`: tokenisers that keep the stems of the training words
Made = TypeVar("Made")


@dataclass(frozen=True)
class Texts:
    """Some rows of a collection. What is made of the collection is shared by all its parts.

    The workflow hands in what its earlier jobs have made, and then no text is read at all.
    """

    read: Callable[[], Sequence[str]]
    rows: np.ndarray
    threads: int = 1
    verbose: bool = False
    made: dict[Hashable, Any] = field(default_factory=dict)
    read_fields: Callable[[], Sequence[Mapping[str, Value]]] = tuple  # none if there is only text
    seed: int = USUAL_SEED  # of all that is drawn at random in learning from them

    @classmethod
    def of(cls, texts: Sequence[str], threads: int = 1, verbose: bool = False) -> Self:
        rows = np.arange(len(texts))
        return cls(lambda: texts, rows, threads, verbose, {"rows": rows})

    @classmethod
    def of_rows(cls, rows: Sequence[Content], threads: int = 1, verbose: bool = False) -> Self:
        texts = cls.of([row.text for row in rows], threads, verbose)
        return replace(texts, read_fields=lambda: [row.fields for row in rows])

    @property
    def is_whole(self) -> bool:
        return self.rows is self.made.get("rows")

    @property
    def has_fields(self) -> bool:
        return any(self._fields[:1])

    @property
    def collection(self) -> Sequence[str]:
        return self.once("collection", self.read)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, rows=self.rows[rows])

    def of_field(self, name: str) -> Self:
        """The same rows, with one text field in the place of the joined text."""

        def read() -> list[str]:
            return [str(fields.get(name) or "") for fields in self._fields]

        made: dict[Hashable, Any] = self.once(
            ("field", name),
            lambda: {key: self.made[key] for key in self.made.keys() & {"rows", PINNED}},
        )
        return replace(self, read=read, made=made)

    def beside(self, texts: Sequence[str], fields: Sequence[Mapping[str, Value]] = ()) -> Self:
        """Another collection, which shares this one's encoders and embeddings."""
        made = {
            key: self.made[key] for key in self.made.keys() & {"encoders", "embeddings", PINNED}
        }
        return replace(
            self,
            read=lambda: texts,
            rows=np.arange(len(texts)),
            made=made,
            read_fields=lambda: fields,
        )

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self.made:
            self.made[key] = make()
        return self.made[key]

    def known_vectors(self, encoder_key: str) -> dict[str, np.ndarray]:
        """By text, what an encoder has encoded so far. All its views share it."""
        return self.once("embeddings", dict[str, dict]).setdefault(encoder_key, {})

    def strings(self) -> list[str]:
        return [self.collection[row] for row in self.rows]

    def fields(self) -> list[Mapping[str, Value]]:
        whole = self._fields
        return [whole[row] for row in self.rows]

    def values(self, field: str) -> list[Any]:
        """A text that stands alone, as a class's name does, has every field missing."""
        return [fields.get(field) for fields in self.fields()]

    def contents(self) -> list[Content]:
        return list(map(Content, self.strings(), self.fields()))

    def identities(self) -> Sequence[str]:
        """Of the whole collection."""
        rows = map(Content, self.collection, self._fields)
        return self.once("identities", lambda: [row.identity for row in rows])

    @property
    def _fields(self) -> Sequence[Mapping[str, Value]]:
        return self.once("fields", lambda: self.read_fields() or [NO_FIELDS] * len(self.collection))


class FittedView(Protocol):
    def transform(self, texts: Texts) -> Matrix: ...

    def stored(self) -> dict[str, Any]:
        """The module's name as "kind", and the arguments of its `restore`."""


def trust_in(view: FittedView) -> float:
    """A view has a `trust` below 1 if it can tell, without labels, that it ill suits the texts."""
    return getattr(view, "trust", 1.0)


def options_of(kind: str) -> type[ViewOptions]:
    return _module(kind).Options


def restore_options(view: dict[str, Any]) -> ViewOptions:
    """Of a `View` that came as JSON."""
    return restore(options_of(view["kind"]), view["options"])


def restore_view(kind: str, **stored: Any) -> FittedView:
    return _module(kind).restore(**stored)


def _module(kind: str) -> Any:
    if not (kind.isidentifier() and find_spec(name := f"{__package__}.{kind}")):
        raise TermKernelError(f"This version of termkernel has no view '{kind}'.")
    return importlib.import_module(name)
