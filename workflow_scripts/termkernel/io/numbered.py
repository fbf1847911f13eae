"""A project's numbered files: the sheets in their order, and a name that no file has yet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from termkernel.errors import TermKernelError
from termkernel.io.saving import check_writable, reporting_full_disk

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".parquet", ".ris")
# Ours, also as "Copy of 007-check", or the user's own at the start. A year is no such number.
_NUMBER = re.compile(r"([0-9]+)-(?:suggest|check)|^([0-9]+)\.model$|^([0-9]{1,3})(?![0-9])")
# What spreadsheet programs, editors and file managers leave beside a file.
_LITTER = re.compile(
    r"[.~].*|.*[~#]|.*\.(tmp|bak|xlk|swp|lock|part)|[0-9a-f]{8}|.*\.sb-.*|thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)


def number_of(path: Path) -> int:
    """0 if it has none."""
    found = _NUMBER.search(path.name)
    return int(found[found.lastindex or 0]) if found else 0


def _entries(folder: Path) -> list[Path]:
    """By number. Dates of files count for nothing, since saving or copying changes them."""

    def order(path: Path) -> tuple[int, list[str | int], str]:
        pieces = enumerate(re.split("([0-9]+)", path.stem.casefold()))
        return number_of(path), [int(x) if place % 2 else x for place, x in pieces], path.name

    if not folder.exists():  # git keeps no empty folder
        return []
    if not folder.is_dir():
        raise TermKernelError(f"{folder} should be a folder, and is a file. Move it away.")
    return sorted((path for path in folder.iterdir() if not _is_litter(path)), key=order)


def _is_litter(path: Path) -> bool:
    """No table is taken for litter by the middle or the end of its name."""
    is_table = path.suffix.lower() in TABLE_SUFFIXES and not path.name.startswith((".", "~"))
    return not is_table and bool(_LITTER.fullmatch(path.name))


def _is_filled(path: Path, *suffixes: str) -> bool:
    return path.suffix.lower() in suffixes and path.is_file() and bool(path.stat().st_size)


def sheets_in(folder: Path) -> list[Path]:
    """Those without a number come first, so that a later `check` can correct them."""
    return [path for path in _entries(folder) if _is_filled(path, *TABLE_SUFFIXES)]


def unread_warnings(folder: Path) -> Iterator[str]:
    """Whatever else lies there may hold labels."""
    for path in _entries(folder):
        if not _is_filled(path, *TABLE_SUFFIXES):
            yield (
                f"{path} is not read: a sheet is a file directly in {folder}/, not empty, whose "
                f"name ends in one of {', '.join(TABLE_SUFFIXES)}. If it has labels, save it so."
            )


def newest_model(folder: Path) -> Path | None:
    models = (path for path in _entries(folder)[::-1] if number_of(path))
    return next((path for path in models if _is_filled(path, ".model")), None)


def check_folder(folder: Path) -> None:
    """Refuse, before any work, a folder in which `next_file` would fail."""
    check_writable(folder / "next")


@contextmanager
def next_file(folder: Path, ending: str) -> Iterator[Path]:
    """Yield an empty file with a higher number than any there, and remove it if it stays empty."""
    with reporting_full_disk(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for number in count(1 + max(map(number_of, _entries(folder)), default=0)):
            path = folder / f"{number:03}{ending}"
            try:
                path.touch(exist_ok=False)  # another command may want the same name just now
            except FileExistsError:
                continue
            break
    try:
        yield path
    finally:
        if not path.stat().st_size:
            path.unlink()
