"""`termkernel suggest`."""

import shlex
import sys
from collections import Counter

from termkernel.api.suggesting import Wanted, check_batch_size, choose_batch
from termkernel.cli.sheets import Data, Request
from termkernel.cli.terminal import printing_warnings, say
from termkernel.data.sheets import GUESS, PICKED
from termkernel.reporting.wording import listed


def suggest_rows(request: Request, count: int, random: int, audit: bool, find: str | None) -> None:
    check_batch_size(count, random)  # before any reading
    data = Data.read(request, labelled=False)
    wanted = Wanted(count, random, audit, find or None)
    with printing_warnings(sys.stdout):
        batch, _ = choose_batch(data.dataset, wanted, data.method, data.settings, request.threads)
    guesses = list(map(data.label_cell, batch.columns[GUESS]))
    data.write_sheet(batch.positions, batch.columns | {GUESS: guesses})

    say(batch.summary, stream=sys.stdout)
    kinds = listed(f"{rows:,} {kind}" for kind, rows in Counter(batch.columns[PICKED]).items())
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
