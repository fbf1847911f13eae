"""The record of what it takes to repeat a run."""

import hashlib
import json
import platform
import subprocess
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from termkernel.data.fingerprint import fingerprint
from termkernel.home import HOME, PACKAGED
from termkernel.workflow.digest import DISTRIBUTIONS, version


def provenance_record(
    corpus: dict[str, Any],
    encoders: dict[str, list[dict[str, Any]]],
    config: dict[str, Any],
    methods: dict[str, Any],
    own_files: list[str],
    launched_with: dict[str, str],
) -> dict[str, Any]:
    # These are the job's own versions, which under conda are not the launching interpreter's.
    libraries = {name: version(name) for name in DISTRIBUTIONS.values() if version(name)}
    return {
        "format_version": 2,
        "corpus": corpus,
        "seeds": {"seed": config["seed"], "repeats": list(range(config["repeats"]))},
        "config": config,
        "methods": methods,
        "encoders": encoders,
        "files": _hashes(own_files),
        "commits": {"termkernel": _own_commit(), "working_folder": _commit(Path.cwd())},
        "versions": {"python": platform.python_version(), **launched_with, **libraries},
    }


def _hashes(names: Iterable[str]) -> dict[str, str]:
    """A file's is what `sha256sum` prints. A folder's covers its texts and their names."""
    hashes = {}
    for name in names:
        if (path := Path(name).expanduser()).is_dir():
            hashes[name] = fingerprint(path)
        else:
            with path.open("rb") as stream:
                hashes[name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return hashes


def _own_commit() -> str | None:
    """Of a checkout, or of an install from a git address. A wheel has only its version."""
    if not PACKAGED:
        return _commit(HOME) if (HOME / ".git").exists() else None
    for installed in metadata.distributions(name="termkernel", path=[str(HOME.parents[1])]):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    return None


def _commit(folder: Path) -> str | None:
    """It ends in -dirty if tracked files have been edited since."""
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        done = subprocess.run(describe, cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):  # no git, or no repository
        return None
    return done.stdout.strip()
