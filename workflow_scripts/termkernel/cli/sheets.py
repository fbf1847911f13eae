"""What `suggest` and `check` share: the user's files in, and a sheet of some of their rows out."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from termkernel.cli.encoder_flag import method_for
from termkernel.cli.terminal import say
from termkernel.config.load import gather_settings
from termkernel.config.schema import Settings
from termkernel.data.classes import class_key
from termkernel.data.dataset import Dataset
from termkernel.data.files import Files
from termkernel.data.fingerprint import files_in
from termkernel.data.labelling_sheet import write_sheet
from termkernel.data.reading import read_with_files
from termkernel.data.sheets import NO_CLASS, label_text
from termkernel.errors import TermKernelError
from termkernel.io.edits import is_untouched, kept_warnings
from termkernel.io.handing_back import check_suffix
from termkernel.io.ris import HOW_TO_LABEL
from termkernel.io.saving import check_replaceable, check_writable
from termkernel.methods.definitions import define_method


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
        return sorted(self.dataset.class_sizes())

    @cached_property
    def _no_class(self) -> str:
        return label_text([]) if NO_CLASS in map(class_key, self._classes) else NO_CLASS
