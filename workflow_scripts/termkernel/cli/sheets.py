"""`termkernel suggest` and `check`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from termkernel.api.sheet_writing import Data, check_sheet, suggest_sheet
from termkernel.api.suggesting import Wanted, check_batch_size
from termkernel.cli.fit import method_for
from termkernel.cli.project import NO_OUTPUT, settings_for
from termkernel.cli.terminal import printing_warnings, say_what_was_read, show
from termkernel.errors import TermKernelError
from termkernel.reporting.standing import what_was_read


@dataclass(frozen=True)
class Request:
    output: Path | None
    method: str | None
    configfile: Path | None
    flags: dict[str, Any]  # as settings
    threads: int


def suggest_rows(request: Request, wanted: Wanted) -> None:
    check_batch_size(wanted.chosen, wanted.random)  # before any reading
    writes = bool(wanted.chosen or wanted.random)
    if request.output and not writes:
        raise TermKernelError("For a sheet, ask for at least one row. To take stock, leave out -o.")
    data = _read(request, labelled=False, writes=writes)
    with printing_warnings(last=True):
        show(*suggest_sheet(data, wanted).summary)


def check_labels(request: Request, count: int | None) -> None:
    data = _read(request, labelled=True, writes=True)
    with printing_warnings(last=True):
        show(*check_sheet(data, count).summary)


def _read(request: Request, labelled: bool, writes: bool) -> Data:
    settings = settings_for(request.configfile, request.flags)
    if writes and not (request.output or settings.corpus.sheet_folder):
        raise TermKernelError(NO_OUTPUT.format("sheet"))
    method = method_for(request.method, request.flags, settings)
    data = Data.read(settings, method, request.threads, request.output, labelled)
    notes = data.dataset.description.notes
    say_what_was_read(what_was_read(data.dataset), notes, data.warnings, sys.stdout)
    return data
