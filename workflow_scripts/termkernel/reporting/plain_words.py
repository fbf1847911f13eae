"""What `evaluate` has found, for the person who decides: counts of 100 texts, and advice."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from termkernel.claims.abstention import percent
from termkernel.claims.comparison import direction
from termkernel.claims.scorecard import Scorecard
from termkernel.io.notes import listed
from termkernel.options import option
from termkernel.reporting.wording import decimals_needed, of_hundred, plural

WEAK_F = 0.8
FEW_ROWS = 20  # with fewer, the interval of a class's recall can be over 45 points wide
MOST_NAMED = 5
PROMISES = {
    "kept": "These texts show that it keeps that promise.",
    "broken": "On these texts it breaks that promise.",
    "undecided": "It takes more labelled texts to tell whether it keeps that promise.",
}


class Hundred(NamedTuple):
    """What becomes of 100 texts. The three add up."""

    right: float
    wrong: float
    left: float  # for a person

    @classmethod
    def of(cls, answered: float, wrong: float) -> "Hundred":
        """Whole texts, unless that would round some to none."""
        shares = [answered - wrong, wrong, 1 - answered]
        digits = max(map(decimals_needed, shares))
        answered, wrong = (round(100 * share, digits) for share in (answered, wrong))
        return cls(*(round(count, digits) for count in (answered - wrong, wrong, 100 - answered)))

    @property
    def answered(self) -> float:
        return self.right + self.wrong


class Advice(NamedTuple):
    headline: str
    reasons: list[str]


def hundred_of(found: dict[str, Any]) -> Hundred:
    workload = found["workload"]
    return Hundred.of(workload["answered"]["value"], workload["wrong"]["value"])


def opening(found: dict[str, Any]) -> str:
    texts = hundred_of(found)
    if not texts.answered:
        return "Of 100 texts, the model answers none, and sends all to a person."
    wrong = f"{texts.wrong:g}" if texts.wrong else "none"
    answers, left = (f"{texts.answered:g}", f"{texts.left:g}") if texts.left else ("all", "none")
    return (
        f"Of 100 texts, the model answers {answers}, gets {wrong} of those wrong, and sends {left} "
        "to a person."
    )


def how_sure(found: dict[str, Any]) -> Iterator[str]:
    """What follows the opening."""
    if why := found["why_no_answers"]:
        yield why
        return
    answered, wrong = (found["workload"][key] for key in ("answered", "wrong"))
    expected = (
        [f"{_range(answered)} answers"] if "answered" in found or answered["value"] < 1 else []
    )
    expected += [f"{_range(wrong)} wrong answers"] if answered["value"] else []
    texts = _texts(found["rows"], "labelled text")
    rough = f"only {texts}, so it is rough" if found["rows"] < 100 else texts
    yield (
        f"This was measured on {rough}. Over many more of this kind, expect "
        f"{' and '.join(expected)} in 100."
    )
    if not found["single_label"]:
        yield "An answer counts as wrong if any of its labels is wrong or missing."
    if found["verdict"]:
        yield (
            f"It was made to get at least {percent(found['promised'])} of its answers right, and "
            f"here it gets {of_hundred(found['answered_accuracy']['value'])}%. "
            f"{PROMISES[found['verdict']]}"
        )
    for each in found.get("recalls", ()):
        yield (
            f"It was made to answer at most {percent(1 - each['promised'])} of the texts of "
            f"{listed([each['class']])} as something else."
        )
        yield PROMISES[each["verdict"] or "undecided"]
    if "answered" not in found and answered["value"] == 1 and not found["from_names_alone"]:
        yield (
            "It answers even when it is unsure. To have it send those texts to a person, fit it "
            f"with {option('accuracy', 0.95)}, or the accuracy that you need."
        )


def weak_classes(found: dict[str, Any], card: Scorecard) -> list[dict[str, Any]]:
    """With their counts. Those that have enough rows to tell come first."""
    false_alarms = dict(
        zip(card.categories, (card.predicted & ~card.truth).sum(axis=0).tolist(), strict=True)
    )
    weak = [
        each
        | {
            "hits": round(each["recall"] * each["rows"]),
            "false_alarms": false_alarms[each["class"]],
            "has_few_rows": each["rows"] < FEW_ROWS,
            "is_unknown": each["class"] in found["unknown_classes"],
        }
        for each in found["classes"]
        if each["f1"] < WEAK_F
    ]
    return sorted(weak, key=lambda each: each["has_few_rows"])


def few_rows_warning(card: Scorecard) -> str | None:
    rows = card.truth.sum(axis=0).tolist()
    few = sorted(pair for pair in zip(rows, card.categories, strict=True) if pair[0] < FEW_ROWS)
    if not few:
        return None
    if len(few) == len(rows):
        which = f"Every class has fewer than {FEW_ROWS} texts here"
    else:
        named = ", ".join(f"{listed([name])} ({count})" for count, name in few[:MOST_NAMED])
        more = f" and {len(few) - MOST_NAMED:,} more" if few[MOST_NAMED:] else ""
        which = f"There are fewer than {FEW_ROWS} texts here of {named}{more}"
    return f"{which}. That is too few to judge a class by: it may be much better or worse."


def advice(found: dict[str, Any]) -> Advice:
    """Whether to switch from the old model. It rests on promises, and on what is beyond chance."""
    against = found["against"]
    differences = list(_further_differences(against))
    gains, losses = ([text for sign, text in differences if sign == side] for side in (1, -1))
    losses[:0] = _lost_promises(found)
    reasons = [_accuracy_sentence(against)]
    reasons += [f"In the new model's favour: {_some(gains)}."] if gains else []
    reasons += [f"Against the new model: {_some(losses)}."] if losses else []
    if lacking := against["unknown_classes"]:
        reasons.append(f"The old model lacks {listed(lacking, MOST_NAMED)}, so it misses those.")
    return Advice(_headline(against, bool(gains), bool(losses)), reasons)


def _headline(against: dict[str, Any], has_gains: bool, has_losses: bool) -> str:
    if not against["changed"]:
        return "There is no reason to switch: the two models do the same with every text here."
    if (answered := against["answered"]) and answered["old"] and not answered["new"]:
        return "Keep the old model: the new one answers none of these texts."
    if against["verdict"] == "worse":
        unless = ", unless what speaks for the new one matters more" if has_gains else ""
        return f"Keep the old model{unless}: it is right more often."
    if against["verdict"] == "better":
        if has_losses:
            return "Switch only if you can accept what gets worse: overall, the new one is better."
        return "Switch to the new model: it is right more often."
    if has_gains and has_losses:
        return "Whether to switch depends on what matters to you: each model is better in a part."
    if has_gains:
        return "Switch if what gets better matters to you: overall, no difference shows."
    if has_losses:
        return (
            "Keep the old model: the new one falls short in a part, and is not shown to be better."
        )
    return "There is no clear reason to switch: these texts do not tell the two models apart."


def _lost_promises(found: dict[str, Any]) -> Iterator[str]:
    if found["verdict"] == "broken":
        yield f"it breaks its promise of {percent(found['promised'])} right answers"
    if (before := found["against"]["promised"]) and before > (found["promised"] or 0):
        yield f"it does not promise {percent(before)} right answers, as the old one does"
    recalls = {each["class"]: each for each in found.get("recalls", ())}
    for name, each in recalls.items():
        if each["verdict"] == "broken":
            yield f"it breaks its promise on {listed([name])}"
    for name, before in found["against"]["promised_recall"].items():
        if name not in recalls or recalls[name]["promised"] < before:
            yield f"it drops the promised recall of {percent(before)} on {listed([name])}"


def _accuracy_sentence(against: dict[str, Any]) -> str:
    low, high = (of_hundred(abs(against[end])) for end in ("low", "high"))
    span = {
        "better": f"The true gain is likely {low} to {high} in 100.",
        "worse": f"The true loss is likely {high} to {low} in 100.",
        "undecided": f"It may truly be anything from {low} in 100 worse to {high} better.",
    }
    texts = f"the {_texts(against['rows'])} that neither has seen"
    start = f"On {texts}, the new model is"
    if against["answered"]:
        start = f"If both had to answer {texts}, the new model would be"
    return f"{start} right for {_new_and_old(against, 'in 100')}. {span[against['verdict']]}"


def _further_differences(against: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """Each with 1 if it speaks for the new model, and -1 if against."""
    if sign := direction(rate := against["answered"]):
        yield sign, f"it answers {_new_and_old(rate, 'texts in 100')}"
    if sign := direction(rate := against["wrong"]):
        yield -sign, f"it gives a wrong answer to {_new_and_old(rate, 'texts in 100')}"
    for each in against["classes"]:
        name = listed([each["class"]])
        if sign := direction(rate := each["recall"]):
            yield sign, f"it finds {_new_and_old(rate, f'in 100 texts of {name}')}"
        if sign := direction(rate := each["false_alarms"]):
            yield -sign, f"it wrongly gives {name} to {_new_and_old(rate, 'in 100 other texts')}"


def _new_and_old(rate: dict[str, Any], unit: str) -> str:
    return f"{of_hundred(rate['new'])} {unit} (the old one: {of_hundred(rate['old'])})"


def _some(clauses: list[str]) -> str:
    more = [f"and {len(clauses) - MOST_NAMED:,} more like these"] if clauses[MOST_NAMED:] else []
    return "; ".join([*clauses[:MOST_NAMED], *more])


def _range(figure: dict[str, Any]) -> str:
    return f"{of_hundred(figure['low'])} to {of_hundred(figure['high'])}"


def _texts(count: int, noun: str = "text") -> str:
    return f"{count:,} {plural(noun, count)}"
