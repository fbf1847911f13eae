"""The report's view of each method and category, from the models of the largest size."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from termkernel.claims.scorecard import Scorecard
from termkernel.data.dataset import Dataset
from termkernel.data.groups import inseparable
from termkernel.decision import best_margin
from termkernel.experiment.cell_files import read_decisions
from termkernel.experiment.design import Design
from termkernel.experiment.samples import in_order
from termkernel.experiment.scores import MEASURES, precision_at_recalls
from termkernel.features.counts import readable_words
from termkernel.features.tokeniser import Tokeniser
from termkernel.reporting.mistakes import excerpts, mistakes, wrong_rows

MOST_TERMS = 15
TEXTS_FOR_SPELLING = 20_000
DIGITS = 3


def gather_details(
    design: Design,
    corpus: Dataset,
    tokeniser: Tokeniser,
    scores: pd.DataFrame,
    decisions: Mapping[str, Path],
    weights: Mapping[str, Path],
    with_texts: bool,
) -> dict[str, Any]:
    """`decisions` are those of the methods to look into. Without texts, no word of one is in it."""
    truth = design.labels[design.test_rows]
    single = design.single_label
    tested = corpus.take(design.test_rows)
    groups = inseparable(tested, None if design.groups is None else design.groups[design.test_rows])
    mixes = {}
    automation = {}

    def describe(method: str) -> dict[str, Any]:
        cell = read_decisions(decisions[method])
        first = cell.values[0]
        has_chances = len(cell.chances) > 0
        card = Scorecard(first, truth, design.categories, single, groups)
        automation[method] = {
            "answering": card.answering(
                cell.chances if has_chances else best_margin(first, single)
            ),
            "calibration": card.reliability(cell.chances) if has_chances else None,
        }
        if len(cell.views):
            mixes[method] = dict(zip(cell.views.tolist(), cell.shares.mean(axis=0), strict=True))
        return {
            "precisions": precision_curves(cell.values, truth),
            "mistakes": mistakes(first, truth, single),
            "favoured": favoured_terms(weights[method]) if with_texts and method in weights else [],
        }

    methods = {method: describe(method) for method in decisions}
    rankings = [ranking for method in methods.values() for ranking in method["favoured"]]
    terms = sorted({term for ranking in rankings for term in ranking["terms"]})
    texts = corpus.take(design.partitions[0].train[:TEXTS_FOR_SPELLING]).texts
    word_of = dict(zip(terms, readable_words(texts, tokeniser, terms), strict=True))
    for ranking in rankings:
        ranking["terms"] = [word_of[term] for term in ranking["terms"]]
    classes = (each for method in methods.values() for each in method["mistakes"])
    documents = excerpts(classes, tested, with_texts)
    sizes = in_order(scores["size"])
    for method, own in scores.groupby("method", sort=False):
        methods.setdefault(str(method), {})["curves"] = category_curves(own, sizes)
    return {"methods": methods, "documents": documents, "mixes": mixes, "automation": automation}


def every_mistake(
    design: Design,
    corpus: Dataset,
    aliased: Dataset,
    decisions: Mapping[str, Path],
) -> Iterator[list[str]]:
    """Of the first repeat, like the report's examples."""
    truth = design.labels[design.test_rows]
    tested = corpus.take(design.test_rows)
    aliases = aliased.take(design.test_rows)
    for method, file in decisions.items():
        first = read_decisions(file).values[0]
        yield from wrong_rows(
            method, first, truth, design.categories, design.single_label, tested, aliases
        )


def category_curves(scores: pd.DataFrame, sizes: list[str]) -> dict[str, Any]:
    """Per measure, categories × sizes, with None at a size that the method lacks."""
    means = scores.pivot_table(MEASURES, "category", "size", sort=False).round(DIGITS)
    tables = {name: means[name].reindex(columns=sizes).astype(object) for name in MEASURES}
    return {
        name: each.where(each.notna(), None).to_numpy().tolist() for name, each in tables.items()
    }


def precision_curves(values: np.ndarray, truth: np.ndarray) -> list[list[float] | None]:
    """Per category, the mean over the repeats; None without test positives."""

    def curve(repeats: np.ndarray, positive: np.ndarray) -> list[float]:
        curves = [precision_at_recalls(repeat, positive) for repeat in repeats]
        return np.mean(curves, axis=0).round(DIGITS).tolist()

    columns = zip(np.moveaxis(values, 2, 0), truth.T, strict=True)
    return [curve(repeats, positive) if positive.any() else None for repeats, positive in columns]


def favoured_terms(weights: Path) -> list[dict[str, Any]]:
    """Per row of the first sample's M, its heaviest terms."""
    with np.load(weights) as arrays:
        terms = arrays["terms_0"]
        diagonals = arrays["weights_0"]
    if np.issubdtype(terms.dtype, np.integer):  # hashed terms cannot be shown
        return []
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
