"""`termkernel suggest`."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from termkernel.cli.sheets import Data, label_text
from termkernel.corpus.bookkeeping import BATCH, GUESS, PICKED, TWIN
from termkernel.corpus.classes import class_key
from termkernel.corpus.documents import Document
from termkernel.corpus.duplicates import duplicate_groups
from termkernel.corpus.near_duplicates import near_pairs, sketches
from termkernel.corpus.records import Record
from termkernel.decision import assign
from termkernel.errors import TermKernelError, suggest
from termkernel.labelling.choosing import MOST_CANDIDATES, choose, has_two_classes
from termkernel.labelling.finding import likeliest, progress_of
from termkernel.labelling.outlook import likely_gain
from termkernel.model.model import Model
from termkernel.model.training import train_model, whole_sample
from termkernel.reporting.sentences import expectations
from termkernel.settings.definitions import define_method
from termkernel.settings.method import Method
from termkernel.views.sample import Sample

MOST_ROWS = 2000
QUICK_METHOD = "T"  # for --find, it makes the shortlist of a large file


def suggest_rows(
    output: Path, name: str, configfile: Path | None, flags: dict[str, Any], threads: int,
    count: int, random: int, find: str | None,
) -> None:  # fmt: skip
    if not (count + random) or max(count, random) > MOST_ROWS:
        raise TermKernelError(
            f"Ask for at least one row, and at most {MOST_ROWS:,} with each flag."
        )
    data = Data.read(output, name, configfile, flags, labelled=False)
    documents, method = data.corpus.documents, data.method
    labelled = np.flatnonzero([document.labelled for document in documents])
    wanted = find and _known_class(find, documents)
    rng = np.random.default_rng([data.settings.seed, len(labelled)])
    copies = _copies(data.files.records)
    drawn, others = np.split(_open_rows(documents, copies, labelled, rng), [random])

    def sample_with(unlabelled: np.ndarray, method: Method = method) -> tuple[Sample, np.ndarray]:
        """The sample, and the places among the documents of its collection's rows."""
        places = np.r_[labelled, unlabelled]
        some, single = [documents[place] for place in places], data.corpus.description.single_label
        return whole_sample(method, some, data.settings, single, threads, (), True), places

    if wanted and count and len(others) > MOST_CANDIDATES:
        sample, places = sample_with(others, quick := define_method(QUICK_METHOD, data.settings))
        others = places[likeliest(quick, sample, wanted, sample.pool.rows[len(labelled) :])]
    others = others[:MOST_CANDIDATES]
    if not wanted:  # a screening must show every paper, however like another it is
        others = _unlike_each_other(data.files.records, np.r_[labelled, drawn], others)
    sample, places = sample_with(np.r_[drawn, others])
    random_rows, candidates = np.split(sample.pool.rows[len(labelled) :], [len(drawn)])
    trainable = has_two_classes(sample.labels)
    model = train_model(method, sample, data.settings, expect=True) if trainable else None

    how = "likely" if wanted else "unsure" if model else "typical"
    if not (count and len(candidates)):
        chosen = candidates[:0]
    elif wanted:
        chosen = likeliest(method, sample, wanted, candidates)[:count]
    else:
        chosen = choose(method, sample, model, candidates, count, rng)
    rows, batch = np.r_[chosen, random_rows], 1 + max(document.batch for document in documents)
    guesses = _guesses(model, sample, rows, data.settings.corpus.separator)
    kinds = [how] * len(chosen) + ["random"] * len(drawn)
    cells = {p: [*pair, batch] for p, *pair in zip(places[rows], guesses, kinds, strict=True)}
    added: dict[str, type] = {GUESS: str, PICKED: str, BATCH: int}
    twins = _twins(documents, labelled, places[rows], others) if wanted else {}
    if twins:
        added[TWIN] = str
        for place, row in cells.items():
            row.append(data.files.records[twins[place]].place if place in twins else None)
    data.write(output, added, cells, blank=True)

    if wanted:
        print(*progress_of(documents, copies, wanted), sep="\n")
    else:
        print(*_standing(method, sample, model, len(rows)), sep="\n")
    if twins:
        print(f"{len(twins):,} row(s) are nearly the same as another, which `{TWIN}` names.")
    if len(rows) < count + random:
        print(f"Only {len(rows):,} unlabelled row(s) are no duplicate of another row.")
    parts = [f"{kinds.count(kind):,} {kind}" for kind in dict.fromkeys(kinds)]
    names = shlex.join(map(str, [*data.settings.corpus.data_paths(test=False), output]))
    print(f"Wrote {' and '.join(parts)} row(s) to {output}. Fill in the labels, and then give")
    print(f"  {names}\nto `termkernel fit`, or to `termkernel suggest` for the next batch.")


