"""A model's scores and promise in plain words, for the terminal and the page alike."""

from collections.abc import Iterator
from typing import Any

from termkernel.claims.abstention import RISK, AbstentionRule, percent, recall_in_words
from termkernel.claims.intervals import FEWEST_TEXTS
from termkernel.claims.no_claims import how_to_get_random_rows, why_no_claims, why_no_sample
from termkernel.data.fields import time_field
from termkernel.io.notes import counted, listed, the_named
from termkernel.model.evaluation import describe_left_out
from termkernel.model.model import Model
from termkernel.options import option
from termkernel.reporting.agreement import agreement_sentence, model_agreement_sentence
from termkernel.reporting.wording import figure

WEAKEST = 3
VERDICTS = {
    "kept": "keeps the promised {promised}",
    "broken": "breaks the promised {promised}",
    "undecided": "is within chance of the promised {promised}: it takes more rows to tell",
}


def taken_for(described: dict[str, Any]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in described["taken_for"].items())


def scores(found: dict[str, Any], single_label: bool) -> str:
    accuracy = figure(found["accuracy"])
    macro = figure(found["macro_f1"])
    if single_label:
        return f"accuracy {accuracy} and macro F {macro}"
    micro = figure(found["micro_f1"])
    return f"macro F {macro}, micro F {micro}, and accuracy {accuracy} for whole sets of labels"


def expectations(model: Model, selected: int, with_advice: bool = True) -> Iterator[str]:
    """What `fit` ends with. So many of the labelled rows were `selected` by a model.

    The advice is to draw random rows, which a caller may just have done.
    """
    if model.has_no_labels:
        if model.taught:
            yield "It has only a machine's labels, and nothing shows how many of those are right."
        yield why_no_claims(with_advice)
        return
    expected, rule = model.claims.expected, model.claims.abstention
    if model.claims.no_sample:
        yield why_no_sample(model.claims.no_sample, bool(expected), with_advice)
    if expected:
        yield f"Expect {scores(expected, model.single_label)}."
        yield from _what_they_are_for(expected, time_field(model.schema.fields))
        if selected:
            rows = counted(selected, "row")
            yield f"The {rows} that a model chose helped to train it, but not to test it."
        if weak := [each for each in expected["classes"][:WEAKEST] if each["f1"] < 1]:
            yield "The weakest classes:"
        for each in weak:
            instead = f", taken for {taken_for(each)}" if each["taken_for"] else ""
            texts = counted(each["rows"], "text")
            yield f"  {each['class']}: F {each['f1']:.2f} on {texts}{instead}"
        if found := expected.get("model_agreement"):
            yield model_agreement_sentence(found)
        if found := expected.get("machine"):
            yield from _beside_machine(found, model.single_label)
    elif not model.claims.no_sample:
        yield f"What accuracy to expect cannot be told: that takes {FEWEST_TEXTS} labelled texts."
        if selected:
            advice = f" {how_to_get_random_rows()}" if with_advice else ""
            yield f"Rows that a model chose do not count.{advice}"
    if rule and rule.is_supported:
        yield from _promises(rule, expected)


def _promises(rule: AbstentionRule, expected: dict[str, Any] | None) -> Iterator[str]:
    answered = f"about {expected['answered']['value']:.0%} of new texts" if expected else "texts"
    sure = f"With {percent(1 - RISK)} confidence"
    said = f"It will answer {answered}."
    if cut := rule.accuracy:
        said = (
            f"It will answer {answered}, {'all' if rule.recall else 'those'} with a probability "
            f"of {cut.threshold:.3f} or more. {sure}, at least {percent(cut.promised)} of its "
            "answers are right."
        )
    for name, promised in rule.promises.recall.items():
        said += f" {sure}, {recall_in_words(name, promised)}."
        if expected:
            blank = figure(expected["blank_for"][name], ".1%")
            said += f" For that it leaves {blank} of all texts blank, for a person to read."
    yield (
        f"{said} This assumes that your labels are right, and that the labelled rows are a random "
        "sample of the texts to come."
    )
    if expected and (never := expected["never_answered"]):
        yield (
            "The promise is for all answers together, not for each class. No held-out text of "
            f"{listed(never, 5)} got a right answer."
        )


def _beside_machine(found: dict[str, Any], single_label: bool) -> Iterator[str]:
    name = found["teacher"] or "the machine"
    if found["weight"] == 0:
        yield f"Tested against yours, the labels of {name} do not help, so the model ignores them."
    else:
        yield f"Tested against yours, the labels of {name} get a weight of {found['weight']:.0%}."
    yield from _machines_scores(found, single_label, "held-out texts")


def _machines_scores(found: dict[str, Any], single_label: bool, tested: str) -> Iterator[str]:
    name = found.get("teacher") or "the machine"
    if "lead" not in found:
        yield f"To score {name}, {FEWEST_TEXTS} random rows need both its label and yours."
        return
    which = f"the {found['rows']:,} {tested} to which it gives one of the classes"
    yield f"On {which}, {name} has {scores(found, single_label)}."
    lead = found["lead"]
    verdict = "better" if lead["low"] > 0 else "worse" if lead["high"] < 0 else None
    verdict = f"so the model is {verdict}" if verdict else "which does not tell the two apart"
    yield f"The model's accuracy differs from that by {figure(lead, '+.3f')}, {verdict}."
    confused = [each for each in found["classes"] if each["taken_for"]]
    if confused and not found.get("teacher"):
        yield "The classes that the machine confuses most:"
        confused.sort(key=lambda each: -sum(each["taken_for"].values()))
        for each in confused[:WEAKEST]:
            texts = counted(each["rows"], "text")
            yield f"  {each['class']}: of {texts}, taken for {taken_for(each)}"


