"""The texts themselves, in one column, for an estimator that reads them in its own way."""

from typing import Any

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.views.texts import Texts

NEEDS_PICKLE = (
    "Your own estimator cannot be stored without pickle, and a model file holds none. Fit it in "
    "Python and keep it with joblib, or choose a method that comes with termkernel."
)


class Strings:
    def transform(self, texts: Texts) -> np.ndarray:
        return np.array(texts.strings(), object)[:, None]

    def stored(self) -> dict[str, Any]:
        raise TermKernelError(NEEDS_PICKLE)


def fit(texts: Texts) -> Strings:
    return Strings()
