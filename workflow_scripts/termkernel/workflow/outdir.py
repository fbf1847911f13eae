"""A run's hold on its outdir: the lock, Snakemake's records of it, and the results to keep.

Snakemake's lock files outlive a killed run, and any run that ends removes them all. So a run also
holds a lock of the operating system on its outdir, which lasts exactly as long as the process.

Snakemake keeps each file's settings under .snakemake, and trusts whatever file it finds at that
path. So every run leaves one new token there and in the outdir. If the two differ, the outdir was
moved, restored from a copy, or written from another folder; the first job then gets a new marker
file as its input, and everything is computed again.
"""

import filecmp
import json
import os
import shutil
import socket
import uuid
from collections.abc import Callable, Collection
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from termkernel.errors import TermKernelError
from termkernel.io.digest import content_digest, digest
from termkernel.io.notes import counted
from termkernel.io.saving import write_json, write_text

RECORDS = Path(".snakemake/termkernel")


class OutdirLock:
    def __init__(self, outdir: Path) -> None:
        self._outdir = outdir
        self._owner = outdir / "work" / "run.owner"
        self._lock = FileLock(outdir / "work" / "run.lock", timeout=0, fallback_to_soft=False)

    @property
    def has_been_taken(self) -> bool:
        return self._owner.exists()

    def acquire(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            owner = self._owner.read_text() if self._owner.exists() else "just starting"
            raise TermKernelError(
                f"Another run ({owner}) is working in {self._outdir}. Wait for it, or choose "
                "another outdir."
            ) from None
        except (OSError, NotImplementedError):  # a file system without locks: Snakemake's must do
            return
        write_text(self._owner, f"process {os.getpid()} on {socket.gethostname()}")


class Ownership:
    def __init__(self, outdir: Path) -> None:
        self._record = RECORDS / f"outdir-{digest(str(outdir))}.json"
        self._token = outdir / "work" / "token"
        record = json.loads(self._record.read_bytes()) if self._record.exists() else {}
        token = self._token.read_text() if self._token.exists() else None
        if token in record.get("tokens", ()):
            self.marker = RECORDS / record["marker"]
        else:
            self.marker = RECORDS / f"marker-{digest([str(outdir), record, token])}"
            write_text(self.marker, self.marker.name)

    def renew(self) -> None:
        """Both tokens are valid in between, so that a kill at any point costs no results."""
        old = [self._token.read_text()] if self._token.exists() else []
        new = uuid.uuid4().hex
        write_json(self._record, {"marker": self.marker.name, "tokens": [*old, new]})
        write_text(self._token, new)
        write_json(self._record, {"marker": self.marker.name, "tokens": [new]})


class Keeper:
    """Of the tables, figures and pages in one folder. What they are made from is not kept."""

    def __init__(self, folder: Path, names: Collection[str]) -> None:
        self._folder = folder
        self._record = folder / "work" / "written.json"
        self._results = [folder / name for name in names]
        self._before = self._times()

    def keep(self, is_this_corpus: Callable[[dict[str, Any]], bool]) -> str | None:
        """Before any job starts. Return a sentence on what was kept."""
        description = self._folder / "work" / "description.json"
        written = self._written()
        at_risk = [path for path in self._before if written.get(path.name) != _digest(path)]
        reason = "that may have been edited"
        if description.exists() and not is_this_corpus(json.loads(description.read_bytes())):
            at_risk = list(self._before)
            reason = "of other data"
        if not at_risk:
            return None
        names = (self._folder / f"kept-{number}" for number in count(1))
        target = next(name for name in names if not name.exists() or _holds(name, at_risk))
        if target.exists():
            return None
        target.mkdir()
        for path in at_risk:
            shutil.copy2(path, target)
        return f"Kept {counted(len(at_risk), 'result')} {reason} in {target}/."

    def remember(self) -> None:
        """After the run, whether or not it has succeeded."""
        rewritten = [path for path, time in self._times().items() if time != self._before.get(path)]
        write_json(self._record, self._written() | {path.name: _digest(path) for path in rewritten})

    def _times(self) -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in self._results if path.is_file()}

    def _written(self) -> dict[str, str]:
        return json.loads(self._record.read_bytes()) if self._record.exists() else {}


def _digest(path: Path) -> str:
    return content_digest([("", path)])


def _holds(folder: Path, files: Collection[Path]) -> bool:
    copies = {path: folder / path.name for path in files}
    return all(x.is_file() and filecmp.cmp(path, x, shallow=False) for path, x in copies.items())
