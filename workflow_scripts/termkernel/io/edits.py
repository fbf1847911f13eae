"""Telling whether somebody has edited a file since termkernel wrote it, and keeping it if so.

A person may type anywhere in a table, so only its very bytes show that nobody has.
"""

import filecmp
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from termkernel.io.cache import cache_folder
from termkernel.io.digest import content_digest, digest
from termkernel.io.saving import atomic_path, write_text

# The digest also goes with the file itself, since a job in a container starts with an empty cache.
ATTRIBUTE = "user.termkernel.sha256"


@dataclass
class Output:
    scratch: Path  # where to write
    kept: Path | None = None  # afterwards: the copy of an edited file that was replaced


@contextmanager
def keeping_edits(target: Path) -> Iterator[Output]:
    """Replace `target` atomically, but first copy it aside unless it is as we wrote it."""
    with atomic_path(target) as scratch:
        yield (output := Output(scratch))
        # Checked last, so that what was typed during a long run is kept too.
        if _holds_edits(target, scratch):
            output.kept = _copy_aside(target)
        written = _digest(scratch)
    _remember(target, written)


def was_written_by_us(path: Path) -> bool:
    """Whether termkernel wrote a file of this name, whatever has become of it since."""
    return bool(_remembered(path))


def is_untouched(path: Path) -> bool:
    return _digest(path) in _remembered(path)


def kept_warnings(target: Path, kept: Path | None) -> list[str]:
    if kept is None:
        return []
    return [f"{target} may have been edited since it was written, so it is kept as {kept}."]


def _holds_edits(target: Path, replacement: Path) -> bool:
    if not target.exists() or not target.stat().st_size:
        return False
    return not is_untouched(target) and not filecmp.cmp(target, replacement, shallow=False)


def _copy_aside(target: Path) -> Path:
    names = (target.with_stem(f"{target.stem}.kept-{number}") for number in count(1))
    # An earlier copy of the same bytes will do.
    copy = next(
        name for name in names if not name.exists() or filecmp.cmp(name, target, shallow=False)
    )
    with atomic_path(copy) as scratch:
        shutil.copy(target, scratch)
    return copy


def _digest(path: Path) -> str:
    return content_digest([("", path)])


def _cache_entry(path: Path) -> Path:
    return cache_folder() / "written" / digest(str(path.resolve()))


def _remember(path: Path, written: str) -> None:
    """Without a record, the next run only keeps a file that it could have replaced."""
    with suppress(OSError):
        write_text(_cache_entry(path), written)
    if sys.platform == "linux":
        with suppress(OSError):
            os.setxattr(path, ATTRIBUTE, written.encode())


def _remembered(path: Path) -> set[str]:
    digests = set()
    with suppress(OSError):
        digests.add(_cache_entry(path).read_text(errors="replace"))
    if sys.platform == "linux":
        with suppress(OSError):
            digests.add(os.getxattr(path, ATTRIBUTE).decode(errors="replace"))
    return digests
