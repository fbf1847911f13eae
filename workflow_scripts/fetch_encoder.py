"""Copy the sentence encoder into the outdir, where nodes without a network can read it."""

import shutil
from pathlib import Path

from termkernel.storage.atomic import atomic_path
from termkernel.views.encoder_files import find_encoder


def main(network: Path, tokeniser: Path, name: str) -> None:
    for source, target in zip(find_encoder(name), (network, tokeniser), strict=True):
        with atomic_path(target) as scratch:
            shutil.copyfile(source, scratch)
