"""Predicting any number of texts, a batch at a time, and counting what a user should hear of."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from termkernel.confidence.sampling import Moments
from termkernel.corpus.fields import Content
from termkernel.model.model import Model, Prediction
from termkernel.tables.notes import listed
from termkernel.views.columns import MOST_ALONE
from termkernel.views.texts import Texts

ROWS_PER_BATCH = 8192
CHARACTERS_PER_BATCH = 10_000_000
Item = TypeVar("Item")


@dataclass
class RowCounts:
    empty: int = 0  # without a text, and so not predicted
    predicted: int = 0
    # Of the predicted rows:
    unknown: int = 0  # without any term that the model knows
    outliers: int = 0
    answered: int = 0
    doubted: int = 0  # copies of training texts that are not answered
    odd: Counter[str] = field(default_factory=Counter)  # by the column that has an odd value


class BatchPredictor:
    def __init__(self, model: Model, threads: int) -> None:
        self.model = model
        self.counts = RowCounts()
        self._threads = threads
        self._new = Moments.of(np.empty((0, 2)))  # of their familiarity and confidence

    def in_batches(
        self, rows: Iterable[tuple[Item, Content]]
    ) -> Iterator[tuple[list[tuple[Item, Content]], Prediction]]:
        """A prediction leaves out the batch's empty texts."""
        for batch in batches(rows):
            texts = [content for _, content in batch if not content.is_empty]
            self.counts.empty += len(batch) - len(texts)
            yield batch, self._predict(texts)

    def predict_all(self, texts: Iterable[Content]) -> Prediction:
        return _concatenated(list(map(self._predict, text_batches(texts))))

    @property
    def warnings(self) -> list[str]:
        fate = "are not answered" if self.model.abstention else "may well be predicted wrongly"
        found = [
            f"in {rows:,} row(s), the column {listed([name])} has a value unlike any in training. "
            f"They {fate}. Has its unit or its spelling changed?"
            for name, rows in self.counts.odd.items()
            if rows > MOST_ALONE * self.counts.predicted
        ]
        drift = self.model.calibrator and self.model.calibrator.drift_warning(self._new)
        return [*found, drift] if drift else found

    def _predict(self, texts: list[Content]) -> Prediction:
        prediction = self.model.predict(Texts.of_rows(texts, self._threads))
        self.counts.predicted += len(texts)
        self.counts.unknown += int((~prediction.is_known).sum())
        names = [each.name for each in self.model.fields]
        self.counts.odd += Counter(
            dict(zip(names, prediction.is_odd.sum(axis=0).tolist(), strict=True))
        )
        if confidence := prediction.confidence:
            self.counts.outliers += int(confidence.is_outlier.sum())
            self.counts.answered += int(confidence.is_answered.sum())
            self.counts.doubted += int((confidence.is_seen & ~confidence.is_answered).sum())
            signs = np.column_stack([confidence.familiarity, confidence.of_prediction])
            is_new = ~confidence.is_seen & ~prediction.is_odd.any(axis=1)
            self._new = self._new.joined(Moments.of(signs[is_new]))
        return prediction


def batches(rows: Iterable[tuple[Item, Content]]) -> Iterator[list[tuple[Item, Content]]]:
    """There is at least one, which may be empty."""
    batch = []
    characters = 0
    for item, content in rows:
        batch.append((item, content))
        characters += len(content.text)
        if len(batch) == ROWS_PER_BATCH or characters > CHARACTERS_PER_BATCH:
            yield batch
            batch = []
            characters = 0
    yield batch


def text_batches(texts: Iterable[Content]) -> Iterator[list[Content]]:
    for batch in batches(enumerate(texts)):
        yield [content for _, content in batch]


def _concatenated(parts: list[Any]) -> Any:
    """Join arrays, or named tuples of them, field by field."""
    first = parts[0]
    if isinstance(first, tuple):
        return type(first)(*(_concatenated(list(field)) for field in zip(*parts, strict=True)))
    return None if first is None else np.concatenate(parts)
