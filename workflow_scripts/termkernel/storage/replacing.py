"""Refusing, before any work, to write over a file that is not ours to replace."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from termkernel.errors import TermKernelError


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
