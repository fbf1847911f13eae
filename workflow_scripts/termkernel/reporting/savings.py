"""How many labels a method saves by choosing them."""

from collections.abc import Iterator
from typing import NamedTuple

from termkernel.evaluation.efficiency import Need, labels_needed
from termkernel.reporting.results import Results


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
        f"Labels saved by choosing: {saving}. {results.label(method)} has a macro F of "
        f"{saving.score:.3f} with {saving.chosen:,} labels, and {twin} {needs}. "
        "That is an estimate, read off the mean curves."
    )
