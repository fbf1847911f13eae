"""What an encoder is given of a text: no markup, no shouting, and little of any boilerplate."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import regex

from termkernel.io.markup import is_html, visible_blocks

TEXTS_COUNTED = 2000
# A sentence is boilerplate if this fraction of the different texts have it, and at least so many.
LEAST_SHARE = 0.02
FEWEST_TEXTS = 5
FEWEST_SHARED_WORDS = 8  # a greeting or a byline misleads no encoder
# All of a text's boilerplate weighs as much as so many of its own words. It is not dropped, since
# a form letter with a name in it has nothing else to say.
WEIGHT_IN_WORDS = 2
FEWEST_CAPITALS = 4  # fewer are an abbreviation

_BETWEEN_SENTENCES = regex.compile(r"(?<=[.!?؟।]\s|[。！？\n])")
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--\p{Han}]+", regex.V1)
_LETTER = regex.compile(r"\p{L}")
_TWO_CAPITALS = regex.compile(r"\p{Lu}{2}")


class Piece(NamedTuple):
    text: str
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Reader:
    """It knows boilerplate by the hashes of whole sentences, which cannot be chained into text."""

    hashes: np.ndarray
    counts: np.ndarray  # of the texts that have each

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        """Copies of a text count once, and so do texts that differ only in numbers or case."""
        different = {
            frozenset(_hash(words) for each in sentences(_visible(text)) if (words := _words(each)))
            for text in spread(texts, TEXTS_COUNTED)
        }
        counts = Counter(each for hashes in different for each in hashes)
        least = max(FEWEST_TEXTS, LEAST_SHARE * len(different))
        shared = sorted(each for each, count in counts.items() if count >= least)
        return cls(np.array(shared, np.uint32), np.array([counts[x] for x in shared], np.int32))

    def pieces(self, text: str) -> list[Piece]:
        """The text's own words, and then its boilerplate if it has any."""
        text = _in_ordinary_case(_visible(text))
        if not len(self.hashes):
            return [Piece(text)]
        found = sentences(text)
        words = list(map(_words, found))
        counts = np.array([self._count_of.get(_hash(each), 0) for each in words])
        lengths = np.array(list(map(len, words)))
        # Of a stock phrase under a notice, both are shared, and the rarer is the message.
        rarest = min(counts[lengths > 0], default=0)
        is_shared = counts > 2 * rarest
        if lengths[is_shared].sum() < FEWEST_SHARED_WORDS:
            return [Piece(text)]
        own, shared = (
            "".join(found[place] for place in np.flatnonzero(marks)).strip()
            for marks in (~is_shared, is_shared)
        )
        return [Piece(own, float(lengths[~is_shared].sum())), Piece(shared, WEIGHT_IN_WORDS)]

    @cached_property
    def key(self) -> bytes:
        """The same for readers that have learned the same."""
        return self.hashes.tobytes() + self.counts.tobytes()

    def stored(self) -> dict[str, Any]:
        return {"hashes": self.hashes, "counts": self.counts}

    @cached_property
    def _count_of(self) -> dict[int, int]:
        return dict(zip(self.hashes.tolist(), self.counts.tolist(), strict=True))


def spread(texts: Sequence[str], most: int) -> list[str]:
    """Some of the different texts, whatever their order."""
    different = sorted(set(texts))
    return different[:: max(1, math.ceil(len(different) / most))]


def sentences(text: str) -> list[str]:
    """A line's end counts as a sentence's. Joined, they are the text again."""
    return _BETWEEN_SENTENCES.split(text)


def _visible(text: str) -> str:
    return "\n".join(visible_blocks(text)) if is_html(text) else text


def _in_ordinary_case(text: str) -> str:
    """A vocabulary that keeps case has few words in capitals, and spells the others."""
    if not _TWO_CAPITALS.search(text):
        return text
    return "".join(_calmed(each) if _is_in_capitals(each) else each for each in sentences(text))


def _is_in_capitals(sentence: str) -> bool:
    """A few small letters may remain, such as ß or the s of a plural."""
    capitals = sum(map(str.isupper, sentence))
    return capitals >= max(FEWEST_CAPITALS, 0.7 * sum(map(str.isalpha, sentence)))


def _calmed(sentence: str) -> str:
    small = sentence.replace("İ", "i").lower()  # which would keep its dot as a second letter
    return _LETTER.sub(lambda first: first[0].upper(), small, count=1)


def _words(sentence: str) -> list[str]:
    return _WORD.findall(sentence.casefold())


def _hash(words: list[str]) -> int:
    return int.from_bytes(hashlib.blake2b(" ".join(words).encode(), digest_size=4).digest())
