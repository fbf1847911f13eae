"""`suggest` and `check` on files: the user's rows in, and a sheet of some of them out."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, Self

from termkernel.api.checking import doubtful_labels
from termkernel.api.suggesting import Wanted, choose_batch
from termkernel.config.corpus import CorpusSettings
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
    SheetKind,
    as_one_cell,
    label_text,
)
from termkernel.errors import warn
from termkernel.io.edits import is_untouched, kept_warnings
from termkernel.io.handing_back import check_suffix
from termkernel.io.notes import counted, inflected, shortened
from termkernel.io.numbered import TABLE_SUFFIXES, check_folder, next_file
from termkernel.io.ris import HOW_TO_LABEL
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.methods.definitions import define_method
from termkernel.reporting.wording import listed

LONGEST_EVIDENCE = 120
SUFFIXES_TO_FILL_IN = set(TABLE_SUFFIXES) - {".parquet"}


class Sheet(NamedTuple):
    """What `suggest` or `check` has written and found."""

    path: Path | None  # None if there was no row to write
    summary: list[str]


@dataclass(frozen=True)
class Data:
    settings: Settings
    method: str | None
    threads: int
    output: Path | None  # None is the project's next sheet
    dataset: Dataset
    files: Files

    @classmethod
    def read(
        cls,
        settings: Settings,
        method: str | None,
        threads: int,
        output: Path | None,
        labelled: bool,
    ) -> Self:
        corpus = settings.corpus
        if output:
            check_suffix(output)
            inputs = files_in(corpus.input_paths(), output)
            other = "Give -o another name"
            check_replaceable(output, inputs, "an untouched sheet", is_untouched, other)
            check_writable(output)
        elif corpus.sheet_path:
            check_folder(corpus.sheet_path)
        if method:
            define_method(method, settings)  # to refuse an unknown one before any reading

        options = replace(corpus.reading, test=None, split_column=None)
        dataset, files = read_with_files(corpus.data_paths(test=False), options, labelled)
        return cls(settings, method, threads, output, dataset, files)

    @property
    def warnings(self) -> list[str]:
        return [*self.settings.corpus.sheet_warnings(), *self.dataset.description.warnings]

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
        command: SheetKind,
        positions: Sequence[int],
        added: Mapping[str, Sequence[object]],
        labels: Sequence[str | None] | None = None,
    ) -> Sheet:
        """Its summary says how to fill it in, where that is not plain."""
        label_names, offered, notes = self.settings.corpus.label, self._classes, []
        if not self.dataset.description.single_label:
            offered = [*offered, self._no_class]
            notes.append(f"Where no class applies, write {self._no_class}: a blank is no label.")
        with self._target(command) as path:
            kept = write_sheet(path, self.files, offered, positions, added, label_names, labels)
        for warning in kept_warnings(path, kept):
            warn(warning)
        return Sheet(path, [HOW_TO_LABEL, *notes] if path.suffix.lower() == ".ris" else notes)

    def _target(self, command: SheetKind) -> AbstractContextManager[Path]:
        """A project's sheet has the format of the last one, or else of the data."""
        if self.output:
            return nullcontext(self.output)
        corpus = self.settings.corpus
        assert corpus.sheet_path
        suffixes = (path.suffix.lower() for path in [*corpus.sheets()[-1:], *corpus.named_paths()])
        suffix = next(filter(SUFFIXES_TO_FILL_IN.__contains__, suffixes), ".csv")
        return next_file(corpus.sheet_path, f"-{command}{suffix}")

    @property
    def _classes(self) -> list[str]:
        if self.dataset.class_list:
            return self.dataset.class_list.names
        return self.dataset.schema.names

    @cached_property
    def _no_class(self) -> str:
        return label_text([]) if NO_CLASS in map(class_key, self._classes) else NO_CLASS


def suggest_sheet(data: Data, wanted: Wanted) -> Sheet:
    batch = choose_batch(data.dataset, wanted, data.method, data.settings, data.threads)
    if not (wanted.chosen or wanted.random):
        return Sheet(None, batch.summary)
    guesses = list(map(data.label_cell, batch.columns[GUESS]))
    path, notes = data.write_sheet("suggest", batch.positions, batch.columns | {GUESS: guesses})
    assert path
    old_labels = batch.columns.get(OLD_LABEL, repeat(None))
    picks = (
        "outdated" if old else x for x, old in zip(batch.columns[PICKED], old_labels, strict=False)
    )
    kinds = listed(f"{rows:,} {kind}" for kind, rows in Counter(picks).items())
    noun = inflected(len(batch.positions), "row")
    wrote = f"Wrote {kinds} {noun} to {path}. Fill in the labels, and then "
    return Sheet(path, [wrote + _next_step(data.settings.corpus, path), *notes, *batch.summary])


def _next_step(corpus: CorpusSettings, sheet: Path) -> str:
    if corpus.sheet_path:
        moved = "" if _is_read(corpus, sheet) else f"move it to {corpus.sheet_path}/, and "
        return f"{moved}run `fit`, or `suggest` for the next batch."
    flags = ["--classes", corpus.classes] if isinstance(corpus.classes, str) else []
    for name in corpus.column:
        flags += ["--column", name]
    for option in ("vectors", "machine_label", "id_column", "group_column"):
        if value := getattr(corpus, option):
            flags += [f"--{option.replace('_', '-')}", value]
    if corpus.multi_label:
        flags.append("--multi-label")
    names = shlex.join(map(str, [*corpus.data_paths(test=False), sheet, *flags]))
    return f"give\n  {names}\nto `termkernel fit`, or to `termkernel suggest` for the next batch."


def _is_read(corpus: CorpusSettings, sheet: Path) -> bool:
    return any(map(sheet.samefile, corpus.sheets()))


def check_sheet(data: Data, count: int | None) -> Sheet:
    dataset = data.dataset
    # A dispute that an earlier sheet has settled is not listed again.
    records = enumerate(data.files.records)
    settled = {row for row, each in records if each.is_ruled and is_disputed(each.document.votes)}
    found = doubtful_labels(dataset, count, data.method, data.settings, data.threads, settled)
    if not (found.positions or data.output):
        return Sheet(None, ["No label is doubtful, so there is no new sheet.", *found.summary])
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
    shown = list(map(data.label_cell, labels))
    path, notes = data.write_sheet("check", found.positions, added, shown)
    assert path
    if not found.positions:
        return Sheet(path, [f"No label is doubtful, so {path} has no rows.", *found.summary])
    order = "the most doubtful first"
    if any(map(is_disputed, doubted.votes)):
        order = "first the coders' ties, with a blank label, and their other disputes"
    if not doubted.is_labelled.all():
        order = "first the machine's likeliest mistakes, whose blank labels are yours to fill in"
    corpus, then = data.settings.corpus, ", and name it after your other files from now on"
    if corpus.sheet_path:
        then = "" if _is_read(corpus, path) else f", and move it to {corpus.sheet_path}/"
    wrote = (
        f"Wrote {counted(len(doubted), 'row')} to {path}, {order}. Further down, it is mostly "
        f"the model that is wrong, not the label. Correct the labels in that file{then}."
    )
    return Sheet(path, [wrote, *notes, *found.summary])
