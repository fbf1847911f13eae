"""What stands for a view that has no weight in a model, so that it is neither read nor stored."""

from typing import Any

import numpy as np

from termkernel.features.texts import Texts


class Unused:
    trust = 0.0

    def transform(self, texts: Texts) -> np.ndarray:
        return np.zeros((len(texts.rows), 1), np.float32)

    def stored(self) -> dict[str, Any]:
        return {"kind": "unused"}


restore = Unused
