"""report.html: one file that holds its data, styles and scripts."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from termkernel.evaluation.comparison import BySize, Comparison
from termkernel.evaluation.diagnosis import RECALLS
from termkernel.evaluation.efficiency import Need
from termkernel.evaluation.inference import Estimate
from termkernel.reporting.claims import judge_claims
from termkernel.reporting.curves import Curves
from termkernel.reporting.findings import cautions, findings, leads, listed, signed, spoken
from termkernel.reporting.palette import COLOURS, looks
from termkernel.reporting.published import PUBLISHED

TEMPLATES = Path(__file__).with_name("templates")
MEASURE_NAMES = {
    "macro_f1": "Macro F",
    "micro_f1": "Micro F",
    "accuracy": "Accuracy",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "macro_break_even": "Macro break-even",
    "micro_precision": "Micro precision",
    "micro_recall": "Micro recall",
    "micro_break_even": "Micro break-even",
}


def render_page(
    curves: Curves,
    comparison: Comparison,
    *,
    scores: pd.DataFrame,
    details: dict[str, Any],
    target_f: float,
    needs: Mapping[str, Need],
    warnings: list[str],
    departures: list[str] | None,
    provenance: dict[str, Any],
) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "listed": listed,
        "thousands": "{:,}".format,
        "score": "{:.3f}".format,
        "signed": signed,
        "spoken": spoken,
    }
    seconds = scores.groupby(["method", "size"], sort=False).seconds.first()
    fair = departures == [] and curves.overview["verified"]
    return environment.get_template("report.html").render(
        curves=curves,
        corpus=curves.overview,
        baseline=comparison.baseline,
        findings=findings(curves, comparison),
        cautions=[*cautions(curves, comparison), *warnings],
        leads=leads(comparison),
        target_f=target_f,
        needs=needs,
        seconds=seconds.groupby("method", sort=False).agg(list),
        departures=departures,
        published={cell: f for cell, f in PUBLISHED.items() if fair and cell in seconds.index},
        claims=judge_claims(comparison) if fair else [],
        provenance=provenance,
        provenance_text=json.dumps(provenance, indent=2, ensure_ascii=False),
        data=_chart_data(curves, comparison, details),
    )


def _chart_data(curves: Curves, comparison: Comparison, details: dict[str, Any]) -> dict[str, Any]:
    """Lists throughout, since JavaScript reorders keys that look like numbers."""
    measures = {key: name for key, name in MEASURE_NAMES.items() if key in comparison.scores}
    baseline, by_size = comparison.baseline, leads(comparison)
    # As many as there are colours start switched on: the baseline, the winners, then the best.
    ranked = sorted(curves.methods, key=lambda method: -sum(curves.column(method)))
    first = [*dict.fromkeys([baseline, *(lead.method for lead in by_size[::-1]), *ranked])]

    def series(table: dict[str, BySize], method: str) -> dict[str, list[Any]]:
        return {key: [_fields(row.get(method)) for row in table[key].values()] for key in measures}

    documents = curves.column(baseline, "documents")
    return {
        "sizes": [
            {"name": size, "spoken": spoken(size), "documents": count}
            for size, count in zip(curves.sizes, documents, strict=True)
        ],
        "measures": [{"key": key, "name": name} for key, name in measures.items()],
        "categories": curves.overview["categories"],
        "folds": curves.overview["scheme"] == "folds",
        "recalls": RECALLS.round(3).tolist(),
        "baseline": curves.methods.index(baseline),
        "best": curves.methods.index(by_size[-1].method),
        "documents": details["documents"],
        "methods": [
            {
                "label": curves.label(method),
                "shown": method in first[: len(COLOURS)],
                **look._asdict(),
                "scores": series(comparison.scores, method),
                "differences": series(comparison.differences, method),
                **details["methods"][method],
            }
            for method, look in looks(curves.methods).items()
        ],
    }


def _fields(estimate: Estimate | None) -> dict[str, float | None] | None:
    if estimate is None:
        return None
    rounded = {name: x and round(x, 6) for name, x in estimate._asdict().items()}
    return {**rounded, "sign": estimate.sign}
