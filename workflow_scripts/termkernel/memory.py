"""Refusing work that would not fit in memory, before it starts."""

import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from termkernel.errors import TermKernelError

BYTES_PER_PAIR = 24  # at the peak of training, three arrays have a number for each
ALWAYS_FITS = 200e6
# Linux's control groups hold what a container or a cluster job may use.
OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS_FOLDER = Path("/sys/fs/cgroup")


class _GroupFiles(NamedTuple):
    limit: str
    usage: str
    cache: tuple[str, str]  # in memory.stat: the files' pages, which the kernel gives back


# By the controller's name, which is also its folder. Version 2 has none.
_GROUP_FILES = {
    "": _GroupFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": _GroupFiles(
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def require_memory(
    classes: int, count: int, of: str, advice: str, each: int = BYTES_PER_PAIR
) -> None:
    """Check that there is room to learn a number for each class and each of `count` things."""
    what = f"{classes:,} classes with {count:,} {of}"
    require_bytes(each * classes * count, what, f"Merge rare classes, {advice}")


def require_bytes(needed: int, what: str, advice: str) -> None:
    if needed > ALWAYS_FITS and needed > (available := _available()):
        raise TermKernelError(
            f"{what} need about {needed / 1e9:.1f} GB of memory, and {available / 1e9:.1f} GB are "
            f"available. {advice}."
        )


def _available() -> int:
    import psutil

    rooms = [psutil.virtual_memory().available, *_rooms_in_groups()]
    address_limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if address_limit != resource.RLIM_INFINITY:
        rooms.append(address_limit - psutil.Process().memory_info().vms)
    return max(min(rooms), 0)


def _rooms_in_groups() -> Iterator[int]:
    """A limit may be set on the process's own group or, as by Slurm, on any group above it."""
    lines = OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []
    for line in lines:
        _, controller, name = line.split(":", 2)
        if controller not in _GROUP_FILES:
            continue
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            # A container does not see every group, and a group without a limit says "max".
            with suppress(OSError, ValueError):
                yield _room_in(GROUPS_FOLDER / controller / group, _GROUP_FILES[controller])


def _room_in(group: Path, files: _GroupFiles) -> int:
    limit = int((group / files.limit).read_text())
    usage = int((group / files.usage).read_text())
    counts = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
    return limit - usage + sum(int(counts.get(name, 0)) for name in files.cache)
