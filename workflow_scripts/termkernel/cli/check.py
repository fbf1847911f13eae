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
    doubted = dataset.take(found.positions)
    row_at = {place: row for row, place in enumerate(dataset.places)}
    ties = list(map(is_tie, doubted.votes, doubted.texts))
    labels = [None if tie else row for tie, row in zip(ties, doubted.labels, strict=True)]

    def evidence(place: str) -> str:
        row = row_at[place]
        text = shortened(" ".join(dataset.texts[row].split()), LONGEST_EVIDENCE)
        return f"{place} ({data.label_cell(dataset.labels[row])}): {text}"

    added = {
        LIKELIER: list(map(data.label_cell, found.columns[LIKELIER])),
        WHY_LISTED: found.columns[WHY_LISTED],
        SIMILAR: ["\n".join(map(evidence, places)) for places in found.columns[SIMILAR]],
        LABEL_WAS: [TIE if each is None else as_one_cell(each) for each in labels],
    }
    data.write_sheet(found.positions, added, list(map(data.label_cell, labels)))
    say(found.summary, stream=sys.stdout)
    order = "the most doubtful first"
    if any(map(is_disputed, doubted.votes)):
        order = "first the coders' ties, with a blank label, and their other disputes"
    print(
        f"Wrote {len(doubted):,} row(s) to {request.output}, {order}; further down, "
        "most are the model's own mistakes. Correct the labels there, and add it to your DATA."
    )
