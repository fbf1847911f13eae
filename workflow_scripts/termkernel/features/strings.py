"""The texts themselves, or the rows as dicts, in one column, for the user's own estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from termkernel.config.method import Tabular
from termkernel.data.fields import Field
from termkernel.errors import TermKernelError
from termkernel.features.texts import Texts

NEEDS_PICKLE = (
    "Your own estimator cannot be stored without pickle, and a model file holds none. Fit it in "
    "Python and keep it with joblib, or choose a method that comes with termkernel."
)


@dataclass(frozen=True)
class Strings:
    fields: Sequence[Field] = ()  # if the estimator has asked for a table

    def transform(self, texts: Texts) -> np.ndarray:
        if not self.fields:
            return np.array(texts.strings(), object)[:, None]
        from termkernel.features.frames import frame_of  # pandas is slow to load

        rows = frame_of(self.fields, texts.fields()).to_dict("records")
        return np.array(rows, object)[:, None]

    def stored(self) -> dict[str, Any]:
        raise TermKernelError(NEEDS_PICKLE)


@dataclass(frozen=True)
class Options(Tabular):
    def fit(self, texts: Texts) -> Strings:
        return Strings([Field(*each) for each in self.fields])
