"""Adding predictions to the rows of a table, one batch at a time."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from termkernel.corpus.columns import join_text
from termkernel.model.model import Model
from termkernel.tables.table import Row
from termkernel.views.texts import Texts

ROWS_PER_BATCH = 8192
CHARACTERS_PER_BATCH = 10_000_000
SEPARATOR = "|"
# The end of a header, with one name to a line, to which `Labeller` has added its columns.
ADDED_COLUMNS = r"\n((?:new_)*)predicted\n\1score(\n\1top_\d+(_score)?)*$"


class Labeller:
    def __init__(self, model: Model, top_k: int, min_score: float | None, threads: int) -> None:
        self._model = model
        self._top_k = min(top_k, len(model.categories))
        self._min_score = min_score
        self._threads = threads
        self._can_join = not any(SEPARATOR in name for name in model.categories)
        self.tally: Counter[str] = Counter()  # of "rows", "empty", "unknown" and "unsure"

    def new_columns(self, existing: Sequence[str]) -> dict[str, type]:
        """Name the added columns, with a prefix if the table has any of them already."""
        ranks = range(1, self._top_k + 1)
        names = ["predicted", "score", *(f"top_{r}{end}" for r in ranks for end in ("", "_score"))]
        while {column.strip().casefold() for column in existing} & set(names):
            names = [f"new_{name}" for name in names]
        return {name: float if name.endswith("score") else str for name in names}

    def label(
        self, rows: Iterable[Row], text_columns: Sequence[int]
    ) -> Iterator[tuple[Row, Sequence[object]]]:
        for batch in _batches(rows, text_columns):
            texts = Texts.of([text for _, text in batch if text], self._threads)
            decisions, known = self._model.judge(texts)
            rankings = np.argsort(-decisions, axis=1, kind="stable")
            results = zip(decisions, rankings, known, strict=True)
            self.tally["rows"] += len(batch)
            for row, text in batch:
                self.tally["empty"] += not text
                added = self._cells(*next(results)) if text else [None] * (2 + 2 * self._top_k)
                yield row, added

    def _cells(self, decisions: np.ndarray, ranking: np.ndarray, known: bool) -> list[object]:
        """With several labels, the score is the margin of the least sure yes or no."""
        names = self._model.categories
        predicted: str | None
        if self._model.single_label:
            predicted, score = names[ranking[0]], decisions[ranking[0]]
        else:
            chosen = [names[column] for column in ranking[: np.count_nonzero(decisions > 0)]]
            joined = SEPARATOR.join(chosen)
            predicted = joined if self._can_join else json.dumps(chosen, ensure_ascii=False)
            score = np.abs(decisions).min()
        score = round(float(score), 4)
        self.tally["unknown"] += not known
        if self._min_score is not None and (score < self._min_score or not known):
            self.tally["unsure"] += bool(known)
            predicted = None
        cells: list[object] = [predicted, score]
        for column in ranking[: self._top_k]:
            cells += [names[column], round(float(decisions[column]), 4)]
        return cells


def _batches(rows: Iterable[Row], text_columns: Sequence[int]) -> Iterator[list[tuple[Row, str]]]:
    batch, characters = [], 0
    for row in rows:
        text = join_text(row.cells, text_columns)
        batch.append((row, text))
        characters += len(text)
        if len(batch) == ROWS_PER_BATCH or characters > CHARACTERS_PER_BATCH:
            yield batch
            batch, characters = [], 0
    yield batch
