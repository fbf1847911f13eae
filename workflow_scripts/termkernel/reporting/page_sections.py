"""The report's sentences on automation, the study's claims, the gain's parts and saved labels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from termkernel.claims.intervals import Estimate
from termkernel.experiment.comparison import Comparison
from termkernel.experiment.scores import Need, labels_needed
from termkernel.reporting.findings import at_sizes, significant, sizes_with_sign
from termkernel.reporting.results import Results
from termkernel.reporting.wording import bound, listed, scored, signed, spoken

AIMS = (0.9, 0.95, 0.99)

SIZES = ("20", "100", "250", "500", "1000", "1880", "5100")
# A claim, its winner, whom that beats, and where.
CLAIMS = (
    ("CW beats T at every size.", "CW", ("T",), SIZES),
    ("EW beats T at every size.", "EW", ("T",), SIZES),
    ("TS beats T at every size.", "TS", ("T",), SIZES),
    ("EW is the best up to 1000 documents.", "EW", ("T", "CW", "TS"), SIZES[:5]),
    ("TS is the best at 5100 documents.", "TS", ("T", "CW", "EW"), SIZES[-1:]),
)
OUTCOMES = ("significantly behind", "not ahead", "ahead", "significantly ahead")
VERDICTS = ("Contradicted", "Not borne out", "Holds in the means", "Holds")

DIAGNOSIS = "This is a diagnosis, with thresholds set on the test labels."


def automatable(method: str, answering: list[dict[str, Any]]) -> str:
    """The largest shares that reached some accuracies. Picked in hindsight, they bound nothing."""
    surest = answering[0]
    overall = answering[-1]["accuracy"]["value"]
    sentence = f"{method} was right on {overall:.1%} of the test texts"
    parts = []
    for aim in AIMS:
        if reached := [each for each in answering if each["accuracy"]["value"] >= aim > overall]:
            parts.append(_observed(reached[-1]))
    if parts:
        return (
            f"{sentence}. With cuts picked in hindsight, it was right "
            f"{listed(dict.fromkeys(parts))}; on new texts it may do worse."
        )
    if overall < AIMS[0] and surest["answered"] < 1:
        return f"{sentence}, and {_observed(surest)}."
    return f"{sentence}."


def _observed(point: dict[str, Any]) -> str:
    return f"on {point['accuracy']['value']:.1%} of its surest {point['answered']:.0%}"


class Judgement(NamedTuple):
    claim: str
    verdict: str
    evidence: str


def judge_claims(comparison: Comparison) -> list[Judgement]:
    """A claim is as strong as its weakest comparison. Those the run cannot test are left out."""
    judgements = []
    run = list(comparison.main_scores)
    for claim, winner, losers, sizes in CLAIMS:
        tested = [size for size in sizes if size in run]
        if not tested or not {winner, *losers} <= comparison.against.keys():
            continue
        grades = {
            size: min(_grade(comparison.against[loser][size][winner]) for loser in losers)
            for size in tested
        }
        parts = [
            f"{OUTCOMES[grade]} "
            + at_sizes((s for s in tested if grades[s] == grade), run, denied=grade == 1)
            for grade in sorted(set(grades.values()), reverse=True)
        ]
        evidence = f"{winner} is {'; '.join(parts)}."
        if len(tested) < len(sizes):
            evidence += f" The run has only {len(tested)} of the claim's {len(sizes)} sizes."
        judgements.append(Judgement(claim, VERDICTS[min(grades.values())], evidence))
    return judgements


def _grade(difference: Estimate) -> int:
    """A place in `OUTCOMES`."""
    return 1 + (difference.value > 0) + difference.sign


def gain_parts_in_short(results: Results) -> list[str]:
    """The largest difference from the baseline, and who ranks better."""
    if not (rivals := results.rivals):
        return []
    gains = results.comparison.gains
    cells = ((method, size) for method in rivals for size in results.sizes if method in gains[size])
    method, size = max(cells, key=lambda cell: gains[cell[1]][cell[0]].value)
    baseline = results.label(results.comparison.baseline)
    sentences = [f"Ranking or threshold: {_split(results, method, size)}"]
    if better := significant(results, results.comparison.gain_parts["ranking"], sign=1):
        sentences.append(f"Significantly better than {baseline} at ranking: {better}.")
    return [" ".join([*sentences, DIAGNOSIS])]


def gain_parts_of(results: Results, method: str) -> str:
    gains = results.comparison.gains
    compared = [size for size in results.sizes if method in gains[size]]
    widest = max(compared, key=lambda size: abs(gains[size][method].value))
    sentences = [_split(results, method, widest)]
    for part, by_size in results.comparison.gain_parts.items():
        if by_size[widest][method].p_value is None:
            continue
        verdicts = [
            f"{word} {at_sizes(sizes, results.sizes)}"
            for sign, word in ((1, "better"), (-1, "worse"))
            if (sizes := sizes_with_sign(by_size, method, sign))
        ]
        verdict = ", and ".join(verdicts)
        sentences.append(
            f"Its {part} is significantly {verdict}."
            if verdicts
            else f"Its {part} is not significantly different."
        )
    return " ".join(sentences)


def _split(results: Results, method: str, size: str) -> str:
    comparison = results.comparison
    whole = comparison.gains[size][method]
    ranking = comparison.gain_parts["ranking"][size][method]
    threshold = comparison.gain_parts["threshold"][size][method]
    return (
        f"{results.label(method)} gains {signed(whole.value)} over "
        f"{results.label(comparison.baseline)} at size {spoken(size)}, of which "
        f"{_with_interval(ranking)} comes from its ranking and {_with_interval(threshold)} from "
        "its threshold."
    )


def _with_interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return signed(estimate.value)
    return f"{signed(estimate.value)} ({bound(estimate.low)} to {bound(estimate.high)})"


class Saving(NamedTuple):
    chosen: int
    score: float
    drawn: Need  # to reach that score

    def __str__(self) -> str:
        saved = self.drawn.labels - self.chosen
        if self.drawn.relation == "about":
            return f"about {saved:,}" if saved >= 0 else f"none ({-saved:,} more)"
        if self.drawn.relation == "at most":
            return "none"
        return f"over {saved:,}" if saved > 0 else "some"


def savings(results: Results) -> dict[str, list[Saving]]:
    """Per method that chose its labels and has a twin that did not, each size but `all`."""

    def of(method: str, twin: str) -> Iterator[Saving]:
        curve = results.column(twin, "documents"), results.column(twin)
        cells = zip(results.sizes, results.documents, results.table()[method], strict=True)
        for size, documents, score in cells:
            if size not in ("0", "all"):
                yield Saving(round(documents), score, labels_needed(*curve, score))

    found = {method: list(of(method, twin)) for method, twin in results.active.items() if twin}
    return {method: rows for method, rows in found.items() if rows}


def in_a_sentence(results: Results, method: str, rows: list[Saving]) -> str:
    """At the largest size whose score the twin's curve crosses."""
    saving = [rows[0], *(row for row in rows if row.drawn.relation == "about")][-1]
    twin = results.label(str(results.active[method]))
    need = saving.drawn
    needs = f"needs {need}".replace("needs not reached with", "does not reach it with")
    return (
        f"Labels saved by choosing: {saving}. {results.label(method)} has "
        f"{scored(results.measure_name, saving.score)} with {saving.chosen:,} labels, and {twin} "
        f"{needs}. That is an estimate, read off the mean curves."
    )
