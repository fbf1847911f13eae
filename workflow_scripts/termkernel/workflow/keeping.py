"""Keeping the results that a run may replace, if they were edited or are another corpus's."""

import filecmp
import json
import shutil
from collections.abc import Callable, Collection
from itertools import count
from pathlib import Path
from typing import Any

from termkernel.storage.atomic import write_json
from termkernel.storage.digest import content_digest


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
        reason = "may have been edited"
        if description.exists() and not is_this_corpus(json.loads(description.read_bytes())):
            at_risk = list(self._before)
            reason = "are those of other data"
        if not at_risk:
            return None
        names = (self._folder / f"kept-{number}" for number in count(1))
        target = next(name for name in names if not name.exists() or _holds(name, at_risk))
        if target.exists():
            return None
        target.mkdir()
        for path in at_risk:
            shutil.copy2(path, target)
        return f"{len(at_risk)} result(s) in {self._folder}/ {reason}, and are kept in {target}/."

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
