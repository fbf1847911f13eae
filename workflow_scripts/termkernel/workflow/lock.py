"""Telling a live run's lock from a dead one's.

Snakemake's lock files outlive a killed run, and any run that ends removes them all. So a run also
holds a lock of the operating system on its outdir, which lasts exactly as long as the process.
"""

import fcntl
import os
import shlex
import socket
import sys
from pathlib import Path
from typing import IO

from termkernel.errors import TermKernelError

SNAKEMAKE_LOCKS = Path(".snakemake/locks")


def typed_command(module: str) -> str:
    """The command line of this process, which may have been started with `python -m module`."""
    program = [sys.executable, "-m", module] if sys.argv[0].endswith(".py") else sys.argv[:1]
    return shlex.join([*program, *sys.argv[1:]])


class OutdirLock:
    def __init__(self, outdir: Path) -> None:
        self._outdir = outdir
        self._path = outdir / "work" / "run.lock"
        self._held: IO[str] | None = None

    def acquire(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._held = self._take()
        self._held.truncate(0)
        print(f"process {os.getpid()} on {socket.gethostname()}", file=self._held, flush=True)

    def refuse_if_live(self) -> None:
        if self._path.exists():
            self._take().close()

    def is_stale(self) -> bool:
        """Whether Snakemake's lock covers this outdir. Ask only when no run is live."""
        locks = (lock.read_text().splitlines() for lock in SNAKEMAKE_LOCKS.glob("*.output.lock"))
        return any(Path(file).parent == self._path.parent for files in locks for file in files)

    def _take(self) -> IO[str]:
        file = self._path.open("a")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise TermKernelError(
                f"Another run ({self._path.read_text().strip()}) is working in {self._outdir}. "
                "Wait for it, or choose another outdir."
            ) from None
        except OSError:  # a file system without locks: Snakemake's own is all there is
            pass
        return file
