"""Everything that lies between a raw text and its decision values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from termkernel.svm.blocks import Machine
from termkernel.views.texts import FittedView, Texts
from termkernel.views.tokeniser import Tokeniser


@dataclass(frozen=True)
class Model:
    method: str
    categories: list[str]
    single_label: bool
    views: Sequence[FittedView]
    machine: Machine
    thresholds: np.ndarray
    tokeniser: Tokeniser  # finds the words that explain a decision
    mix: dict[str, float] = field(default_factory=dict)  # the shares, if they were learned
    # Only a model that is handed to a user has these.
    marking_words: Sequence[list[str]] = ()  # per category: the words most tied to it in training
    text_columns: Sequence[str] = ()  # where `predict` looks for the text
    classes: Sequence[Any] = ()  # the categories with the type and order that Python users get
    indicator: bool = False  # the labels came as a 0/1 matrix

    def decide(self, texts: Texts) -> np.ndarray:
        return self.judge(texts)[0]

    def judge(self, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        """Return the decision values, and for each text whether any view sees something in it."""
        if not len(texts.rows):
            return np.empty((0, len(self.categories))), np.empty(0, bool)
        matrices = [view.transform(texts) for view in self.views]
        known = np.any([abs(matrix).sum(axis=1) for matrix in matrices], axis=0)
        return self.machine.decide(matrices, texts.threads) - self.thresholds, known
