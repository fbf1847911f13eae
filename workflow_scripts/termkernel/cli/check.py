"""`termkernel check`."""

import sys

from termkernel.api.checking import check
from termkernel.api.reading import coders_in
from termkernel.cli.sheets import Data, Request
from termkernel.cli.terminal import printing_warnings, say
from termkernel.data.coders import is_disputed, is_tie
from termkernel.data.sheets import (
    LABEL_WAS,
    LIKELIER,
    SIMILAR,
    TIE,
    WHY_LISTED,
    as_one_cell,
)
from termkernel.io.notes import shortened

LONGEST_EVIDENCE = 120


def check_labels(request: Request, count: int | None) -> None:
    data = Data.read(request, labelled=True)
    with printing_warnings(sys.stdout):
        found = check(data.texts, data.frame.label, coders=coders_in(data.frame), **data.arguments)
    summary = found.attrs["summary"]
    # A dispute that an earlier sheet has settled is not listed again.
    records = data.files.records
    settled = [each.place for each in records if each.is_ruled and is_disputed(each.document.votes)]
    found = found.drop(settled, errors="ignore")[:count]
    documents = list(map(data.document, found.index))

    def evidence(place: str) -> str:
        text = shortened(" ".join(data.document(place).text.split()), LONGEST_EVIDENCE)
        return f"{place} ({data.label_cell(data.frame.label[place])}): {text}"

    added = {
        LIKELIER: list(map(data.label_cell, found[LIKELIER])),
        WHY_LISTED: found[WHY_LISTED].tolist(),
        SIMILAR: ["\n".join(map(evidence, places)) for places in found[SIMILAR]],
        LABEL_WAS: [TIE if is_tie(each) else as_one_cell(each.labels) for each in documents],
    }
    labels = [None if is_tie(each) else data.label_cell(list(each.labels)) for each in documents]
    data.write_sheet(found.index, added, labels)
    say(summary, stream=sys.stdout)
    order = "the most doubtful first"
    if any(is_disputed(each.votes) for each in documents):
        order = "first the coders' ties, with a blank label, and their other disputes"
    print(
        f"Wrote {len(found):,} row(s) to {request.output}, {order}; further down, "
        "most are the model's own mistakes. Correct the labels there, and give it as the last DATA."
    )
