"""The view of a field that is a vector, such as an embedding from a service."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.config.method import Tabular
from termkernel.data.fields import VECTOR_TYPE
from termkernel.features.texts import Texts

MOST_FOR_CENTRE = 10_000


@dataclass(frozen=True)
class Vectors:
    """Less their mean, which is also what a missing one counts as."""

    field: str
    centre: np.ndarray

    def transform(self, texts: Texts) -> np.ndarray:
        matrix = np.zeros((len(texts.rows), len(self.centre)))
        for row, value in enumerate(texts.values(self.field)):
            if value is not None:
                matrix[row] = np.frombuffer(value, VECTOR_TYPE) - self.centre
        return matrix

    def stored(self) -> dict[str, Any]:
        return {"kind": "vectors", "field": self.field, "centre": self.centre}


@dataclass(frozen=True)
class Options(Tabular):
    def fit(self, texts: Texts) -> Vectors:
        ((field, _, _, length),) = self.fields
        values = [value for value in texts.values(field) if value is not None]
        some = values[:: 1 + len(values) // MOST_FOR_CENTRE]
        matrix = np.frombuffer(b"".join(some), VECTOR_TYPE).reshape(-1, length)
        return Vectors(field, matrix.sum(axis=0, dtype=float) / max(len(some), 1))


def restore(field: str, centre: np.ndarray) -> Vectors:
    return Vectors(field, centre)
