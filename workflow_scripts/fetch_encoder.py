"""Copy the sentence encoder into the outdir, where nodes without a network can read it."""

import shutil
from pathlib import Path
from typing import Any

from termkernel.storage.atomic import atomic_path, write_json
from termkernel.views.encoder_files import find_encoder


def main(encoder: Path, **settings: Any) -> None:
    """`encoder` says which files these are. They go in a folder beside it, named by their hash."""
    source = find_encoder(**settings)
    sha256 = source.sha256()
    for name in source.files:
        with atomic_path(encoder.with_name(sha256) / name) as scratch:
            shutil.copyfile(source.folder / name, scratch)
    how = {"revision": source.revision, "prompt": source.prompt, "pooling": source.pooling}
    write_json(encoder, {"model": settings["model"], "sha256": sha256, **how})
