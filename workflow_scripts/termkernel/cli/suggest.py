"""`termkernel suggest`."""

import shlex
import sys
from collections import Counter

from termkernel.api.reading import before_check_in
from termkernel.api.suggesting import check_batch_size, suggest
from termkernel.cli.sheets import Data, Request
from termkernel.cli.terminal import printing_warnings, say
from termkernel.data.sheets import BATCH, GUESS, PICKED, TWIN
from termkernel.reporting.wording import listed


def suggest_rows(request: Request, count: int, random: int, audit: bool, find: str | None) -> None:
    check_batch_size(count, random)  # before any reading
    data = Data.read(request, labelled=False)
    with printing_warnings(sys.stdout):
        found = suggest(
            data.texts,
            data.frame.label,
            count,
            random=random,
            audit=audit,
            find=find or None,
            before_check=before_check_in(data.frame, data.documents),
            history=data.frame.filter([PICKED, BATCH]),
            **data.arguments,
        )
    added = {name: found[name].tolist() for name in (GUESS, PICKED, BATCH, TWIN) if name in found}
    added[GUESS] = list(map(data.label_cell, added[GUESS]))
    data.write_sheet(found.index, added)

    say(found.attrs["summary"], stream=sys.stdout)
    kinds = listed(f"{rows:,} {kind}" for kind, rows in Counter(found[PICKED]).items())
    corpus = data.settings.corpus
    words = [*corpus.data_paths(test=False), request.output]
    flags = ["--classes", corpus.classes] if isinstance(corpus.classes, str) else []
    for name in corpus.column:
        flags += ["--column", name]
    if corpus.vectors:
        flags += ["--vectors", corpus.vectors]
    if corpus.multi_label:
        flags.append("--multi-label")
    names = shlex.join(map(str, [*words, *flags]))
    print(f"Wrote {kinds} row(s) to {request.output}. Fill in the labels, and then give")
    print(f"  {names}\nto `termkernel fit`, or to `termkernel suggest` for the next batch.")
