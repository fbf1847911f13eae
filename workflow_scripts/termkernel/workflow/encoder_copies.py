"""A run's copies of its encoders, which nodes without a network can read."""

import shutil
from pathlib import Path
from typing import Any

from termkernel.errors import TermKernelError
from termkernel.features.encoders.files import find_encoder
from termkernel.features.encoders.precision import settled_precision
from termkernel.features.encoders.windows import trained_window
from termkernel.io.saving import atomic_path


def copy_encoder(settings: dict[str, Any], copies: Path) -> dict[str, Any]:
    """Its files go in a folder of `copies` that is named by their hash. Return what they are."""
    source = find_encoder(**settings)
    for name in source.files:
        if not (copy := copies / source.sha256() / name).exists():
            with atomic_path(copy) as scratch:
                shutil.copyfile(source.folder / name, scratch)
    precision = settled_precision(source, settings["precision"])
    window = min(trained_window(source.folder), settings["max_tokens"])
    return source.described() | {"precision": precision, "window": window}


def folder_of_copy(settings: dict[str, Any], sha256: str, copies: Path) -> Path:
    """A node that shares no folder with the run has to get the same files by itself."""
    if not (copies / sha256).exists() and copy_encoder(settings, copies)["sha256"] != sha256:
        raise TermKernelError(
            f"The encoder {settings['model']} is not the one that the run began with. Run again "
            "with --forcerun fetch_encoder."
        )
    return copies / sha256
