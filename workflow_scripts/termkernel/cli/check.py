"""`termkernel check`."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.cli.sheets import Data, label_text
from termkernel.corpus.bookkeeping import CHECK_COLUMNS, as_one_cell
from termkernel.errors import TermKernelError
from termkernel.labelling.checking import MOST_AT_ONCE, conflicts, confusions, doubts
from termkernel.labelling.choosing import has_two_classes
from termkernel.model.estimator import fit_model
from termkernel.model.training import whole_sample
from termkernel.svm.blocks import Resources
from termkernel.tables.notes import shortened

SHOWN = 5
LONGEST_EVIDENCE = 120


def check_labels(
    output: Path, name: str, configfile: Path | None, flags: dict[str, Any], threads: int,
    count: int | None,
) -> None:  # fmt: skip
    data = Data.read(output, name, configfile, flags, labelled=True)
    places = [place for place, document in enumerate(data.corpus.documents) if document.labelled]
    documents, method = [data.corpus.documents[place] for place in places], data.method
    single, separator = data.corpus.description.single_label, data.settings.corpus.separator
    sample = whole_sample(method, documents, data.settings, single, threads)
    if not has_two_classes(labels := sample.labels):
        raise TermKernelError("Every labelled row has the same class, so none contradicts another.")
    some = sample.take(np.sort(np.random.default_rng(0).permutation(len(labels))[:MOST_AT_ONCE]))
    model = fit_model(method, some, Resources(threads)) if method.learns_shares else None
    own, likelier, similar = doubts(method, sample, model)
    twins = conflicts(sample.texts.strings(), labels)
    doubted, alone = (likelier != labels).any(axis=1), labels @ (labels.sum(axis=0) == 1)
    records = [data.files.records[place] for place in places]

    def named(marks: np.ndarray) -> str:
        return label_text([*compress(sample.categories, marks)], separator)

    def evidence(row: int) -> str:
        text = shortened(" ".join(documents[row].text.split()), LONGEST_EVIDENCE)
        return f"{records[row].place} ({named(labels[row])}): {text}"

    def conflict(row: int) -> str:
        twin, exact = twins[row]
        kind = "the same text" if exact else "nearly the same text"
        return f"{kind} is {named(labels[twin])} in {records[twin].place}"

    def cells(row: int) -> list[object]:
        reasons = [conflict(row)] if row in twins else []
        reasons += ["no other row has its class"] * bool(alone[row])
        reasons += [f"the other rows give its label {own[row]:.1%}"] * bool(doubted[row])
        was = as_one_cell(documents[row].labels)
        near = "\n".join(evidence(other) for other in similar[row] if other >= 0)
        return [named(likelier[row]) if doubted[row] else None, "; ".join(reasons), near, was]

    listed = [row for row in np.argsort(own, kind="stable") if doubted[row] or row in twins]
    added = dict.fromkeys(CHECK_COLUMNS, str)
    data.write(output, added, {places[row]: cells(row) for row in listed[:count]}, blank=False)

    print(f"The other rows speak for another label in {doubted.sum():,} of {len(labels):,} rows.")
    if twins:
        exact = sum(same for _, same in twins.values())
        print(
            f"Conflicting labels: {exact:,} row(s) have a duplicate with another label, and "
            f"{len(twins) - exact:,} a near-duplicate.",
            *(f"  {records[row].place}: {conflict(row)}" for row in sorted(twins)[:SHOWN]),
            sep="\n",
        )
    for one, two, rows in confusions(labels, likelier)[:SHOWN] if sample.single_label else ():
        print(
            f"{sample.categories[one]!r} and {sample.categories[two]!r} cannot be told apart: "
            f"{rows:,} of their {labels[:, [one, two]].sum():,} rows are taken for the other. "
            "Merge them, or label more."
        )
    print(
        f"Wrote {len(listed[:count]):,} row(s) to {output}, the most doubtful first; further down, "
        "most are the model's own mistakes. Correct the labels there, and give it as the last DATA."
    )
