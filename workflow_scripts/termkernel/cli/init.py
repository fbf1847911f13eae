"""`termkernel init`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from termkernel.cli.terminal import say, show
from termkernel.errors import TermKernelError
from termkernel.home import HOME
from termkernel.io.numbered import TABLE_SUFFIXES
from termkernel.io.saving import write_text


def init_folder(words: Sequence[str], reading: dict[str, Any]) -> None:
    first = Path(words[0] if words else "config.yaml").expanduser()
    if words[1:] or _is_data(first) or (reading and words):
        _write_project(words, reading)
    elif reading:
        raise TermKernelError("Name the data that these flags are for: termkernel init DATA")
    elif first.exists():
        raise TermKernelError(f"{first} exists already. Move it away, or name another file.")
    else:
        write_text(first, (HOME / "config.yaml").read_text(encoding="utf-8"))
        show(f"Wrote {first}, with every setting.")


def _is_data(path: Path) -> bool:
    """A misspelt table is data too, or it would become a file of settings."""
    suffix = path.suffix.lower()
    return suffix in TABLE_SUFFIXES or (path.exists() and suffix not in (".yaml", ".yml"))


def _write_project(data: Sequence[str], reading: dict[str, Any]) -> None:
    from termkernel.api.project import start_project
    from termkernel.config.project import CONFIG, SHEETS
    from termkernel.reporting.standing import what_was_read

    dataset, warnings = start_project(Path(), data, reading)
    wrote = (
        f"Wrote {CONFIG}. Commands in this folder now need no file: `termkernel suggest` writes "
        f"a sheet to {SHEETS}/, and `termkernel fit` learns from all that is labelled."
    )
    # This is the moment to see how the data is read, so the notes are not held back.
    say([wrote, what_was_read(dataset), *dataset.description.notes], warnings, sys.stdout)
