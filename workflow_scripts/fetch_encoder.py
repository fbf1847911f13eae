"""Choose a method's encoders, and copy them to where nodes without a network can read them."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from termkernel.experiment.prepared import read_prepared
from termkernel.features.encoder_choice import choose_encoders
from termkernel.features.encoders.files import find_encoder
from termkernel.io.saving import atomic_path, write_json


def main(
    corpus: list[Path], encoders: Path, method: str, asked: list[dict[str, Any]], copies: str
) -> None:
    """Each encoder's files go in a folder of `copies` that is named by their hash.

    The `corpus` is given only where the choice depends on it.
    """
    training_texts = []
    if corpus:
        design, texts = read_prepared(corpus)
        training_texts = texts.take(design.language_rows).strings()
    choice = choose_encoders(method, asked, training_texts)
    sources = []
    for settings in (encoder for each in asked for encoder in choice.encoders(each)):
        source = find_encoder(**settings)
        for name in source.files:
            if not (copy := Path(copies, source.sha256(), name)).exists():
                with atomic_path(copy) as scratch:
                    shutil.copyfile(source.folder / name, scratch)
        sources.append({"settings": settings, "source": source.described()})
    write_json(encoders, {"choice": asdict(choice), "encoders": sources})
