"""Refusing work that would not fit in memory, before it starts."""

import resource
from pathlib import Path

from termkernel.errors import TermKernelError

BYTES_PER_PAIR = 24  # at the peak of training, three arrays have a number for each
ALWAYS_FITS = 200e6
# What a container or a cluster job may use, under either version of Linux's control groups.
GROUP_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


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

    limits = [path.read_text().strip() for path in GROUP_LIMITS if path.exists()]
    limits.append(str(resource.getrlimit(resource.RLIMIT_AS)[0]))  # -1 if there is none
    return min([psutil.virtual_memory().available, *map(int, filter(str.isdigit, limits))])
