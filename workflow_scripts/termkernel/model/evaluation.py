"""A model's scores on labelled texts, as far as they are a fair test of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from termkernel.claims.abstention import promise_verdict
from termkernel.claims.agreement import coder_agreement, model_agreement
from termkernel.claims.scorecard import Scorecard
from termkernel.data.classes import class_key, label_matrix
from termkernel.data.dataset import Dataset
from termkernel.data.duplicates import Seen
from termkernel.data.fields import Content
from termkernel.data.groups import inseparable, related_groups
from termkernel.data.renaming import Renaming
from termkernel.data.sheets import classes_in
from termkernel.decision import CERTAIN
from termkernel.errors import TermKernelError
from termkernel.io.notes import listed
from termkernel.model.predicting import BatchPredictor

UNFAIR = {
    "trained_on": "that the model was trained on",
    "near_duplicates": "with a near-duplicate among its training texts",
    "remnants": "from a sample that is no longer random since a class was split",
    "chosen": "that a model chose",
}


class Scores(NamedTuple):
    found: dict[str, Any]  # the docstring of `evaluate` lists the keys
    card: Scorecard
    dataset: Dataset  # the rows that were scored
    is_fair: np.ndarray  # marks those among the labelled ones
    is_answered: np.ndarray


def score_dataset(predictor: BatchPredictor, labelled: Dataset) -> Scores:
    model = predictor.model
    is_fair, left_out = _fair_rows(model.seen, labelled)
    fair = _before_check(labelled.take(is_fair))
    prediction = predictor.predict_all(fair.contents())
    categories, decisions = as_todays_classes(model.categories, prediction.decisions, fair.renaming)
    labels = as_spelled_in(categories, fair.labels)
    lacking = Counter(name for row in labels for name in row if name not in categories)
    # A model that answers for each label alone says nothing, right or wrong, of other labels.
    classes = [*categories, *(lacking if model.single_label else ())]
    never = np.full((len(fair), len(classes) - len(categories)), -2 * CERTAIN)
    card = Scorecard(
        decisions=np.hstack([decisions, never]),
        truth=label_matrix(labels, classes),
        categories=classes,
        single_label=model.single_label,
        groups=inseparable(fair, related_groups(fair)),
    )
    confidence = prediction.confidence
    rule = confidence and model.claims.abstention
    is_answered = model.answers(prediction)
    found: dict[str, Any] = {
        "method": model.method,
        "single_label": model.single_label,
        "from_names_alone": model.has_no_labels,
        "rows": len(fair),
        **card.figures(confidence.is_answered if confidence and rule else None),
        "promised": rule.promises.accuracy if rule else None,
        "workload": card.workload(is_answered),
        "why_no_answers": model.claims.why_no_answers,
        "classes": card.classes(),
        "calibration": card.reliability(confidence.of_prediction) if confidence else None,
        "answering": card.answering(confidence.of_prediction if confidence else prediction.scores),
        "unknown_classes": dict(lacking.most_common()),
        **left_out,
        "corrected": fair.corrections,
        "agreement": coder_agreement(fair.votes),
        "model_agreement": model_agreement(fair.votes, card.predicted, classes),
        "warnings": predictor.warnings,
    }
    if fair.has_machine_label.any():
        answers = label_matrix([each or () for each in fair.machine_labels], classes)
        found["machine"] = card.beside(2.0 * answers - 1, fair.has_machine_label, overlap=1)
    found["unseen_accuracy"] = found["accuracy"] if model.seen else None
    found["verdict"] = promise_verdict(found.get("answered_accuracy"), found["promised"])
    if confidence and rule and rule.recall:
        same = _same_classes(model.categories, fair.renaming)
        promised = {same[x]: share for x, share in rule.promises.recall.items() if x in same}
        found["recalls"] = _judged_recalls(card, promised, confidence.is_answered)
        if gone := [name for name in rule.recall if name not in same]:
            found["warnings"].append(
                f"the promised recall of {listed(gone)} is not judged: the class has been merged "
                "or split since."
            )
    return Scores(found, card, fair, is_fair, is_answered)


def as_todays_classes(
    categories: Sequence[str], decisions: np.ndarray, renaming: Renaming
) -> tuple[list[str], np.ndarray]:
    """An older model's categories and margins. Classes that were merged get the best of theirs."""
    if not renaming:
        return list(categories), decisions
    today = renaming.categories(categories)
    names = list(dict.fromkeys(today))
    merged = np.full((len(decisions), len(names)), -np.inf)
    np.maximum.at(merged.T, list(map(names.index, today)), decisions.T)
    return names, merged


def _same_classes(categories: Sequence[str], renaming: Renaming) -> dict[str, str]:
    """Today's name for each category that has at most been renamed."""
    today = renaming.categories(categories)
    split = set(map(class_key, renaming.splits))
    return {
        old: name
        for old, name in zip(categories, today, strict=True)
        if today.count(name) == 1 and class_key(old) not in split
    }


def _judged_recalls(
    card: Scorecard, promised: Mapping[str, float], is_answered: np.ndarray
) -> list[dict[str, Any]]:
    judged = []
    for name, share in promised.items():
        recall = card.recall_with_blanks(name, is_answered)
        rows = int(card.truth[:, card.categories.index(name)].sum())
        figures = {"class": name, "rows": rows, "promised": share, "recall": recall}
        judged.append(figures | {"verdict": promise_verdict(recall, share)})
    return judged


def describe_left_out(counts: dict[str, Any]) -> str:
    return ", ".join(f"{counts[key]:,} {which}" for key, which in UNFAIR.items() if counts[key])


def seen_marks(seen: Seen | None, rows: Sequence[Content]) -> dict[str, np.ndarray]:
    """A model may have no record of its training texts."""
    if not seen:
        return {}
    return {
        "trained_on": seen.positions(rows) >= 0,
        "near_duplicates": seen.likeness.are_near([row.text for row in rows]),
    }


def _fair_rows(seen: Seen | None, dataset: Dataset) -> tuple[np.ndarray, dict[str, int | None]]:
    """With the counts of the others."""
    counts: dict[str, int | None] = dict.fromkeys(UNFAIR)
    marks = {"remnants": dataset.is_remnant, "chosen": dataset.is_selected}
    marks |= seen_marks(seen, dataset.contents())
    is_fair = np.ones(len(dataset), bool)
    for key in filter(marks.__contains__, UNFAIR):
        counts[key] = int((marks[key] & is_fair).sum())
        is_fair &= ~marks[key]
    if not is_fair.any():
        raise TermKernelError(
            f"No row is a fair test of this model: there are {describe_left_out(counts)}. Label "
            "random rows that it has not seen."
        )
    return is_fair, counts


def _before_check(dataset: Dataset) -> Dataset:
    """Corrections where a model doubted a label would flatter any model."""
    labels = [
        now if was is None else tuple(filter(None, classes_in(was)))
        for now, was in zip(dataset.labels, dataset.before_check, strict=True)
    ]
    return replace(dataset, labels=labels)


def as_spelled_in(categories: Sequence[str], labels: Sequence[Sequence[str]]) -> list[list[str]]:
    names = {class_key(name): name for name in categories}
    exact = set(categories)

    def spelled(label: str) -> str:
        return label if label in exact else names.setdefault(class_key(label), label)

    return [list(dict.fromkeys(map(spelled, row))) for row in labels]
