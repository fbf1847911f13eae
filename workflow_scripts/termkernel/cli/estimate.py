"""`termkernel estimate`."""

import json
from collections.abc import Sequence
from pathlib import Path

from termkernel.api.estimating import estimate
from termkernel.cli.terminal import say
from termkernel.corpus.choices import Choices
from termkernel.corpus.streaming import open_texts
from termkernel.model.file import load_model


def estimate_file(
    model_file: Path, sources: Sequence[Path], choices: Choices, as_json: bool, threads: int
) -> None:
    model = load_model(model_file)
    model.require_calibrator("An estimate")  # before any reading
    with open_texts(sources, choices, model.text_columns) as stream:
        found = estimate(model, (text for _, text in stream.rows), threads=threads)
    if as_json:
        print(json.dumps(found.rename(index=str).to_dict("index"), indent=2))
    else:
        print(" Share  95% interval      Class")
        for name, share, low, high in found.itertuples():
            print(f"{share:6.1%}  {low:6.1%} to {high:6.1%}  {name}")
    if empty := found.attrs["empty"]:
        stream.table.notes.add(f"{empty:,} row(s) have no text, and are not counted")
    assumption = (
        f"The shares of {found.attrs['texts']:,} text(s), corrected for the model's errors. They "
        "hold only if the labelled rows are a random sample of the same texts."
    )
    say([*stream.notes, assumption], stream.warnings)
