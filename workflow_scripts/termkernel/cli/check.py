"""`termkernel check`."""

import sys

from termkernel.api.checking import check
from termkernel.cli.sheets import Data, Request
from termkernel.cli.terminal import printing_warnings, say
from termkernel.corpus.bookkeeping import (
    LABEL_WAS,
    LIKELIER,
    SIMILAR,
    WHY_LISTED,
    as_one_cell,
)
from termkernel.tables.notes import shortened

LONGEST_EVIDENCE = 120


def check_labels(request: Request, count: int | None) -> None:
    data = Data.read(request, labelled=True)
    with printing_warnings(sys.stdout):
        found = check(data.texts, data.frame.label, count, **data.arguments)

    def evidence(place: str) -> str:
        text = shortened(" ".join(data.document(place).text.split()), LONGEST_EVIDENCE)
        return f"{place} ({data.label_cell(data.frame.label[place])}): {text}"

    added = {
        LIKELIER: list(map(data.label_cell, found[LIKELIER])),
        WHY_LISTED: found[WHY_LISTED].tolist(),
        SIMILAR: ["\n".join(map(evidence, places)) for places in found[SIMILAR]],
        LABEL_WAS: [as_one_cell(data.document(place).labels) for place in found.index],
    }
    data.write_sheet(found.index, added, blank_labels=False)
    say(found.attrs["summary"], stream=sys.stdout)
    print(
        f"Wrote {len(found):,} row(s) to {request.output}, the most doubtful first; further down, "
        "most are the model's own mistakes. Correct the labels there, and give it as the last DATA."
    )
