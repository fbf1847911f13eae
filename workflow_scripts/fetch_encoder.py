"""Choose a method's encoders, and copy them to where nodes without a network can read them."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from job import run
from termkernel.config.method import EncoderOptions
from termkernel.experiment.prepared import read_prepared
from termkernel.features.encoder_choice import choose_encoders
from termkernel.io.saving import write_json
from termkernel.workflow.encoder_copies import copy_encoder


def main(
    design: Path | None, documents: Path | None, encoders: Path, asked: dict[str, Any], copies: Path
) -> None:
    """The documents are given only where the choice depends on them."""
    training_texts: list[str] = []
    class_texts: list[str] = []
    if design and documents:
        experiment, texts = read_prepared(design, documents)
        training_texts = texts.take(experiment.language_rows).strings()
        class_texts = experiment.listed_class_texts if asked["class_names"] else []
    wanted = [EncoderOptions(**each) for each in asked["encoders"]]
    choice = choose_encoders(asked["method"], wanted, training_texts, class_texts)
    sources = [
        {"settings": settings, "source": copy_encoder(settings, copies)}
        for each in wanted
        for settings in map(asdict, choice.encoders(each))
    ]
    write_json(encoders, {"choice": asdict(choice), "encoders": sources})


if __name__ == "__main__":
    run(main)
