"""`termkernel explain`."""

import sys
from pathlib import Path

import numpy as np

from termkernel.decision import assign
from termkernel.model.explanation import describe_mix, strongest_words, word_effects
from termkernel.model.file import load_model
from termkernel.storage.decoding import decoded
from termkernel.tables.lines import read_lines
from termkernel.tables.notes import Notes

LEAST_EFFECT = 0.0005  # below this, it would print as zero


def explain_model(model_file: Path, text: str | None, top: int) -> None:
    model = load_model(model_file)
    if text == "-":
        notes = Notes("standard input")
        text = "".join(read_lines(decoded(sys.stdin.buffer), notes))
        sys.stderr.writelines(f"{note}\n" for note in notes)
    if text is None:
        print(f"The strongest words of each category ({model.method}):")
        for category, words in strongest_words(model, top).items():
            print(f"  {category}: {', '.join(words)}")
        if model.mix:
            print(model.method, describe_mix(model.mix))
        return

    decisions, effects = word_effects(model, text)
    ranking = np.argsort(-decisions, kind="stable")
    chosen = assign(decisions, model.single_label)
    for column in ranking[: chosen.sum() + 1]:
        verdict = "Predicted" if chosen[column] else "Next best"
        print(f"{verdict}: {model.categories[column]}, score {decisions[column]:+.3f}")
        moved = [(e[column], word) for word, e in effects.items() if abs(e[column]) >= LEAST_EFFECT]
        for effect, word in sorted(moved, key=lambda pair: -abs(pair[0]))[:top]:
            print(f"  {effect:+.3f}  {word}")
        if not moved:
            print("  No word of the text moves this score.")
    print("Each number is the score with the word, less the score without it.")
