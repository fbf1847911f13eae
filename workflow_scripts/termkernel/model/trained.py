"""Everything that lies between a raw text and its decision values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termkernel.methods.features import Documents
from termkernel.methods.fitting import Fitted
from termkernel.representation.encoder import Encoder
from termkernel.text.counts import count_known_terms
from termkernel.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class Model:
    method: str
    categories: list[str]
    single_label: bool
    tokeniser: Tokeniser
    terms: list[str]
    encoder: Encoder | None
    fitted: Fitted
    marking_words: list[list[str]]  # per category: the words most tied to it in training
    text_columns: list[str]  # where `predict` looks for the text

    def decide(self, texts: Sequence[str], threads: int = 1) -> np.ndarray:
        return self.judge(texts, threads)[0]

    def judge(self, texts: Sequence[str], threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Return the decision values, and for each text whether the model knows any of it."""
        if not texts:
            return np.empty((0, len(self.categories))), np.empty(0, bool)
        counts = count_known_terms(texts, self.tokeniser, self._column_of)
        embeddings = self.encoder.encode(texts, threads) if self.encoder else None
        known = (np.diff(counts.indptr) > 0) | bool(self.encoder)
        return self.fitted.decide(Documents(counts, embeddings), threads), known

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}
