"""Ranking or threshold, in sentences."""

from termkernel.confidence.inference import Estimate
from termkernel.evaluation.comparison import MAIN
from termkernel.reporting.findings import at_sizes, significant, sizes_with_sign
from termkernel.reporting.results import Results
from termkernel.reporting.wording import bound, signed, spoken

DIAGNOSIS = "This is a diagnosis, with thresholds set on the test labels."


def in_short(results: Results) -> list[str]:
    """The largest difference from the baseline, and who ranks better."""
    if not (rivals := results.rivals):
        return []
    gains = results.comparison.differences[MAIN]
    cells = ((method, size) for method in rivals for size in results.sizes if method in gains[size])
    method, size = max(cells, key=lambda cell: gains[cell[1]][cell[0]].value)
    baseline = results.label(results.comparison.baseline)
    sentences = [f"Ranking or threshold: {_split(results, method, size)}"]
    if better := significant(results, results.comparison.gain_parts["ranking"], sign=1):
        sentences.append(f"Significantly better than {baseline} at ranking: {better}.")
    return [" ".join([*sentences, DIAGNOSIS])]


def of_method(results: Results, method: str) -> str:
    gains = results.comparison.differences[MAIN]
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
    whole = comparison.differences[MAIN][size][method]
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
