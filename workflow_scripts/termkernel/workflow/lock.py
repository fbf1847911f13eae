"""Telling a live run's lock from a dead one's.

Snakemake's lock files outlive a killed run, and any run that ends removes them all. So a run also
holds a lock of the operating system on its outdir, which lasts exactly as long as the process.
"""

import os
import socket
from pathlib import Path

from filelock import FileLock, Timeout

from termkernel.errors import TermKernelError
from termkernel.storage.atomic import write_text


class OutdirLock:
    def __init__(self, outdir: Path) -> None:
        self._outdir = outdir
        self._owner = outdir / "work" / "run.owner"
        self._lock = FileLock(outdir / "work" / "run.lock", timeout=0, fallback_to_soft=False)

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
