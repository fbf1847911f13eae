"""Texts as views read them."""

import importlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.svm.blocks import Matrix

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

    @classmethod
    def of(cls, texts: Sequence[str], threads: int = 1, verbose: bool = False) -> Self:
        rows = np.arange(len(texts))
        return cls(lambda: texts, rows, threads, verbose, {"rows": rows})

    @property
    def is_whole(self) -> bool:
        return self.rows is self.made.get("rows")

    @property
    def collection(self) -> Sequence[str]:
        return self.once("collection", self.read)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, rows=self.rows[rows])

    def beside(self, texts: Sequence[str]) -> Self:
        """Another collection, which shares this one's encoders and embeddings."""
        made = {key: self.made[key] for key in self.made.keys() & {"encoders", "embeddings"}}
        return replace(self, read=lambda: texts, rows=np.arange(len(texts)), made=made)

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self.made:
            self.made[key] = make()
        return self.made[key]

    def known_vectors(self, encoder_key: str) -> dict[str, np.ndarray]:
        """By text, what an encoder has encoded so far. All its views share it."""
        return self.once("embeddings", dict[str, dict]).setdefault(encoder_key, {})

    def strings(self) -> list[str]:
        return [self.collection[row] for row in self.rows]


class FittedView(Protocol):
    def transform(self, texts: Texts) -> Matrix: ...

    def stored(self) -> dict[str, Any]:
        """The module's name as "kind", and the arguments of its `restore`."""


def trust_in(view: FittedView) -> float:
    """A view has a `trust` below 1 if it can tell, without labels, that it ill suits the texts."""
    return getattr(view, "trust", 1.0)


def fit_view(texts: Texts, kind: str, options: dict[str, Any]) -> FittedView:
    return _module(kind).fit(texts, **options)


def restore_view(kind: str, **stored: Any) -> FittedView:
    return _module(kind).restore(**stored)


def _module(kind: str) -> Any:
    if not (kind.isidentifier() and find_spec(name := f"{__package__}.{kind}")):
        raise TermKernelError(f"This version of termkernel has no view '{kind}'.")
    return importlib.import_module(name)
