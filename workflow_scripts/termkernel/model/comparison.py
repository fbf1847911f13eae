"""A model against an older one, on the rows that are a fair test of both."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from termkernel.claims.comparison import Answers, compare, have_changed
from termkernel.data.classes import class_key, label_matrix
from termkernel.data.dataset import Dataset
from termkernel.data.fields import Content
from termkernel.decision import assign
from termkernel.errors import TermKernelError
from termkernel.io.notes import listed
from termkernel.model.evaluation import Scores, as_spelled_in, seen_marks
from termkernel.model.model import Model
from termkernel.model.predicting import BatchPredictor


class OldModel(NamedTuple):
    model: Model
    contents: list[Content]  # what it reads of each row, since its columns may be others


class Change(NamedTuple):
    """A row on which the two models differ."""

    id: str
    label: list[str]
    old: list[str]
    new: list[str]
    change: str
    old_answered: bool
    new_answered: bool
    text: str


# By whether the old model is right, and the new one.
CHANGES = (("still wrong", "now right"), ("now wrong", "still right"))


def check_comparable(new: Model, old: Model, dataset: Dataset) -> None:
    own, other = (dataset.renaming.categories(model.categories) for model in (new, old))
    if set(map(class_key, own)).isdisjoint(map(class_key, other)):
        raise TermKernelError(
            f"The two models have no class in common. The new one has {listed(new.categories, 5)}, "
            f"and the old one {listed(old.categories, 5)}. If the classes were renamed, give their "
            "earlier names in the column `was` of a list of classes."
        )


def score_against(
    new: Model, scores: Scores, old: OldModel, threads: int
) -> tuple[dict[str, Any], list[Change]]:
    """`old` has a content for each row that the new model was scored on."""
    card = scores.card
    is_fair, left_out = _fair_rows(old)
    tested = scores.dataset.take(is_fair)
    predictor = BatchPredictor(old.model, threads)
    prediction = predictor.predict_all(compress(old.contents, is_fair))

    # One spelling for each class, whichever of the three has it.
    singly = ([name] for name in tested.renaming.categories(old.model.categories))
    spelled = as_spelled_in(card.categories, [*tested.labels, *singly])
    labels, old_names = spelled[: len(tested)], [name for (name,) in spelled[len(tested) :]]
    present = {name for row in labels for name in row}
    # Where labels are given one by one, a label that only the old model has may be retired.
    kept = [name for name in old_names if old.model.single_label or name in present]
    classes = list(dict.fromkeys([*card.categories, *kept]))

    truth = label_matrix(labels, classes)
    of_new = _in_columns(card.predicted[is_fair], card.categories, classes)
    of_old = _in_columns(assign(prediction.decisions, old.model.single_label), old_names, classes)
    now = Answers(of_new, scores.is_answered[is_fair])
    before = Answers(of_old, old.model.answers(prediction))
    single_label = new.single_label and old.model.single_label
    found = compare(now, before, truth, classes, single_label, card.groups[is_fair])
    lacking = [name for name in classes if name in present and name not in old_names]
    found |= _promises(old.model, old_names)
    found |= {**left_out, "unknown_classes": lacking, "warnings": predictor.warnings}
    return found, _changes(now, before, truth, classes, tested)


def _promises(old: Model, names: Sequence[str]) -> dict[str, Any]:
    """`names` are today's for its categories."""
    if not (rule := old.claims.abstention) or old.claims.why_no_answers:
        return {"promised": None, "promised_recall": {}}
    today = dict(zip(old.categories, names, strict=True))
    recall = {today[name]: share for name, share in rule.promises.recall.items()}
    return {"promised": rule.promises.accuracy, "promised_recall": recall}


def _fair_rows(old: OldModel) -> tuple[np.ndarray, dict[str, int | None]]:
    """With the counts of the others."""
    is_fair = np.array([not row.is_empty for row in old.contents])
    counts: dict[str, int | None] = {"trained_on": None, "near_duplicates": None}
    counts["empty"] = int((~is_fair).sum())
    for key, marks in seen_marks(old.model.seen, old.contents).items():
        counts[key] = int((marks & is_fair).sum())
        is_fair &= ~marks
    if not is_fair.any():
        why = (
            "the columns that the old one reads are empty"
            if counts["empty"] == len(is_fair)
            else "the old one was trained on those that are new to the other, or on near-duplicates"
        )
        raise TermKernelError(
            f"No row is a fair test of both models: {why}. Label random rows that neither has seen."
        )
    return is_fair, counts


def _in_columns(marks: np.ndarray, names: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """Several `names` may be one class now, and one that is no class is dropped."""
    column_of = {name: column for column, name in enumerate(classes)}
    moved = np.zeros((len(marks), len(classes)), bool)
    for name, column in zip(names, marks.T, strict=True):
        if name in column_of:
            moved[:, column_of[name]] |= column
    return moved


def _changes(
    new: Answers, old: Answers, truth: np.ndarray, classes: Sequence[str], tested: Dataset
) -> list[Change]:
    new_right, old_right = new.are_right(truth).tolist(), old.are_right(truth).tolist()
    return [
        Change(
            id=tested.ids[row],
            label=list(compress(classes, truth[row])),
            old=list(compress(classes, old.predicted[row])),
            new=list(compress(classes, new.predicted[row])),
            change=CHANGES[old_right[row]][new_right[row]],
            old_answered=bool(old.is_answered[row]),
            new_answered=bool(new.is_answered[row]),
            text=tested.texts[row],
        )
        for row in np.flatnonzero(have_changed(new, old)).tolist()
    ]
