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
from termkernel.corpus.duplicates import inseparable
from termkernel.corpus.near_duplicates import near_pairs, sketches
from termkernel.decision import CERTAIN
from termkernel.errors import TermKernelError
from termkernel.model.batches import Judge
from termkernel.tables.notes import listed


def evaluate(judge: Judge, documents: Sequence[Document]) -> tuple[dict[str, Any], Scorecard]:
    """docs/confidence.md lists the keys."""
    model, texts = judge.model, [document.text for document in documents]
    labels = _as_spelled_in(model.categories, documents)
    lacking = Counter(name for row in labels for name in row if name not in model.categories)
    # A model that answers for each label alone says nothing, right or wrong, of other labels.
    classes = [*model.categories, *(lacking if model.single_label else ())]
    decisions, scores, _, verdict = judge.whole(texts)
    never = np.full((len(texts), len(classes) - len(model.categories)), -2 * CERTAIN)
    truth, groups = label_matrix(labels, classes), inseparable(documents)
    card = Scorecard(np.c_[decisions, never], truth, classes, model.single_label, groups)
    overlap = dict.fromkeys(["trained_on", "near_duplicates", "unseen_accuracy"])
    if model.seen:
        seen = model.seen.places(texts) >= 0
        near = np.isin(
            np.arange(len(texts)), near_pairs(sketches(texts), model.seen.sketches)[:, 0]
        )
        overlap["trained_on"], overlap["near_duplicates"] = int(seen.sum()), int(sum(near & ~seen))
        overlap["unseen_accuracy"] = card.share(card.right, among=~(seen | near))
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
        **overlap,
        "chosen": sum(document.chosen for document in documents),
        "warnings": judge.warnings,
    }, card


def estimate_shares(judge: Judge, texts: Iterable[str]) -> tuple[dict[str, Estimate], list[str]]:
    """Return each class's share, largest first, and warnings. A training text has its label."""
    model = judge.model
    rectifier = model.assured("An estimate").rectifier
    if rectifier is None or model.seen is None:
        raise TermKernelError(
            f"An estimate needs at least {FEWEST_TEXTS} different labelled texts that no model "
            "chose. Label random rows (suggest --random), and fit again."
        )
    seen, sums = model.seen, np.zeros(len(model.categories))
    repeats = np.zeros(len(seen.copies))
    for batch, (*_, verdict) in judge.in_batches(enumerate(texts)):
        assert verdict
        places = model.seen.places(text for _, text in batch if text)
        np.add.at(repeats, places[places >= 0], 1)
        sums += verdict.probabilities[places < 0].sum(axis=0)
    if not (total := judge.tally["judged"]):
        raise TermKernelError("No row has a text, so there are no shares to estimate.")
    new, warnings = total - int(repeats.sum()), judge.warnings
    more = (repeats - seen.copies).clip(0)  # these are not the labelled rows themselves
    doubt = (more + more**2 / seen.copies) @ (seen.labels - seen.labels**2)
    found = rectifier.shares(sums, new, total, repeats @ seen.labels, doubt)
    if new and (shifted := np.flatnonzero(rectifier.shifted(sums, new))).size:
        warnings.append(
            "the labelled rows do not look like a random sample of these texts: the model sees "
            f"{listed((model.categories[column] for column in shifted), 5)} at another rate in "
            "them. The shares then lean towards the labelled rows', and the intervals do not hold."
        )
    shares = zip(model.categories, found, strict=True)
    return dict(sorted(shares, key=lambda pair: -pair[1].value)), warnings


def _as_spelled_in(categories: Sequence[str], documents: Sequence[Document]) -> list[list[str]]:
    names, exact = {class_key(name): name for name in categories}, set(categories)
    return [
        [*dict.fromkeys(x if x in exact else names.setdefault(class_key(x), x) for x in d.labels)]
        for d in documents
    ]
