"""What each class is taken for, with examples: for a page, and for the CSV files beside it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.data.dataset import Dataset
from termkernel.data.sheets import label_text
from termkernel.decision import CERTAIN, assign
from termkernel.experiment.scores import most_confident
from termkernel.io.spreadsheet import begins_with, write_csv

CONFUSIONS_WITH_EXAMPLES = 3
EXAMPLES_OF_EACH = 2
FALSE_ALARMS = 4
LONGEST_EXCERPT = 280

HEADER = ("method", "id", "alias", "label", "predicted", "text")


def mistakes(values: np.ndarray, truth: np.ndarray, single_label: bool) -> list[dict[str, Any]]:
    """Per class. An example is a row of `values` with its margin; `taken_for` None is no label."""
    predicted = assign(values, single_label)
    false = predicted & ~truth
    # A further column stands for "no label at all".
    taken_for = np.c_[false, ~false.any(axis=1)]
    found = []
    for column, margins in enumerate(values.T):
        missed = np.flatnonzero(truth[:, column] & ~predicted[:, column])
        alarms = np.flatnonzero(false[:, column])
        found.append(
            {
                "missed": len(missed),
                "confusions": _confusions(missed, taken_for, margins),
                "alarms": len(alarms),
                "examples": _examples(alarms, margins, sign=1, most=FALSE_ALARMS),
            }
        )
    return found


def _confusions(
    missed: np.ndarray, taken_for: np.ndarray, margins: np.ndarray
) -> list[dict[str, Any]]:
    """What one class's missed rows were taken for, the commonest first."""
    no_label = taken_for.shape[1] - 1
    counts = taken_for[missed].sum(axis=0)
    others = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    examples_of_each = EXAMPLES_OF_EACH if len(others) > 1 else FALSE_ALARMS
    found = []
    for place, other in enumerate(others):
        rows = missed[taken_for[missed, other]]
        most = examples_of_each if place < CONFUSIONS_WITH_EXAMPLES else 0
        found.append(
            {
                "taken_for": None if other == no_label else other,
                "count": int(counts[other]),
                "examples": _examples(rows, margins, sign=-1, most=most),
            }
        )
    return found


def _examples(rows: np.ndarray, margins: np.ndarray, sign: int, most: int) -> list[dict[str, Any]]:
    """The rows whose margins lie furthest on the side of `sign`."""
    found = []
    for row in rows[most_confident(sign * margins[rows], most)]:
        is_measured = abs(margins[row]) < CERTAIN / 2
        score = round(float(margins[row]), 3) if is_measured else None
        found.append({"row": int(row), "score": score})
    return found


def excerpts(
    classes: Iterable[dict[str, Any]], tested: Dataset, with_texts: bool
) -> dict[int, Any]:
    """Each document that `mistakes` names, once."""

    def excerpt(row: int) -> dict[str, Any]:
        text = " ".join(tested.texts[row].split())
        if len(text) > LONGEST_EXCERPT:
            text = text[:LONGEST_EXCERPT].rstrip() + "…"
        shown = text if with_texts else None
        return {"id": tested.ids[row], "labels": tested.labels[row], "text": shown}

    lists = (part["examples"] for each in classes for part in (each, *each["confusions"]))
    return {row: excerpt(row) for row in sorted({x["row"] for xs in lists for x in xs})}


def wrong_rows(
    method: str,
    values: np.ndarray,
    truth: np.ndarray,
    categories: Sequence[str],
    single_label: bool,
    tested: Dataset,
    aliased: Dataset,
) -> Iterator[list[str]]:
    """`tested` has a row for each of `values`, and `aliased` the same under their aliases."""
    predicted = assign(values, single_label)
    for row in np.flatnonzero((predicted != truth).any(axis=1)).tolist():
        name = tested.ids[row]
        alias = "" if aliased.ids[row] == name else aliased.ids[row]
        guessed = list(compress(categories, predicted[row]))
        labels = label_text(tested.labels[row]), label_text(guessed)
        yield [method, name, alias, *labels, tested.texts[row]]


def write_mistakes(target: Path, rows: Iterable[list[str]]) -> None:
    write_rows(target, HEADER, rows)


def write_rows(target: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    # A string from Python may hold half an emoji, which UTF-8 cannot.
    encodable = ([cell.encode(errors="replace").decode() for cell in row] for row in rows)
    write_csv(target, header, encodable)


def is_mistakes_file(path: Path) -> bool:
    return begins_with(path, r"\W+".join(HEADER))
