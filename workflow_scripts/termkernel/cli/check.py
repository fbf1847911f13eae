"""`termkernel check`."""

import sys

from termkernel.api.checking import doubtful_labels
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
    dataset = data.dataset
    # A dispute that an earlier sheet has settled is not listed again.
    records = enumerate(data.files.records)
    settled = {row for row, each in records if each.is_ruled and is_disputed(each.document.votes)}
    with printing_warnings(sys.stdout):
        found = doubtful_labels(
            dataset, count, data.method, data.settings, request.threads, settled
        )
    documents = [dataset.documents[position] for position in found.positions]
    document_at = dict(zip(dataset.places, dataset.documents, strict=True))

    def evidence(place: str) -> str:
        document = document_at[place]
        text = shortened(" ".join(document.text.split()), LONGEST_EVIDENCE)
        return f"{place} ({data.label_cell(list(document.labels))}): {text}"

    added = {
        LIKELIER: list(map(data.label_cell, found.columns[LIKELIER])),
        WHY_LISTED: found.columns[WHY_LISTED],
        SIMILAR: ["\n".join(map(evidence, places)) for places in found.columns[SIMILAR]],
        LABEL_WAS: [TIE if is_tie(each) else as_one_cell(each.labels) for each in documents],
    }
    labels = [None if is_tie(each) else data.label_cell(list(each.labels)) for each in documents]
    data.write_sheet(found.positions, added, labels)
    say(found.summary, stream=sys.stdout)
    order = "the most doubtful first"
    if any(is_disputed(each.votes) for each in documents):
        order = "first the coders' ties, with a blank label, and their other disputes"
    print(
        f"Wrote {len(documents):,} row(s) to {request.output}, {order}; further down, "
        "most are the model's own mistakes. Correct the labels there, and add it to your DATA."
    )