def _known_class(name: str, documents: Sequence[Document]) -> str | None:
    """Until a first one is found, there is nothing to rank by."""
    classes = {class_key(label): label for document in documents for label in document.labels}
    if class_key(name) not in classes and len(classes) > 1:
        raise TermKernelError(
            f"--find: no row is labelled '{name}'. {suggest(name, classes.values())} To look for a "
            "new class, label one example of it."
        )
    if class_key(name) not in classes:
        print(f"No row is labelled '{name}' yet, so this batch is a spread of typical texts.")
    return classes.get(class_key(name))


def _copies(records: Sequence[Record]) -> np.ndarray:
    """One number for the rows that need only one label between them."""
    groups = duplicate_groups(record.document.text for record in records)
    bare_titles = np.flatnonzero([record.is_bare_title for record in records])
    groups[bare_titles] = len(records) + bare_titles
    return groups


def _twins(
    documents: Sequence[Document], labelled: np.ndarray, batch: np.ndarray, others: np.ndarray
) -> dict[int, int]:
    """For each row of the batch that has one: a near-duplicate that is labelled or stands above."""
    places = np.r_[labelled, batch, np.setdiff1d(others, batch)]  # these show what is boilerplate
    marks = sketches(documents[place].text for place in places)
    twins: dict[int, int] = {}
    for row, twin in sorted(near_pairs(marks, marks).tolist()):
        if twin < row and len(labelled) <= row < len(labelled) + len(batch):
            twins.setdefault(places[row], places[twin])
    return twins


def _open_rows(
    documents: Sequence[Document],
    groups: np.ndarray,
    labelled: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The unlabelled rows in random order, without copies of each other or of labelled rows."""
    rows = rng.permutation(
        np.flatnonzero([document.part == "unlabelled" for document in documents])
    )
    rows = rows[~np.isin(groups[rows], groups[labelled])]
    if not len(rows):
        raise TermKernelError(
            "Every text has a label already. Add rows with an empty label, or a file of texts."
        )
    return rows[np.sort(np.unique(groups[rows], return_index=True)[1])]


def _unlike_each_other(
    records: Sequence[Record], taken: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Drop the near-duplicates of a row that is `taken` or comes earlier, if any other is left."""
    marks = sketches(records[place].document.text for place in np.r_[taken, rows])
    row, twin = near_pairs(marks[len(taken) :], marks).T
    repeats = [
        each for each in row[twin < len(taken) + row] if not records[rows[each]].is_bare_title
    ]
    left = np.delete(rows, repeats)
    return left if len(left) else rows


def _guesses(
    model: Model | None, sample: Sample, rows: np.ndarray, separator: str | None
) -> list[str | None]:
    if not model:
        return [None] * len(rows)
    chosen = assign(model.decide(sample.pool.take(rows)), model.single_label)
    return [label_text([*compress(model.categories, row)], separator) for row in chosen]


def _standing(method: Method, sample: Sample, model: Model | None, count: int) -> Iterator[str]:
    if not model:
        yield "There is no model until two classes have labels."
        return
    yield from expectations(model, int(sum(~sample.fair)))
    if (gain := likely_gain(method, sample, model, count)) is None:
        yield "Nor can it be told what this batch will add; with so few labels, it is usually much."
    else:
        measure = "accuracy" if model.single_label else "micro F"
        yield f"This batch is likely to add about {gain[0]:.3f} to {gain[1]:.3f} to the {measure}."
