"""A saved model on new texts: its scores if they have labels, and else the classes' shares."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from termkernel.confidence.inference import FEWEST_TEXTS, Estimate
from termkernel.confidence.scorecard import Scorecard
from termkernel.corpus.categories import label_matrix
from termkernel.corpus.classes import class_key
from termkernel.corpus.documents import Document
from termkernel.corpus.duplicates import duplicate_groups
from termkernel.decision import CERTAIN
from termkernel.errors import TermKernelError
from termkernel.model.batches import Judge
from termkernel.tables.notes import listed


def evaluate(judge: Judge, documents: Sequence[Document]) -> dict[str, Any]:
    """docs/confidence.md lists the keys."""
    model, texts = judge.model, [document.text for document in documents]
    labels = _as_spelled_in(model.categories, documents)
    lacking = Counter(name for row in labels for name in row if name not in model.categories)
    # A model that answers for each label alone says nothing, right or wrong, of other labels.
    classes = [*model.categories, *(lacking if model.single_label else ())]
    decisions, scores, _, verdict = judge.whole(texts)
    never = np.full((len(texts), len(classes) - len(model.categories)), -2 * CERTAIN)
    truth, groups = label_matrix(labels, classes), duplicate_groups(texts)
    card = Scorecard(np.c_[decisions, never], truth, classes, model.single_label, groups)
    seen = None if model.seen is None else model.seen.places(texts) >= 0
    return {
        "method": model.method,
        "single_label": model.single_label,
        "rows": len(texts),
        **card.figures(verdict.answered if verdict and model.promise else None),
        "promised": model.promise and model.promise.accuracy,
        "classes": card.classes(),
        "calibration": verdict and card.reliability(verdict.chances),
        "answering": card.answering(verdict.chances if verdict else scores),
        "unknown_classes": dict(lacking.most_common()),
        "trained_on": None if seen is None else int(seen.sum()),
        "unseen_accuracy": None if seen is None else card.share(card.right, among=~seen),
        "warnings": judge.warnings,
    }


def estimate_shares(judge: Judge, texts: Iterable[str]) -> tuple[dict[str, Estimate], list[str]]:
    """Return each class's share, largest first, and warnings. A training text has its label."""
    model = judge.model
    rectifier = model.assured("An estimate").rectifier
    if rectifier is None or model.seen is None:
        raise TermKernelError(
            f"An estimate needs at least {FEWEST_TEXTS} different labelled texts that are a random "
            "sample. Label more, and fit again."
        )
    (sums, known), new = np.zeros((2, len(model.categories))), 0
    for batch, (*_, verdict) in judge.in_batches(enumerate(texts)):
        assert verdict
        places = model.seen.places(text for _, text in batch if text)
        known += model.seen.labels[places[places >= 0]].sum(axis=0)
        sums += verdict.probabilities[places < 0].sum(axis=0)
        new += int((places < 0).sum())
    if not (total := judge.tally["judged"]):
        raise TermKernelError("No row has a text, so there are no shares to estimate.")
    warnings = judge.warnings
    if new and (shifted := np.flatnonzero(rectifier.shifted(sums, new))).size:
        warnings.append(
            "the labelled rows do not look like a random sample of these texts: the model sees "
            f"{listed((model.categories[column] for column in shifted), 5)} at another rate in "
            "them. The shares then lean towards the labelled rows', and the intervals do not hold."
        )
    shares = zip(model.categories, rectifier.shares(sums, new, known, total), strict=True)
    return dict(sorted(shares, key=lambda pair: -pair[1].value)), warnings


def _as_spelled_in(categories: Sequence[str], documents: Sequence[Document]) -> list[list[str]]:
    names, exact = {class_key(name): name for name in categories}, set(categories)
    return [
        [*dict.fromkeys(x if x in exact else names.setdefault(class_key(x), x) for x in d.labels)]
        for d in documents
    ]
