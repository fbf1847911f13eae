"""Writing files: each appears whole or not at all, and replaces nothing of the user's."""

import errno
import glob
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from termkernel.errors import TermKernelError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class NoRoomError(TermKernelError, OSError):
    """A disk or a quota is full. Those who can do without the file catch it as an OSError."""


@contextmanager
def reporting_full_disk(target: Path | str) -> Iterator[None]:
    """The system's own error names no file when a write fails."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise NoRoomError(
            f"{target} cannot be written: {os.strerror(error.errno)}. Make room, or write it to "
            "another disk."
        ) from None


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `target` if the block succeeds. Modes and links stay."""
    target = target.resolve()
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    with reporting_full_disk(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned_scratch(target)
        try:
            if target.exists():
                scratch.touch(0o600)  # private until it is whole
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def _clear_abandoned_scratch(target: Path) -> None:
    """A killed process cannot remove its own. Those of running processes stay."""
    for scratch in target.parent.glob(f".{glob.escape(target.name)}.*.part"):
        process = scratch.name.removeprefix(f".{target.name}.").removesuffix(".part")
        if process.isdecimal() and not _is_running(int(process)):
            with suppress(OSError):
                scratch.unlink()


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)  # signal 0 only asks
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:  # another user's
        return True
    return True


def write_text(target: Path, text: str) -> None:
    with atomic_path(target) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(target: Path, value: object, indent: int | None = 2) -> None:
    write_text(target, json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False) + "\n")


def check_replaceable(
    target: Path, inputs: Iterable[Path], kind: str, is_earlier: Callable[[Path], bool], other: str
) -> None:
    """An existing `target` must be empty, or earlier output of its `kind`. `other` is a way out."""
    if not target.exists():
        return
    if any(path.exists() and target.samefile(path) for path in inputs):
        raise TermKernelError(f"{target} is the input itself, and would be lost. {other}.")
    if not target.is_file() or (target.stat().st_size and not is_earlier(target)):
        raise TermKernelError(
            f"{target} exists and is not {kind}, so it would be lost. {other}, or move it away."
        )


def check_writable(target: Path) -> None:
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise TermKernelError(f"{target} cannot be written. Name a file in a folder of yours.")
