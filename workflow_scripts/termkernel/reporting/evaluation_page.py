"""The page of `termkernel evaluate`."""

from typing import Any

from termkernel.claims.comparison import direction
from termkernel.claims.scorecard import Scorecard
from termkernel.data.dataset import Dataset
from termkernel.reporting import plain_words
from termkernel.reporting.mistakes import excerpts, mistakes
from termkernel.reporting.plain_words import Hundred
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
        "few_rows": plain_words.FEW_ROWS,
        "single_label": card.single_label,
        "categories": [
            {"name": name, "test": scores.get(name, {}).get("rows", 0)} for name in card.categories
        ],
        "scores": [scores.get(name, {}) for name in card.categories],
        "mistakes": wrong,
        "documents": excerpts(wrong, tested, with_texts),
    }
    shown |= _for_the_decision(found, card)
    return render(PAGE, found=found, data=data, with_texts=with_texts, **shown)


def _for_the_decision(found: dict[str, Any], card: Scorecard) -> dict[str, Any]:
    hundred = plain_words.hundred_of(found)
    against = found.get("against")
    return {
        "opening": plain_words.opening(found),
        "how_sure": list(plain_words.how_sure(found)),
        "hundred": hundred,
        "today": {
            "label": f"As it is: {hundred.answered:g} answered, {hundred.wrong:g} wrong",
            "answered": found["workload"]["answered"]["value"],
            "accuracy": found["workload"]["accuracy"],
        },
        "weak": plain_words.weak_classes(found, card),
        "most_named": plain_words.MOST_NAMED,
        "few_rows": plain_words.few_rows_warning(card),
        "advice": against and plain_words.advice(found),
        "both": against and [(x.title(), _hundred_of(against, x)) for x in ("old", "new")],
        "direction": direction,
    }


def _hundred_of(against: dict[str, Any], model: str) -> Hundred:
    if not against["answered"]:
        return Hundred.of(1, 1 - against[model])
    return Hundred.of(against["answered"][model], against["wrong"][model])