def _what_they_are_for(expected: dict[str, Any], time: str | None) -> Iterator[str]:
    when = f", over many other periods of {listed([time])}" if "blocks_of_time" in expected else ""
    yield (
        f"These are 95% intervals from {expected['rows']:,} held-out texts, for the scores on new "
        f"texts from the same source{when}."
    )
    if left_out := expected.get("left_out"):
        yield f"The test held back {left_out:.0%} of the labels. The final model learns from all."
    if corrected := expected.get("corrected"):
        yield f"The test leaves out the {counted(corrected, 'correction')} made after `check`."
    if repeats := expected.get("repeats"):
        yield (
            f"The test does not count the {repeats['share']:.0%} of the rows that repeat another "
            f"row's text. Of those, {repeats['agreement']:.0%} have the same label as that row."
        )


def evaluation_findings(found: dict[str, Any]) -> Iterator[str]:
    yield f"The model has {scores(found, found['single_label'])}."
    if left_out := describe_left_out(found):
        yield f"Further rows are no fair test, and are not scored: {left_out}."
    if corrected := found["corrected"]:
        yield f"{counted(corrected, 'row is', 'rows are')} scored on the label from before `check`."
    if found["agreement"]:
        yield agreement_sentence(found["agreement"])
        yield model_agreement_sentence(found["model_agreement"])
    if "machine" in found:
        yield from _machines_scores(found["machine"], found["single_label"], "rows")
    if found["promised"] and found["answered"]["value"]:
        verdict = VERDICTS[found["verdict"]].format(promised=percent(found["promised"]))
        yield (
            f"It answers {figure(found['answered'], '.1%')} of the rows, with accuracy "
            f"{figure(found['answered_accuracy'])}, which {verdict}."
        )
    elif found["promised"]:
        yield f"Under its promise of {percent(found['promised'])}, it answers none of these rows."
    yield from recall_findings(found)
    if calibration := found["calibration"]:
        error = calibration["error"]
        yield f"Here its probabilities are off by {error:.3f} on average (the calibration error)."
    elif not found["from_names_alone"]:
        yield f"It has no probabilities. For those, fit it again with {option('calibrate', True)}."


def recall_findings(found: dict[str, Any]) -> Iterator[str]:
    if "recalls" in found and not found["promised"]:
        yield f"It answers {figure(found['answered'], '.1%')} of the rows."
    for each in found.get("recalls", ()):
        name, promised = listed([each["class"]]), percent(each["promised"])
        if not each["rows"]:
            yield f"No row is {name}, so its promised recall of {promised} cannot be judged."
            continue
        yield (
            f"Of the {counted(each['rows'], 'row')} of {name}, it finds or leaves blank "
            f"{figure(each['recall'], '.1%')}, which "
            f"{VERDICTS[each['verdict']].format(promised=promised)}."
        )


def comparison_findings(against: dict[str, Any]) -> Iterator[str]:
    difference = figure(against | {"value": against["difference"]}, "+.3f")
    changed = "none changed"
    if against["changed"]:
        now_right = counted(against["now_right"], "is", "are")
        changed = (
            f"{against['changed']:,} changed: {now_right} now right, and "
            f"{against['now_wrong']:,} now wrong"
        )
        if others := against["changed"] - against["now_right"] - against["now_wrong"]:
            changed += (
                f", while {counted(others, 'has', 'have')} another wrong answer, "
                "or a blank from only one of the models"
            )
    rows = counted(against["rows"], "row")
    yield f"Its accuracy differs from the old model's by {difference}. Of {rows}, {changed}."
    if seen := (against["trained_on"] or 0) + (against["near_duplicates"] or 0):
        yield f"That leaves out {counted(seen, 'row')} that the old model has seen, or nearly so."
    if empty := against["empty"]:
        yield f"That leaves out {counted(empty, 'row')} with nothing in the old model's columns."


def evaluation_warnings(found: dict[str, Any]) -> Iterator[str]:
    if lacking := found["unknown_classes"]:
        count = sum(lacking.values())
        fate = counted(count, "such label is", "such labels are") + " left out of the scores"
        if found["single_label"]:
            fate = counted(count, "such label counts as a mistake", "such labels count as mistakes")
        yield f"the model lacks {the_named('class', lacking, 10)}, so {fate}."
    if found["trained_on"] is None:
        yield "this model does not record its training texts: make sure that none is in this file."
    yield from found["warnings"]
    if against := found.get("against"):
        if against["trained_on"] is None:
            yield (
                "the old model does not record its training texts. If any is in this file, it "
                "looks better than it is."
            )
        own = [each for each in against["warnings"] if each not in found["warnings"]]
        yield from (f"for the old model: {each}" for each in own)
