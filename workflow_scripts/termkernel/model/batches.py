"""Judging any number of texts, a batch at a time, and counting what a user should hear of."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from termkernel.model.model import Judgement, Model
from termkernel.views.texts import Texts

ROWS_PER_BATCH = 8192
CHARACTERS_PER_BATCH = 10_000_000
Item = TypeVar("Item")


class Judge:
    def __init__(self, model: Model, threads: int) -> None:
        self.model, self._threads, self._lows = model, threads, np.zeros(2)
        self.tally: Counter[str] = Counter()

    def in_batches(
        self, rows: Iterable[tuple[Item, str]]
    ) -> Iterator[tuple[list[tuple[Item, str]], Judgement]]:
        """A judgement leaves out the batch's empty texts."""
        for batch in batches(rows):
            texts = [text for _, text in batch if text]
            self.tally.update(rows=len(batch), empty=len(batch) - len(texts))
            yield batch, self._counted(texts)

    def whole(self, texts: Iterable[str]) -> Judgement:
        parts = [self._counted([t for _, t in batch]) for batch in batches(enumerate(texts))]
        return _joined(parts)

    @property
    def warnings(self) -> list[str]:
        assurance = self.model.assurance
        drift = assurance and assurance.drift(self._lows, self.tally["judged"])
        return [drift] if drift else []

    def _counted(self, texts: list[str]) -> Judgement:
        judgement = self.model.judge(Texts.of(texts, self._threads))
        self.tally.update(judged=len(texts), unknown=int((~judgement.known).sum()))
        if verdict := judgement.verdict:
            self.tally.update(
                unlike=int(verdict.unlike.sum()), answered=int(verdict.answered.sum())
            )
            self._lows += verdict.low.sum(axis=0)
        return judgement


def batches(rows: Iterable[tuple[Item, str]]) -> Iterator[list[tuple[Item, str]]]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row[1])
        if len(batch) == ROWS_PER_BATCH or characters > CHARACTERS_PER_BATCH:
            yield batch
            batch, characters = [], 0
    yield batch


def _joined(parts: list[Any]) -> Any:
    """Join arrays, or named tuples of them, field by field."""
    if isinstance(first := parts[0], tuple):
        return type(first)(*(_joined(list(field)) for field in zip(*parts, strict=True)))
    return None if first is None else np.concatenate(parts)
