"""Telling an earlier run's files from the user's own, since Snakemake deletes whatever it finds."""

import glob
import re
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from termkernel.io.saving import check_replaceable
from termkernel.io.spreadsheet import begins_with

# How each result begins, also after a spreadsheet has saved it again.
_BEGINNINGS = {
    "table.csv": r"(Corpus\W+)?SampleSize\b",
    "ranks.csv": r"size\W+method\W+mean_rank",
    "wins.csv": r"size\W+method\W+rival",
    "metrics.csv": r"method\W+size\W+repeat\W+category",
    "summary.csv": r"method\W+size\W+documents\W+repeats",
    "intervals.csv": r"method\W+size\W+measure\W+mean",
    "comparisons.csv": r"method\W+baseline\W+size\W+difference",
    "rivals.csv": r"method\W+rival\W+size\W+measure",
    "gain_parts.csv": r"method\W+baseline\W+size\W+part",
    "labels_needed.csv": r"method\W+target_f\W+relation",
    "mistakes.csv": r"method\W+id\W+alias\W+label\W+predicted",
    "reproduction.csv": r"method\W+size\W+published\W+measured",
    "table.md": r"(Corpus +\| +)?SampleSize +\|",
    "table.tex": r"Needs \\usepackage\{booktabs\}",
    "categories.tex": r"Needs \\usepackage\{booktabs\}",
    "provenance.json": r'format_version": \d+,\s+"corpus"',
    "report.html": r"(?s:.*)termkernel report</title>",
    "work/token": r"[0-9a-f]{32}$",
}


def begins_as_result(outdir: Path, name: str) -> bool:
    return (outdir / name).is_file() and begins_with(outdir / name, _BEGINNINGS[name])


class Outputs:
    """The files that the rules may write, as they are before a run.

    `folders` are the outdir, and then those of its corpora.
    """

    def __init__(self, folders: Sequence[Path], patterns: Iterable[Any]) -> None:
        self._folders = folders
        patterns = list(patterns)
        figures = [Path(each).name for each in patterns if Path(each).suffix in (".png", ".pdf")]
        self.result_names = sorted({*figures, *(name for name in _BEGINNINGS if "/" not in name)})
        found = [file for pattern in patterns for file in _matching(pattern)]
        tokens = (folder / "work" / "token" for folder in folders)
        self._files = [*found, *filter(Path.exists, tokens)]
        self._modes = {file: stat.S_IMODE(file.stat().st_mode) for file in self._files}

    def check(self, inputs: Sequence[Path]) -> None:
        """A file that cannot be told by its beginning counts as ours if a run has been here."""
        ours = {
            f / name for f in self._folders for name in _BEGINNINGS if begins_as_result(f, name)
        }

        def is_earlier(file: Path) -> bool:
            folder = next(filter(file.is_relative_to, reversed(self._folders)))
            if file.relative_to(folder).as_posix() in _BEGINNINGS:
                return file in ours
            return any(each.is_relative_to(folder) for each in ours)

        for file in self._files:
            other = "Choose another --outdir (outdir)"
            check_replaceable(file, inputs, "an earlier run's result", is_earlier, other)

    def restore_modes(self) -> None:
        for file, mode in self._modes.items():
            with suppress(OSError):  # its job failed, or it is somebody else's
                file.chmod(mode)


def _matching(pattern: Any) -> list[Path]:
    """The existing files that one of Snakemake's patterns stands for."""
    fixed = re.split(r"\{[^}]*\}", str(pattern))
    found = glob.glob("*".join(map(glob.escape, fixed)))  # noqa: PTH207
    return [Path(file) for file in found if pattern.match(file) and Path(file).exists()]
