"""A model's scores on labelled texts."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from termkernel.confidence.abstention import promise_verdict
from termkernel.confidence.coder_scores import coder_agreement, model_agreement
from termkernel.confidence.scorecard import Scorecard
from termkernel.corpus.categories import label_matrix
from termkernel.corpus.classes import class_key
from termkernel.corpus.documents import Document
from termkernel.corpus.duplicates import Seen, inseparable
from termkernel.corpus.fields import Content
from termkernel.decision import CERTAIN
from termkernel.model.batches import BatchPredictor


def score_documents(
    predictor: BatchPredictor, documents: Sequence[Document]
) -> tuple[dict[str, Any], Scorecard]:
    """docs/confidence.md lists the keys."""
    model = predictor.model
    texts = [document.content for document in documents]
    labels = _as_spelled_in(model.categories, documents)
    lacking = Counter(name for row in labels for name in row if name not in model.categories)
    # A model that answers for each label alone says nothing, right or wrong, of other labels.
    classes = [*model.categories, *(lacking if model.single_label else ())]
    prediction = predictor.predict_all(texts)
    never = np.full((len(texts), len(classes) - len(model.categories)), -2 * CERTAIN)
    card = Scorecard(
        decisions=np.hstack([prediction.decisions, never]),
        truth=label_matrix(labels, classes),
        categories=classes,
        single_label=model.single_label,
        groups=inseparable(documents),
    )
    confidence, rule = prediction.confidence, model.abstention
    votes = [document.votes for document in documents]
    found: dict[str, Any] = {
        "method": model.method,
        "single_label": model.single_label,
        "from_names_alone": model.has_no_labels,
        "rows": len(texts),
        **card.figures(confidence.is_answered if confidence and rule else None),
        "promised": rule.accuracy if rule else None,
        "classes": card.classes(),
        "calibration": card.reliability(confidence.of_prediction) if confidence else None,
        "answering": card.answering(confidence.of_prediction if confidence else prediction.scores),
        "unknown_classes": dict(lacking.most_common()),
        **_overlap(model.seen, texts, card),
        "chosen": sum(document.selected for document in documents),
        "agreement": coder_agreement(votes),
        "model_agreement": model_agreement(votes, card.predicted, classes),
        "warnings": predictor.warnings,
    }
    found["verdict"] = promise_verdict(found.get("answered_accuracy"), found["promised"])
    return found, card


def _overlap(seen: Seen | None, texts: list[Content], card: Scorecard) -> dict[str, Any]:
    """With the training texts, of which a model of format 1 has no record."""
    if seen is None:
        return dict.fromkeys(["trained_on", "near_duplicates", "unseen_accuracy"])
    is_seen = seen.positions(texts) >= 0
    is_near = seen.likeness.are_near(row.text for row in texts)
    return {
        "trained_on": int(is_seen.sum()),
        "near_duplicates": int((is_near & ~is_seen).sum()),
        "unseen_accuracy": card.fraction(card.is_right, among=~(is_seen | is_near)),
    }


def _as_spelled_in(categories: Sequence[str], documents: Sequence[Document]) -> list[list[str]]:
    names = {class_key(name): name for name in categories}
    exact = set(categories)

    def spelled(label: str) -> str:
        return label if label in exact else names.setdefault(class_key(label), label)

    return [list(dict.fromkeys(map(spelled, document.labels))) for document in documents]
