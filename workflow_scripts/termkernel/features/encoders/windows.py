"""Cutting a text into windows, each of a length that its encoder was trained for."""

import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from termkernel.features.encoders.files import read_config
from termkernel.features.encoders.reader import Piece, sentences

# Attention costs the square of a window, and encoders that take longer ones saw few in training.
LONGEST_WINDOW = 256
# No tokeniser needs more characters than this for a token.
CHARACTERS_PER_TOKEN = 40
FEWEST_TOKENS = 4  # beside the prompt, however long that is
LIMITS = {
    "sentence_bert_config.json": "max_seq_length",
    "tokenizer_config.json": "model_max_length",
    "config.json": "max_position_embeddings",
}


def trained_window(folder: Path) -> int:
    """In tokens, with the prompt and the marks of a text's start and end."""
    limits = (read_config(folder / file).get(key) for file, key in LIMITS.items())
    return int(min([LONGEST_WINDOW, *filter(None, limits)]))


class Windows:
    """`tokenise` may cut a text at the `window`."""

    def __init__(
        self, tokenise: Callable[[str], list[int]], prompt: str, window: int, max_tokens: int
    ) -> None:
        self._tokenise = tokenise
        self._marks = len(tokenise(""))
        self._room = max(window - len(tokenise(prompt.strip())), FEWEST_TOKENS)
        self._max_tokens = max_tokens
        self._most = max_tokens // window
        # Whole words if there are spaces. A character is seldom more than a token or two.
        longest = max(self._room // 2, 16)
        self._phrase = re.compile(rf".{{1,{longest}}}(?:\s|\Z)|.{{1,{longest}}}", re.DOTALL)

    def of(self, text: str) -> list[Piece]:
        """A window weighs its tokens over its rank, since a title and a lead say most."""
        if self._most <= 1:  # the runtime cuts it
            return [Piece(text[: self._max_tokens * CHARACTERS_PER_TOKEN])]
        if self._count(text) < self._room:
            return [Piece(text)]
        windows = self._packed(list(self._units(text)))
        if sum(each.weight for each in windows) > self._max_tokens:
            places = np.linspace(0, len(windows) - 1, min(self._most, len(windows)))
            windows = [windows[round(place)] for place in places]
        return [Piece(own, tokens / rank) for rank, (own, tokens) in enumerate(windows, 1)]

    def _count(self, text: str) -> int:
        """Any number from the room on means that the text may not fit."""
        if len(text) > self._room * CHARACTERS_PER_TOKEN:
            return self._room
        return len(self._tokenise(text)) - self._marks

    def _units(self, text: str) -> Iterator[Piece]:
        """Sentences, or the phrases of one that is too long. Each weighs its tokens."""
        for sentence in sentences(text):
            if (tokens := self._count(sentence)) < self._room:
                yield Piece(sentence, tokens)
            else:
                yield from (Piece(x, self._count(x)) for x in self._phrase.findall(sentence))

    def _packed(self, units: list[Piece]) -> list[Piece]:
        """Windows of about one length, so that no scrap is read out of its context."""
        total = sum(unit.weight for unit in units)
        even = total / max(math.ceil(total / self._room), 1)
        windows = []
        texts: list[str] = []
        tokens = 0.0
        for unit in units:
            if tokens and unit.weight and (tokens >= even or tokens + unit.weight > self._room):
                windows.append(Piece("".join(texts).strip(), tokens))
                texts, tokens = [], 0.0
            texts.append(unit.text)
            tokens += unit.weight
        return [*windows, Piece("".join(texts).strip(), max(tokens, 1))]
