"""What each class is taken for, with examples: for a run's report and for `evaluate`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from termkernel.corpus.documents import Document
from termkernel.decision import CERTAIN, assign
from termkernel.evaluation.diagnosis import most_confident

CONFUSIONS_WITH_EXAMPLES, EXAMPLES_OF_EACH, FALSE_ALARMS = 3, 2, 4
LONGEST_EXCERPT = 280


def mistakes(values: np.ndarray, truth: np.ndarray, single_label: bool) -> list[dict[str, Any]]:
    """Per class. An example is a row of `values` with its margin; `taken_for` None is no label."""
    predicted = assign(values, single_label)
    false = predicted & ~truth
    instead = np.c_[false, ~false.any(axis=1)]

    def described(column: int) -> dict[str, Any]:
        margins = values[:, column]

        def examples(rows: np.ndarray, sign: int, most: int) -> list[dict[str, Any]]:
            return [
                {
                    "row": int(row),
                    "score": round(float(margins[row]), 3)
                    if abs(margins[row]) < CERTAIN / 2
                    else None,
                }
                for row in rows[most_confident(sign * margins[rows], most)]
            ]

        missed, alarms = (
            np.flatnonzero(truth[:, column] & ~predicted[:, column]),
            np.flatnonzero(false[:, column]),
        )
        counts = instead[missed].sum(axis=0)
        others = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        each = EXAMPLES_OF_EACH if others[1:] else FALSE_ALARMS
        confusions = [
            {
                "taken_for": other if other < truth.shape[1] else None,
                "count": int(counts[other]),
                "examples": examples(
                    missed[instead[missed, other]],
                    -1,
                    each * (place < CONFUSIONS_WITH_EXAMPLES),
                ),
            }
            for place, other in enumerate(others)
        ]
        worst = examples(alarms, 1, FALSE_ALARMS)
        return {
            "missed": len(missed),
            "confusions": confusions,
            "alarms": len(alarms),
            "examples": worst,
        }

    return list(map(described, range(truth.shape[1])))


def excerpts(
    classes: Iterable[dict[str, Any]], documents: Sequence[Document], with_texts: bool
) -> dict[int, Any]:
    """Each document that `mistakes` names, once."""

    def excerpt(document: Document) -> dict[str, Any]:
        text = " ".join(document.text.split())
        if len(text) > LONGEST_EXCERPT:
            text = text[:LONGEST_EXCERPT].rstrip() + "…"
        return {"id": document.id, "labels": document.labels, "text": text if with_texts else None}

    lists = (part["examples"] for each in classes for part in (each, *each["confusions"]))
    return {row: excerpt(documents[row]) for row in sorted({x["row"] for xs in lists for x in xs})}
