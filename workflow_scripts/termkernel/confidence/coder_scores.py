"""How far the coders of some documents agree, with each other and with a model."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from termkernel.confidence.agreement import NOT_CODED, between_coders, with_coders
from termkernel.confidence.inference import Estimate, as_figure
from termkernel.corpus.classes import class_key, class_names
from termkernel.corpus.documents import Votes
from termkernel.corpus.votes import is_disputed
from termkernel.tables.notes import Notes

LabelSet = tuple[str, ...]  # of class keys, sorted


def coder_agreement(votes: Sequence[Votes]) -> dict[str, Any] | None:
    """On the texts that two coders have labelled, if there are any. docs/coders.md has the keys."""
    votes = [each for each in votes if len(each) > 1]
    if not votes:
        return None
    coders, label_sets, codes = _as_codes(votes)
    labels = (label for each in votes for _, given in each for label in given)
    classes = {}
    for name in sorted(set(class_names(labels, Notes("")).values())):
        has_class = np.array([class_key(name) in label_set for label_set in label_sets], int)
        yes_or_no = np.where(codes == NOT_CODED, NOT_CODED, has_class[codes])
        texts = int((yes_or_no == 1).any(axis=1).sum())
        classes[name] = {"texts": texts, **_figures(between_coders(yes_or_no))}
    return {
        "coders": coders,
        "kappa_by": "Cohen" if len(coders) == 2 else "Fleiss",
        "disputes": sum(map(is_disputed, votes)),
        "all": {"texts": len(votes), **_figures(between_coders(codes))},
        "classes": classes,
    }


def model_agreement(
    votes: Sequence[Votes], predicted: np.ndarray, categories: Sequence[str]
) -> dict[str, Any] | None:
    """The model against one coder, beside one coder against another, on the same texts.

    Against the majority it would look better than a coder, since a majority errs less than one.
    """
    rows = [row for row, each in enumerate(votes) if len(each) > 1]
    if not rows:
        return None
    names = np.array(categories, object)
    own = [_label_set(names[predicted[row]]) for row in rows]
    _, label_sets, codes = _as_codes([votes[row] for row in rows], own)
    code_of = {label_set: code for code, label_set in enumerate(label_sets)}
    coders = between_coders(codes)
    return {
        "texts": len(rows),
        "coders": _figures({name: coders[name] for name in ("agreement", "kappa")}),
        "model": _figures(with_coders(np.array([code_of[each] for each in own]), codes)),
    }


def _as_codes(
    votes: Sequence[Votes], more: Sequence[LabelSet] = ()
) -> tuple[list[str], list[LabelSet], np.ndarray]:
    """Return the coders, the label set of each code, and texts × coders codes."""
    coders = list(dict.fromkeys(coder for each in votes for coder, _ in each))
    column_of = {coder: column for column, coder in enumerate(coders)}
    as_set = {labels: _label_set(labels) for labels in {x for each in votes for _, x in each}}
    label_sets = sorted({*as_set.values(), *more})
    code_of = {label_set: code for code, label_set in enumerate(label_sets)}
    codes = np.full((len(votes), len(coders)), NOT_CODED)
    for row, each in enumerate(votes):
        for coder, labels in each:
            codes[row, column_of[coder]] = code_of[as_set[labels]]
    return coders, label_sets, codes


def _label_set(labels: Collection[str]) -> LabelSet:
    return tuple(sorted(set(map(class_key, labels))))


def _figures(estimates: dict[str, Estimate | None]) -> dict[str, Any]:
    return {name: as_figure(estimate) for name, estimate in estimates.items()}
