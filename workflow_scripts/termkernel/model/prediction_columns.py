"""Adding predictions to the rows of a table."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from termkernel.corpus.fields import Content
from termkernel.model.batches import BatchPredictor
from termkernel.model.model import Prediction
from termkernel.tables.table import Row

SEPARATOR = "|"
# The end of a header, with a null before each name, to which our columns have been added.
_ADDED_COLUMNS = re.compile(
    r"\0((?:new_)*)predicted\0\1score(\0\1top_\d+(_score)?)*"
    r"(\0((?:new_)*)probability(\0\5p_[^\0]+)*)?\0*$"
)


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
        if not self._model.calibrator:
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
        for row, ranking in enumerate(np.argsort(-decisions, axis=1, kind="stable")):
            score = round(float(prediction.scores[row]), 4)
            is_known = prediction.is_known[row]
            is_answered = confidence.is_answered[row] if confidence else not self._model.abstention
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
        if self._can_join and (chosen or not self._model.abstention):
            return SEPARATOR.join(chosen)
        return json.dumps(chosen, ensure_ascii=False)
