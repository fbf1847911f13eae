"""The page of `termkernel evaluate`."""

from typing import Any

from termkernel.claims.scorecard import Scorecard
from termkernel.data.dataset import Dataset
from termkernel.reporting.mistakes import excerpts, mistakes
from termkernel.reporting.templating import render

PAGE = "evaluation.html"


def render_evaluation(
    found: dict[str, Any],
    card: Scorecard,
    tested: Dataset,
    with_texts: bool,
    **shown: Any,
) -> str:
    scores = {each["class"]: each for each in found["classes"]}
    wrong = mistakes(card.decisions, card.truth, card.single_label)
    data = {
        "method": found["method"],
        "single_label": card.single_label,
        "categories": [
            {"name": name, "test": scores.get(name, {}).get("rows", 0)} for name in card.categories
        ],
        "scores": [scores.get(name, {}) for name in card.categories],
        "mistakes": wrong,
        "documents": excerpts(wrong, tested, with_texts),
    }
    return render(PAGE, found=found, data=data, with_texts=with_texts, **shown)
