"""The report's view of each category, from the models of the largest size."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from termkernel.corpus.documents import Document
from termkernel.decision import CERTAIN, assign
from termkernel.evaluation.diagnosis import confusions, most_confident, precision_at_recalls
from termkernel.evaluation.scores import MEASURES
from termkernel.experiment.cell_files import read_decisions
from termkernel.experiment.design import Design
from termkernel.model.explanation import describe_mix
from termkernel.views.counts import readable_words
from termkernel.views.tokeniser import Tokeniser

MOST_TERMS = 15
MOST_MISTAKES = 4
LONGEST_EXCERPT = 280
TEXTS_FOR_SPELLING = 20_000
DIGITS = 3


def gather_details(
    design: Design,
    corpus: Sequence[Document],
    tokeniser: Tokeniser,
    scores: pd.DataFrame,
    decisions: Mapping[str, Path],
    weights: Mapping[str, Path],
    with_texts: bool,
) -> dict[str, Any]:
    """`decisions` and `weights` are by method. A document is quoted once, by its test row."""
    truth = design.labels[design.test_rows]

    def describe(method: str) -> dict[str, Any]:
        cell = read_decisions(decisions[method])
        values, mix = cell.values, pd.DataFrame(cell.shares, columns=cell.views).mean()
        return {
            "mix": describe_mix(mix.to_dict()) if len(mix) else None,
            "curves": category_curves(scores[scores.method == method]),
            "precisions": precision_curves(values, truth),
            "mistakes": mistakes(values[0], truth, design.single_label),
            "confusions": confusions(values[0], truth) if design.single_label else None,
            "favoured": favoured_terms(weights[method]) if method in weights else [],
        }

    methods = {method: describe(method) for method in decisions}
    rankings = [ranking for method in methods.values() for ranking in method["favoured"]]
    terms = sorted({term for ranking in rankings for term in ranking["terms"]})
    texts = (corpus[row].text for row in design.partitions[0].train[:TEXTS_FOR_SPELLING])
    word_of = dict(zip(terms, readable_words(texts, tokeniser, terms), strict=True))
    for ranking in rankings:
        ranking["terms"] = [word_of[term] for term in ranking["terms"]]
    quoted = {
        mistake["row"]
        for method in methods.values()
        for category in method["mistakes"]
        for kind in category.values()
        for mistake in kind["worst"]
    }
    documents = {row: excerpt(corpus[design.test_rows[row]], with_texts) for row in sorted(quoted)}
    return {"methods": methods, "documents": documents}


def category_curves(scores: pd.DataFrame) -> dict[str, Any]:
    """Per measure, categories × sizes."""
    means = scores.pivot_table(MEASURES, "category", "size", sort=False).round(DIGITS)
    return {name: means[name].to_numpy().tolist() for name in MEASURES}


def precision_curves(values: np.ndarray, truth: np.ndarray) -> list[list[float] | None]:
    """Per category, the mean over the repeats; None without test positives."""

    def curve(repeats: np.ndarray, positive: np.ndarray) -> list[float]:
        curves = [precision_at_recalls(repeat, positive) for repeat in repeats]
        return np.mean(curves, axis=0).round(DIGITS).tolist()

    columns = zip(np.moveaxis(values, 2, 0), truth.T, strict=True)
    return [curve(repeats, positive) if positive.any() else None for repeats, positive in columns]


def mistakes(values: np.ndarray, truth: np.ndarray, single_label: bool) -> list[dict[str, Any]]:
    """Per category, how many of each kind one repeat made, and the worst by test row."""

    def describe(column: np.ndarray, wrong: np.ndarray, sign: int) -> dict[str, Any]:
        worst = [
            {
                "row": int(row),
                "score": round(float(column[row]), 2) if abs(column[row]) < CERTAIN else None,
                "predicted": np.flatnonzero(predicted[row]).tolist(),
            }
            for row in most_confident(sign * column, wrong, MOST_MISTAKES)
        ]
        return {"count": int(wrong.sum()), "worst": worst}

    predicted = assign(values, single_label)
    return [
        {
            "false_alarms": describe(column, called & ~positive, 1),
            "misses": describe(column, ~called & positive, -1),
        }
        for column, called, positive in zip(values.T, predicted.T, truth.T, strict=True)
    ]


def favoured_terms(weights: Path) -> list[dict[str, Any]]:
    """Per row of the first sample's M, its heaviest terms."""
    with np.load(weights) as arrays:
        terms, diagonals = arrays["terms_0"], arrays["weights_0"]
    favoured = []
    for diagonal in diagonals:
        heaviest = np.argsort(-diagonal, kind="stable")[:MOST_TERMS]
        if selects := bool(np.isin(diagonal, (0, 1)).all()):  # the kept terms have no order
            heaviest = heaviest[:0]
        favoured.append(
            {
                "terms": terms[heaviest].tolist(),
                "weights": [float(f"{weight:.4g}") for weight in diagonal[heaviest]],
                "least": float(f"{diagonal.min():.4g}") if len(terms) else 0,
                "kept": int(diagonal.sum()) if selects else None,
                "vocabulary": len(terms),
            }
        )
    return favoured


def excerpt(document: Document, with_text: bool) -> dict[str, Any]:
    text = " ".join(document.text.split())
    if len(text) > LONGEST_EXCERPT:
        text = text[:LONGEST_EXCERPT].rstrip() + "…"
    return {"id": document.id, "labels": document.labels, "text": text if with_text else None}
