"""Why a model decides as it does. Both views only ask the model, so they suit every method."""

from collections import defaultdict

import numpy as np

from termkernel.errors import TermKernelError
from termkernel.model.trained import Model
from termkernel.text.tokeniser import word_spans

LONGEST_TEXT = 20_000  # characters; each distinct word costs one more decision


def strongest_words(model: Model, most: int) -> dict[str, list[str]]:
    """Rank the words tied to each category by the margin that each gets as a text of its own."""
    strongest = {}
    for column, words in enumerate(model.marking_words):
        order = np.argsort(-model.decide(words)[:, column], kind="stable")
        strongest[model.categories[column]] = [words[place] for place in order[:most]]
    return strongest


def word_effects(model: Model, text: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the text's decision values, and for each word how much they fall without it."""
    if len(text) > LONGEST_TEXT:
        raise TermKernelError(
            f"The text has {len(text):,} characters; the limit for explaining is {LONGEST_TEXT:,}."
        )
    spans_of = defaultdict(list)
    for start, end in word_spans(text):
        if words := model.tokeniser.words(text[start:end]):
            spans_of[model.tokeniser.stem(words[0])].append((start, end))

    def without(spans: list[tuple[int, int]]) -> str:
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    whole, *reduced = model.decide([text, *map(without, spans_of.values())])
    words = [text[slice(*spans[0])].lower() for spans in spans_of.values()]
    return whole, {word: whole - rest for word, rest in zip(words, reduced, strict=True)}
