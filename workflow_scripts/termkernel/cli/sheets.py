"""`termkernel suggest` and `check`: the user's files in, and a sheet of some of their rows out."""

import shlex
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import Any, Self

from termkernel.api.checking import doubtful_labels
from termkernel.api.suggesting import Wanted, check_batch_size, choose_batch
from termkernel.cli.fit import method_for
from termkernel.cli.terminal import printing_warnings, say
from termkernel.config.load import gather_settings
from termkernel.config.schema import Settings
from termkernel.data.classes import class_key
from termkernel.data.coders import is_disputed, is_tie
from termkernel.data.dataset import Dataset
from termkernel.data.files import Files
from termkernel.data.fingerprint import files_in
from termkernel.data.labelling_sheet import write_sheet
from termkernel.data.reading import read_with_files
from termkernel.data.sheets import (
    GUESS,
    LABEL_WAS,
    LIKELIER,
    NO_CLASS,
    OLD_LABEL,
    PICKED,
    SIMILAR,
    TIE,
    UNLABELLED,
    WHY_LISTED,
    as_one_cell,
    label_text,
)
from termkernel.errors import TermKernelError
from termkernel.io.edits import is_untouched, kept_warnings
from termkernel.io.handing_back import check_suffix
from termkernel.io.notes import shortened
from termkernel.io.ris import HOW_TO_LABEL
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.methods.definitions import define_method
from termkernel.reporting.wording import listed

LONGEST_EVIDENCE = 120


@dataclass(frozen=True)
class Request:
    output: Path
    method: str | None
    configfile: Path | None
    flags: dict[str, Any]  # as settings
    threads: int


@dataclass(frozen=True)
class Data:
    request: Request
    method: str | None
    settings: Settings
    dataset: Dataset
    files: Files

    @classmethod
    def read(cls, request: Request, labelled: bool) -> Self:
        settings = gather_settings(
            [request.configfile] if request.configfile else [], request.flags
        )
        if not settings.corpus.path:
            raise TermKernelError("Name the data: the file with your texts, and any sheets.")
        output = request.output
        check_suffix(output)
        inputs = files_in(settings.corpus.input_paths(), output)
        check_replaceable(
            output, inputs, "an untouched sheet", is_untouched, "Give -o another name"
        )
        check_writable(output)
        method = method_for(request.method, request.flags, settings)
        if method:
            define_method(method, settings)  # to refuse an unknown one before any reading

        options = replace(settings.corpus.reading, test=None, split_column=None)
        dataset, files = read_with_files(settings.corpus.path, options, labelled)
        description, count = dataset.description, dataset.is_labelled.sum()
        opening = (
            f"Read {files.name}: {count:,} rows with a label, and {len(files.records) - count:,}"
        )
        say([f"{opening} without.", *description.notes], description.warnings, sys.stdout)
        sys.stdout.flush()
        return cls(request, method, settings, dataset, files)

    def label_cell(self, label: str | Sequence[str] | None) -> str | None:
        if label is None:
            return None
        if not isinstance(label, str) and not label:
            return self._no_class
        return label_text(
            [label] if isinstance(label, str) else label, self.settings.corpus.separator
        )

    def write_sheet(
        self,
        positions: Sequence[int],
        added: Mapping[str, Sequence[object]],
        labels: Sequence[str | None] | None = None,
    ) -> None:
        output, label_names = self.request.output, self.settings.corpus.label
        offered = self._classes
        notes = [HOW_TO_LABEL] if output.suffix.lower() == ".ris" else []
        if not self.dataset.description.single_label:
            offered = [*offered, self._no_class]
            notes.append(f"Where no class applies, write {self._no_class}: a blank is no label.")
        kept = write_sheet(output, self.files, offered, positions, added, label_names, labels)
        say(notes, kept_warnings(output, kept), sys.stdout)

    @property
    def _classes(self) -> list[str]:
        if self.dataset.class_list:
            return self.dataset.class_list.names
        return self.dataset.schema.names

    @cached_property
    def _no_class(self) -> str:
        return label_text([]) if NO_CLASS in map(class_key, self._classes) else NO_CLASS


def suggest_rows(request: Request, count: int, random: int, audit: bool, find: str | None) -> None:
    check_batch_size(count, random)  # before any reading
    data = Data.read(request, labelled=False)
    wanted = Wanted(count, random, audit, find or None)
    with printing_warnings(sys.stdout):
        batch, _ = choose_batch(data.dataset, wanted, data.method, data.settings, request.threads)
    guesses = list(map(data.label_cell, batch.columns[GUESS]))
    data.write_sheet(batch.positions, batch.columns | {GUESS: guesses})

    say(batch.summary, stream=sys.stdout)
    old_labels = batch.columns.get(OLD_LABEL, repeat(None))
    picks = (
        "outdated" if old else x for x, old in zip(batch.columns[PICKED], old_labels, strict=False)
    )
    kinds = listed(f"{rows:,} {kind}" for kind, rows in Counter(picks).items())
    corpus = data.settings.corpus
    words = [*corpus.data_paths(test=False), request.output]
    flags = ["--classes", corpus.classes] if isinstance(corpus.classes, str) else []
    for name in corpus.column:
        flags += ["--column", name]
    if corpus.vectors:
        flags += ["--vectors", corpus.vectors]
    if corpus.machine_label:
        flags += ["--machine-label", corpus.machine_label]
    if corpus.multi_label:
        flags.append("--multi-label")
    names = shlex.join(map(str, [*words, *flags]))
    print(f"Wrote {kinds} row(s) to {request.output}. Fill in the labels, and then give")
    print(f"  {names}\nto `termkernel fit`, or to `termkernel suggest` for the next batch.")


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
    rows = zip(doubted.labels, doubted.is_labelled, ties, strict=True)
    labels = [row if is_labelled and not tie else None for row, is_labelled, tie in rows]
    marks = [TIE if tie else UNLABELLED for tie in ties]

    def evidence(place: str) -> str:
        row = row_at[place]
        text = shortened(" ".join(dataset.texts[row].split()), LONGEST_EVIDENCE)
        return f"{place} ({data.label_cell(dataset.labels[row])}): {text}"

    added = {
        LIKELIER: list(map(data.label_cell, found.columns[LIKELIER])),
        WHY_LISTED: found.columns[WHY_LISTED],
        SIMILAR: ["\n".join(map(evidence, places)) for places in found.columns[SIMILAR]],
        LABEL_WAS: [
            mark if x is None else as_one_cell(x) for x, mark in zip(labels, marks, strict=True)
        ],
    }
    if PICKED in found.columns:
        added[PICKED] = found.columns[PICKED]
    data.write_sheet(found.positions, added, list(map(data.label_cell, labels)))
    say(found.summary, stream=sys.stdout)
    order = "the most doubtful first"
    if any(map(is_disputed, doubted.votes)):
        order = "first the coders' ties, with a blank label, and their other disputes"
    if not doubted.is_labelled.all():
        order = "first the machine's likeliest mistakes, whose blank labels are yours to fill in"
    print(
        f"Wrote {len(doubted):,} row(s) to {request.output}, {order}; further down, "
        "most are the model's own mistakes. Correct the labels there, and add it to your DATA."
    )
