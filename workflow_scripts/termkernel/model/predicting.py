"""Predicting any number of rows, a batch at a time, as arrays or as a table's columns."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from termkernel.claims.sampling import Moments
from termkernel.config.method import short_name
from termkernel.cores import usable_cores
from termkernel.data.fields import Content
from termkernel.features.columns import MOST_ALONE
from termkernel.features.texts import Texts
from termkernel.io.notes import counted, listed
from termkernel.io.table import Row
from termkernel.model.model import Model, Prediction

ROWS_PER_BATCH = 8192
CHARACTERS_PER_BATCH = 10_000_000
Item = TypeVar("Item")

SEPARATOR = "|"
# The end of a header, with a null before each name, to which our columns have been added.
_ADDED_COLUMNS = re.compile(
    r"\0((?:new_)*)predicted\0\1score(\0\1top_\d+(_score)?)*"
    r"(\0((?:new_)*)probability(\0\5p_[^\0]+)*)?\0*$"
)


@dataclass
class RowCounts:
    empty: int = 0  # without a text, and so not predicted
    predicted: int = 0
    # Of the predicted rows:
    unknown: int = 0  # without any term that the model knows
    foreign: int = 0  # in a language that the model cannot read
    outliers: int = 0
    answered: int = 0
    suspected: int = 0  # left blank for the sake of a promised recall
    doubted: int = 0  # other copies of training texts that are not answered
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
        fate = "is not answered" if self.model.claims.abstention else "may be predicted wrongly"
        found = [
            f"in {counted(rows, 'row')}, the column {listed([name])} has a value unlike any in "
            f"training. Such a row {fate}. Has the column's unit or spelling changed?"
            for name, rows in self.counts.odd.items()
            if rows > MOST_ALONE * self.counts.predicted
        ]
        if self.counts.foreign:
            found.append(foreign_warning(self.model, self.counts.foreign))
        drift = self.model.claims.calibrator and self.model.claims.calibrator.drift_warning(
            self._new
        )
        return [*found, drift] if drift else found

    def _predict(self, texts: list[Content]) -> Prediction:
        threads = self._threads or usable_cores(len(texts))  # 0 leaves it to each batch
        prediction = self.model.predict(Texts.of_rows(texts, threads))
        self.counts.predicted += len(texts)
        self.counts.unknown += int((~prediction.is_known).sum())
        self.counts.foreign += int(prediction.is_foreign.sum())
        names = [each.name for each in self.model.schema.fields]
        self.counts.odd += Counter(
            dict(zip(names, prediction.is_odd.sum(axis=0).tolist(), strict=True))
        )
        if confidence := prediction.confidence:
            self.counts.outliers += int(confidence.is_outlier.sum())
            self.counts.answered += int(confidence.is_answered.sum())
            is_suspected = confidence.blank_for.any(axis=1)
            self.counts.suspected += int(is_suspected.sum())
            is_unsure = ~confidence.is_answered & ~is_suspected
            self.counts.doubted += int((confidence.is_seen & is_unsure).sum())
            signs = np.column_stack([confidence.familiarity, confidence.of_prediction])
            is_new = ~confidence.is_seen & ~prediction.is_odd.any(axis=1) & ~prediction.is_foreign
            self._new = self._new.joined(Moments.of(signs[is_new]))
        return prediction


def foreign_warning(model: Model, rows: int) -> str:
    names = (short_name(view.encoder.model) for view in model.encoder_outputs.values())
    texts = counted(rows, "text seems", "texts seem")
    return (
        f"{texts} to be in a language that {' and '.join(dict.fromkeys(names))} cannot read, "
        "or to be mostly codes and names. "
        "The model can only guess there, so the command `predict` leaves such rows blank. "
        "Fit again with such texts among the others, or name an encoder that knows the language."
    )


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


def ends_with_predictions(columns: Sequence[str]) -> bool:
    return bool(_ADDED_COLUMNS.search("\0".join(columns).rstrip()))


class PredictionColumns:
    def __init__(
        self, predictor: BatchPredictor, top_k: int, min_score: float | None, probabilities: bool
    ) -> None:
        self._predictor, self._model = predictor, predictor.model
        names = self._model.categories
        self._top_k = min(top_k, len(names))
        self._min_score = min_score
        self._can_join = not any(SEPARATOR in name for name in names)
        if probabilities:
            self._model.require_calibrator("--probabilities")
        self._listed = sorted(range(len(names)), key=names.__getitem__) if probabilities else []
        self.below_min_score = 0

    def names(self, existing: Sequence[str]) -> dict[str, type]:
        """Name the added columns, with a prefix if the table has any of them already."""
        taken = {column.strip().casefold() for column in existing}

        def free(kinds: dict[str, type], prefix: str) -> tuple[dict[str, type], str]:
            while any((prefix + name).casefold() in taken for name in kinds):
                prefix += "new_"
            return {prefix + name: kind for name, kind in kinds.items()}, prefix

        kinds: dict[str, type] = {"predicted": str, "score": float}
        for rank in range(1, self._top_k + 1):
            kinds |= {f"top_{rank}": str, f"top_{rank}_score": float}
        kinds, prefix = free(kinds, "")
        if not self._model.claims.calibrator:
            return kinds
        # Apart from the others, whose names must not depend on whether a model has probabilities.
        more = ["probability", *(f"p_{self._model.categories[c]}" for c in self._listed)]
        return kinds | free(dict.fromkeys(more, float), prefix)[0]

    def fill(self, rows: Iterable[tuple[Row, Content]]) -> Iterator[tuple[Row, Sequence[object]]]:
        nothing = [None] * len(self.names(()))
        for batch, prediction in self._predictor.in_batches(rows):
            results = self._cells(prediction)
            yield from (
                (row, nothing if content.is_empty else next(results)) for row, content in batch
            )

    def _cells(self, prediction: Prediction) -> Iterator[list[object]]:
        decisions, confidence = prediction.decisions, prediction.confidence
        answers = self._model.answers(prediction)
        for row, ranking in enumerate(np.argsort(-decisions, axis=1, kind="stable")):
            score = round(float(prediction.scores[row]), 4)
            is_known = prediction.is_known[row]
            is_answered = answers[row]
            if self._min_score is not None and (score < self._min_score or not is_known):
                if is_known and is_answered:
                    self.below_min_score += 1
                is_answered = False
            cells = [self._predicted(decisions[row], ranking) if is_answered else None, score]
            for column in ranking[: self._top_k]:
                cells += [self._model.categories[column], round(float(decisions[row, column]), 4)]
            if confidence:
                shown = [
                    confidence.of_prediction[row],
                    *confidence.probabilities[row, self._listed],
                ]
                cells += [round(float(probability), 6) for probability in shown]
            yield cells

    def _predicted(self, decisions: np.ndarray, ranking: np.ndarray) -> object:
        names = self._model.categories
        if self._model.single_label:
            return names[ranking[0]]
        chosen = [names[column] for column in ranking[: np.count_nonzero(decisions > 0)]]
        # Under a promise, a blank cell is for a person, so "no label" must look different.
        if self._can_join and (chosen or not self._model.claims.abstention):
            return SEPARATOR.join(chosen)
        return json.dumps(chosen, ensure_ascii=False)
