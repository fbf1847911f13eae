"""report.html: one file that holds its data, styles and scripts."""

import json
from typing import Any

from termkernel.claims.intervals import Estimate
from termkernel.experiment.comparison import BySize
from termkernel.experiment.scores import RECALLS
from termkernel.measures import AVERAGES
from termkernel.reporting.findings import cautions, findings, leads
from termkernel.reporting.page_sections import (
    automatable,
    gain_parts_in_short,
    gain_parts_of,
    in_a_sentence,
    judge_claims,
    savings,
)
from termkernel.reporting.palette import COLOURS, looks
from termkernel.reporting.published import PUBLISHED
from termkernel.reporting.results import Results
from termkernel.reporting.sentences import WEAKEST
from termkernel.reporting.templating import render
from termkernel.reporting.wording import (
    for_script,
    listed,
    measure_for_script,
    score,
    spoken,
)


def render_page(
    results: Results, details: dict[str, Any], departures: list[str] | None, **shown: Any
) -> str:
    """`shown` goes to the templates as it is."""
    comparison = results.comparison
    saved = {
        method: rows for method, rows in savings(results).items() if method in results.featured
    }
    best = _best_featured(results)
    automation = {
        method: each | {"sentence": automatable(results.label(method), each["answering"])}
        for method, each in details["automation"].items()
    }
    which_repeat = "In the first repeat, " if results.repeats > 1 else ""
    fair = departures == [] and results.overview["verified"]
    return render(
        "report.html",
        results=results,
        corpus=results.overview,
        baseline=comparison.baseline,
        findings=[
            *findings(results),
            *gain_parts_in_short(results),
            *(in_a_sentence(results, *pair) for pair in saved.items()),
            which_repeat + automation[best]["sentence"],
            *_weakest(results, best, details["methods"][best]["curves"]["f1"]),
        ],
        savings=saved,
        gain_parts={method: gain_parts_of(results, method) for method in results.rivals},
        cautions=[*cautions(results), *results.warnings],
        mixes=details["mixes"],
        automation=automation,
        departures=departures,
        published={
            cell: f for cell, f in PUBLISHED.items() if fair and cell in results.summary.index
        },
        claims=judge_claims(comparison) if fair else [],
        provenance_text=json.dumps(shown["provenance"], indent=2, ensure_ascii=False),
        data=_chart_data(results, details),
        **shown,
    )


def _best_featured(results: Results) -> str:
    """At the largest size."""
    if (best := leads(results.comparison)[-1].method) in results.featured:
        return best
    return str(results.table().iloc[-1][results.featured].idxmax())


def _weakest(results: Results, method: str, curves: list[list[float]]) -> list[str]:
    pairs = zip(curves, results.overview["categories"], strict=True)
    ranked = sorted(
        (curve[-1], -each["test"], each["name"]) for curve, each in pairs if each["test"]
    )
    weak = [
        f"{name} (F {score(f)})" for f, _, name in ranked[: min(WEAKEST, len(ranked) - 1)] if f < 1
    ]
    return [f"{results.label(method)} is weakest on {listed(weak)}."] if weak else []


def _chart_data(results: Results, details: dict[str, Any]) -> dict[str, Any]:
    """Lists throughout, since JavaScript reorders keys that look like numbers."""
    comparison = results.comparison
    # The page opens with the first, which is the measure of the verdicts.
    measures = dict.fromkeys([comparison.measure, *filter(comparison.scores.get, AVERAGES)])
    baseline = comparison.baseline
    by_size = leads(comparison)
    # As many as there are colours start switched on: the baseline, the winners, then the best.
    ranked = sorted(results.featured, key=lambda method: -results.table().dropna()[method].sum())
    winners = [lead.method for lead in by_size[::-1] if lead.method in results.featured]
    first = [*dict.fromkeys([baseline, *winners, *ranked])]
    look = looks(list(dict.fromkeys([*results.featured, *results.methods])))

    def series(table: dict[str, BySize], method: str) -> dict[str, list[Any]]:
        return {
            key: [for_script(row.get(method)) for row in by_size.values()]
            for key, by_size in table.items()
        }

    def score_and_gain(size: str, method: str) -> tuple[Estimate, Estimate]:
        gain = comparison.gains[size].get(method, Estimate(0.0))
        return comparison.main_scores[size][method], gain

    def beats(method: str) -> list[list[int]]:
        """Per size, the methods whose score is significantly below this one's."""
        sizes = comparison.against[method].values()
        return [[results.methods.index(m) for m, e in size.items() if e.sign < 0] for size in sizes]

    return {
        "sizes": [
            {"name": size, "spoken": spoken(size), "documents": count, "place": place}
            for size, count, place in zip(
                results.sizes, results.documents, results.places, strict=True
            )
        ],
        "measures": list(map(measure_for_script, measures)),
        "categories": results.overview["categories"],
        "single_label": results.overview["single_label"],
        "recalls": RECALLS.round(3).tolist(),
        "baseline": results.methods.index(baseline),
        "best": results.methods.index(_best_featured(results)),
        "documents": details["documents"],
        "methods": [
            {
                "label": results.label(method),
                "shown": method in first[: len(COLOURS)],
                "featured": method in results.featured,
                **look[method]._asdict(),
                "scores": series(comparison.scores, method),
                "differences": series(comparison.differences, method),
                "parts": series(comparison.gain_parts, method),
                "beats": beats(method),
                **details["methods"][method],
            }
            for method in results.methods
        ],
        "sweeps": [
            sweep.chart(results.table(), comparison.measure, baseline, score_and_gain)
            for sweep in results.swept
        ],
    }
