"""What the numbers say, in sentences."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from termkernel.claims.intervals import Estimate
from termkernel.experiment.comparison import BySize, Comparison
from termkernel.reporting.results import Results
from termkernel.reporting.sweeps import best_points
from termkernel.reporting.wording import bound, listed, plural, score, scored, spoken

# With fewer test documents than this, a category's F moves in big steps.
FEWEST_POSITIVES = 10


class Lead(NamedTuple):
    """The best method at one size."""

    size: str
    method: str
    score: Estimate
    rivals: list[str] | None  # those it does not significantly beat; None if nothing can be told


def leads(comparison: Comparison) -> list[Lead]:
    found = []
    for size, scores in comparison.main_scores.items():
        # Rounding lets the baseline keep a tie.
        best, *others = sorted(
            scores, key=lambda m: (-round(scores[m].value, 9), m != comparison.baseline)
        )
        rivals = [other for other in others if not comparison.against[best][size][other].sign]
        testable = scores[best].low is not None
        found.append(Lead(size, best, scores[best], rivals if testable else None))
    return found


def findings(results: Results) -> list[str]:
    by_size = leads(results.comparison)
    contested = [lead for lead in by_size if len(results.comparison.main_scores[lead.size]) > 1]
    sentences = [
        _winners(results, by_size),
        _certainty(contested, results.sizes) if contested else None,
        _against_baseline(results),
        _trend(results, by_size[-1].method),
        *best_points(results.swept, results.table()),
    ]
    return [sentence for sentence in sentences if sentence]


def cautions(results: Results) -> list[str]:
    found = [*results.comparison.cautions, *unfilled(results)]
    rare = sum(0 < row["test"] < FEWEST_POSITIVES for row in results.overview["categories"])
    if rare:
        found.append(
            f"{rare} categor{'y has' if rare == 1 else 'ies have'} fewer than {FEWEST_POSITIVES} "
            "test documents, so the macro means and their intervals are rough."
        )
    no_method_has_its_twin = results.active and not any(results.active.values())
    if no_method_has_its_twin:
        found.append(
            "The labels were chosen. To see how many that saves, leave `sampling` as it was, and "
            "run each method beside its twin, such as AUTO and AUTO-active."
        )
    return found


def unfilled(results: Results) -> Iterator[str]:
    categories = results.overview["categories"]
    for size, each in results.shots.items():
        if short := sum(row["pool"] < each for row in categories):
            yield (
                f"Size {size} is not full: {short} of {len(categories)} categories "
                f"{'has' if short == 1 else 'have'} fewer than {each} documents to draw from."
            )


def at_sizes(chosen: Iterable[str], sizes: list[str], denied: bool = False) -> str:
    """Such as "at sizes 20 to 250 and 1000". Something `denied` at all of them is so "at any"."""
    wanted = set(chosen)
    spans = []
    if len(wanted) == len(sizes) > 1:
        return f"at {'any' if denied else 'every'} size"
    for inside, group in groupby(sizes, wanted.__contains__):
        if inside:
            run = list(map(spoken, group))
            spans += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return f"at {plural('size', len(wanted))} {listed(spans)}"


def _winners(results: Results, by_size: list[Lead]) -> str:
    if len(results.methods) == 1:
        size, method, best, *_ = by_size[-1]
        reached = scored(results.measure_name, best.value)
        return f"{results.label(method)} has {reached} at size {spoken(size)}."
    won: dict[str, list[str]] = {}
    for lead in by_size:
        won.setdefault(results.label(lead.method), []).append(lead.size)
    parts = (f"{label} {at_sizes(sizes, results.sizes)}" for label, sizes in won.items())
    size, method, best, _ = by_size[-1]
    last = f"{results.label(method)} has {score(best.value)} at size {spoken(size)}"
    if len(by_size) == 1:
        return f"{last}, which is the best {results.measure_name}."
    return f"{last}. Best {results.measure_name}: {'; '.join(parts)}."


def _certainty(by_size: list[Lead], sizes: list[str]) -> str:
    clear = [lead.size for lead in by_size if lead.rivals == []]
    unclear = [lead.size for lead in by_size if lead.rivals]
    unknown = [lead.size for lead in by_size if lead.rivals is None]
    verdicts = (
        ("is significant", clear),
        ("could be chance", unclear),
        ("cannot be tested", unknown),
    )
    parts = [f"{text} {at_sizes(at, sizes, denied=at is unknown)}" for text, at in verdicts if at]
    return f"The best method's lead over all the others {', and '.join(parts)}."


def _against_baseline(results: Results) -> str | None:
    differences = results.comparison.gains
    baseline = results.label(results.comparison.baseline)
    if all(e.p_value is None for row in differences.values() for e in row.values()):
        return None
    sentences = [
        f"Significantly {word} than {baseline}: {who}."
        for sign, word in ((1, "better"), (-1, "worse"))
        if (who := significant(results, differences, sign))
    ]
    if any(each.sign for row in differences.values() for each in row.values()):
        return " ".join(sentences)
    return f"No method differs significantly from {baseline} at any size."


def sizes_with_sign(differences: BySize, method: str, sign: int) -> list[str]:
    return [size for size, row in differences.items() if method in row and row[method].sign == sign]


def significant(results: Results, differences: BySize, sign: int) -> str:
    """Which featured methods differ in that direction, and where: "CW and EW at size 20"."""
    alike: dict[str, list[str]] = {}
    for method in results.rivals:
        if sizes := sizes_with_sign(differences, method, sign):
            alike.setdefault(at_sizes(sizes, results.sizes), []).append(results.label(method))
    return "; ".join(f"{listed(labels)} {where}" for where, labels in alike.items())


def _trend(results: Results, method: str) -> str | None:
    if (gain := results.comparison.last_gains.get(method)) is None:
        return None
    before, last = results.column(method, "documents")[-2:]
    if before == last:
        return None
    step = f"from {before:,.0f} to {last:,.0f} labels, {results.label(method)}"
    change = score(abs(gain.value))
    step += (
        " changes by less than 0.001"
        if change == score(0)
        else f" {'loses' if gain.value < 0 else 'gains'} {change}"
    )
    if gain.low is None or gain.high is None:
        return f"Whether the curve is still rising cannot be tested: {step}."
    verdict = {1: "is still rising", 0: "shows no significant rise at its end", -1: "is falling"}
    return (
        f"The curve {verdict[gain.sign]}: {step} "
        f"(95% interval of the change: {bound(gain.low)} to {bound(gain.high)})."
    )
