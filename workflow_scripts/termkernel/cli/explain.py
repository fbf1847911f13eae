"""`termkernel explain`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from termkernel.api.explaining import explain
from termkernel.cli.project import find_model
from termkernel.cli.terminal import say, show
from termkernel.io.decoding import decoded
from termkernel.io.lines import read_lines
from termkernel.io.notes import Notes
from termkernel.model.file import load_model


def explain_model(words: Sequence[str], code: Sequence[Path], top: int) -> None:
    """`words` are the model and a text, or those of them that were given."""
    model_file, texts = (Path(words[0]), words[1:]) if words[1:] else find_model(words)
    text = texts[0] if texts else None
    model = load_model(model_file, code)
    if text == "-":
        notes = Notes("standard input")
        text = "".join(read_lines(decoded(sys.stdin.buffer), notes))
        say(notes)
    found = explain(model, text, top=top)
    if text is not None:
        _print_effects(found)
    elif len(found):
        names = found["class"].astype(str)
        print(f"The strongest words of each class ({model.method}):")
        for category in model.categories:
            show(f"  {category}: {', '.join(found.word[names == category])}")
    say(found.attrs["summary"], stream=sys.stdout)
    if len(texts) == len(words):
        say([f"Read {model_file}."])


def _print_effects(found: pd.DataFrame) -> None:
    for label, score in found.attrs["scores"].items():
        standing = "Predicted" if label in found.attrs["predicted"] else "Next best"
        show(f"{standing}: {label}, score {score:+.3f}")
        words = found[found["class"] == label]
        for word, effect in zip(words.word, words.effect, strict=True):
            show(f"  {effect:+.3f}  {word}")
        if words.empty:
            print("  No word of the text moves this score.")
    print("Each number is how much that word raises or lowers the score.")
