"""A model's scores and promise in plain words, for the terminal and the page alike."""

from collections.abc import Iterator
from typing import Any

from termkernel.confidence.abstention import RISK, percent, why_nothing_is_answered
from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.corpus.near_duplicates import WORTH_A_WARNING
from termkernel.model.model import Model
from termkernel.model.no_labels import why_no_claims
from termkernel.options import option
from termkernel.reporting.agreement import agreement_sentence, model_agreement_sentence
from termkernel.reporting.wording import figure
from termkernel.tables.notes import listed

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


def expectations(model: Model, selected: int) -> Iterator[str]:
    """What `fit` ends with. So many of the labelled rows were `selected` by a model."""
    if model.has_no_labels:
        yield why_no_claims()
        return
    expected, rule = model.expected, model.abstention
    if expected:
        yield (
            f"Expect {scores(expected, model.single_label)}. These are 95% intervals from "
            f"{expected['rows']:,} held-out texts, for new ones from the same source."
        )
        if selected:
            yield f"The {selected:,} row(s) that a model chose train it, but are no fair test."
        if weak := [each for each in expected["classes"][:WEAKEST] if each["f1"] < 1]:
            yield "The weakest classes:"
        for each in weak:
            instead = f", taken for {taken_for(each)}" if each["taken_for"] else ""
            yield f"  {each['class']}: F {each['f1']:.2f} on {each['rows']:,} text(s){instead}"
        if found := expected.get("model_agreement"):
            yield model_agreement_sentence(found)
    else:
        yield f"What accuracy to expect cannot be told: that takes {FEWEST_TEXTS} held-out texts."
        if selected:
            yield (
                "Rows that a model chose do not count. Have `suggest` add random ones, with "
                f"{option('random', 100)}."
            )
    if rule and rule.threshold is None:
        yield why_nothing_is_answered(rule)
    elif rule:
        answered = (
            f"about {expected['answered']['value']:.0%} of the texts" if expected else "texts"
        )
        yield (
            f"It will answer {answered}, those with a probability from {rule.threshold:.3f}. With "
            f"{percent(1 - RISK)} confidence, at least {percent(rule.accuracy)} of its answers "
            "are right. This assumes that the labels are right, and a random sample of the texts "
            "to come."
        )
        if expected and (never := expected["never_answered"]):
            yield f"The promise is not for each class: it rightly answered no {listed(never, 5)}."


def evaluation_findings(found: dict[str, Any]) -> Iterator[str]:
    yield f"{found['method']} has {scores(found, found['single_label'])}."
    if found["agreement"]:
        yield agreement_sentence(found["agreement"])
        yield model_agreement_sentence(found["model_agreement"])
    if found["promised"] and found["answered"]["value"]:
        verdict = VERDICTS[found["verdict"]].format(promised=percent(found["promised"]))
        yield (
            f"It answers {figure(found['answered'], '.1%')} of the rows, with accuracy "
            f"{figure(found['answered_accuracy'])}, which {verdict}."
        )
    elif found["promised"]:
        yield f"It answers no row: its labels cannot vouch for {percent(found['promised'])} on any."
    if calibration := found["calibration"]:
        error = calibration["error"]
        yield f"Here its probabilities are off by {error:.3f} on average (the calibration error)."
    elif not found["from_names_alone"]:
        yield f"It has no probabilities. For those, fit it again with {option('calibrate', True)}."


def evaluation_warnings(found: dict[str, Any]) -> Iterator[str]:
    if lacking := found["unknown_classes"]:
        fate = "count as mistakes" if found["single_label"] else "are left out of the scores"
        yield (
            f"the model lacks the class(es) {listed(lacking, 10)}. Their "
            f"{sum(lacking.values()):,} label(s) {fate}."
        )
    near = found["near_duplicates"] or 0
    if found["trained_on"] or near >= WORTH_A_WARNING * found["rows"]:
        warning = (
            f"the model was trained on {found['trained_on']:,} of these {found['rows']:,} rows"
        )
        if near:
            warning += f", and on near-duplicates of {near:,} more"
        warning += ", which are no test of it."
        if found["unseen_accuracy"]["value"] is not None:
            warning += f" On the others its accuracy is {figure(found['unseen_accuracy'])}."
        yield warning
    elif found["trained_on"] is None:
        yield "this model does not record its training texts: make sure that none is in this file."
    if found["chosen"]:
        yield f"{found['chosen']:,} row(s) were chosen by `suggest`, and are no random sample."
    yield from found["warnings"]
