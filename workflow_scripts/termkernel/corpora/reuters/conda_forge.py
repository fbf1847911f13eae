"""The ApteMod edition out of conda-forge's `nltk_data`, leaving nothing else behind."""

import logging
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from termkernel.corpora.reuters.editions import Content
from termkernel.corpora.reuters.reading import read_copy
from termkernel.errors import TermKernelError

log = logging.getLogger(__name__)

INSTALLERS = ("micromamba", "mamba", "conda")
INSTALL_SECONDS = 3600.0
SCRATCH_PREFIX = "conda-scratch-"


@contextmanager
def sole_installer(cache: Path) -> Iterator[None]:
    """Wait until no other run is installing into `cache`, and keep the others out."""
    cache.mkdir(parents=True, exist_ok=True)
    lock = _lock(cache)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Another run is fetching the ApteMod edition; waiting for it.")
        lock.acquire()
    try:
        yield
    finally:
        _remove_scratch(cache)
        lock.release()


def remove_leftovers(cache: Path) -> None:
    """Free the gigabytes that a killed run left, unless they belong to a live one."""
    with suppress(Timeout, OSError):
        if any(cache.glob(f"{SCRATCH_PREFIX}*")):
            with _lock(cache).acquire(blocking=False):
                _remove_scratch(cache)


def install_aptemod(cache: Path) -> Content:
    """Install the package under `cache` and read its Reuters. Call within `sole_installer`."""
    installer = next(filter(None, map(shutil.which, INSTALLERS)), None)
    if installer is None:
        raise TermKernelError(f"none of {', '.join(INSTALLERS)} is on PATH")
    log.warning(
        "Fetching the ApteMod edition from conda-forge's nltk_data with %s: a 500 MB download "
        "that takes a few minutes and about 4 GB in %s. Only the corpus (10 MB) is kept. "
        "corpus.conda_fallback: false turns this off.",
        Path(installer).name,
        cache,
    )
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=cache))
    _install(Path(installer), prefix=scratch / "env", packages=scratch / "pkgs")
    try:
        return read_copy(scratch / "env" / "lib" / "nltk_data")
    except TermKernelError as error:
        raise TermKernelError(f"the package has no usable Reuters: {error}") from error


def _install(installer: Path, prefix: Path, packages: Path) -> None:
    command = [str(installer), "create", "--yes", "--quiet", "--prefix", str(prefix)]
    command += ["--override-channels", "--channel", "conda-forge", "--no-deps", "nltk_data"]
    # Otherwise the unpacked package would stay in the user's own package cache for good.
    private = {"CONDA_PKGS_DIRS": str(packages), "CONDA_REGISTER_ENVS": "false"}
    try:
        subprocess.run(
            command,
            env=os.environ | private,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=INSTALL_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired as error:
        raise TermKernelError(f"{installer.name} did not finish in time") from error
    except subprocess.CalledProcessError as error:
        output = error.stderr.strip() or error.stdout.strip() or f"exit status {error.returncode}"
        log.info("%s said:\n%s", installer.name, output)
        last_line = output.splitlines()[-1].strip()
        raise TermKernelError(f"{installer.name} failed: {last_line}") from error


def _lock(cache: Path) -> FileLock:
    return FileLock(cache / "conda.lock")


def _remove_scratch(cache: Path) -> None:
    for scratch in cache.glob(f"{SCRATCH_PREFIX}*"):
        shutil.rmtree(scratch, ignore_errors=True)
