"""The encoders that suit some texts, by how well their vocabularies fit them."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from termkernel.features.encoders import hub
from termkernel.features.encoders.tokenising import Tokenise, load_tokeniser

ENGLISH = (hub.MINILM, hub.E5)
CANDIDATES = (*ENGLISH, hub.MULTILINGUAL)
TEXTS_READ = 1000
# An English vocabulary holds over 0.8 of English words whole, about half of French or Spanish
# ones, and fewer of any other language.
LEAST_WHOLE_WORDS = 0.6
# By that test, up to 5% of English tweets seem to be foreign.
MOST_FOREIGN_TEXTS = 0.1

CHARACTERS_READ = 600
# A vocabulary that does not know a script spells it, with a token for each letter. One that knows
# only English still has long pieces for any word in Latin letters, so those must be longer.
LATIN_LETTERS_PER_TOKEN = 4
OTHER_LETTERS_PER_TOKEN = 2.5
# Syllabaries are left out: a vocabulary holds all their few signs, whatever language it knows.
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1)
_ANY_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--\p{Han}]+", regex.V1)
_LATIN = regex.compile(r"\p{Latin}")
_ADDRESS_OR_TAG = regex.compile(r"\S*[@#/]\S*")
_OLD_ITALIC_LETTER = "𐌀"  # in no vocabulary


class Suited(NamedTuple):
    models: tuple[str, ...]
    reason: str


def suited_encoders(texts: Sequence[str]) -> Suited:
    foreign = foreign_fraction(texts)
    if foreign <= MOST_FOREIGN_TEXTS:
        return Suited(ENGLISH, "the texts are in English")
    return Suited((hub.MULTILINGUAL,), f"about {foreign:.0%} of the texts are not in English")


def foreign_fraction(texts: Sequence[str]) -> float:
    """Of the texts that have words. Their order does not matter."""
    hub.require_extra()
    tokeniser = hub.fetch(hub.E5, revision=None) / "tokenizer.json"
    vocabulary = Vocabulary(load_tokeniser(tokeniser.read_bytes(), max_tokens=128))
    distinct = sorted(set(texts))
    spread = distinct[:: max(1, math.ceil(len(distinct) / TEXTS_READ))]
    whole = np.array(list(map(vocabulary.whole_words, spread)))
    return float((whole < LEAST_WHOLE_WORDS).sum() / max(np.isfinite(whole).sum(), 1))


class Vocabulary:
    """Each fraction is NaN for a text without words."""

    def __init__(self, tokenise: Tokenise) -> None:
        marks = set(tokenise(""))
        unknown = [token for token in tokenise(_OLD_ITALIC_LETTER) if token not in marks][-1:]

        @lru_cache(maxsize=2**17)
        def token_count(word: str) -> float:
            tokens = [token for token in tokenise(word) if token not in marks]
            return math.inf if set(unknown) & set(tokens) else len(tokens)

        self._token_count = token_count

    def familiarity(self, text: str) -> float:
        """The fraction of the words that it holds whole or in long pieces."""
        words = _WORD.findall(text[:CHARACTERS_READ].lower())
        return _fraction(words, lambda word: self._token_count(word) <= _most_tokens(word))

    def whole_words(self, text: str) -> float:
        """The fraction of the words that it holds whole. Addresses and tags are in no language."""
        prose = _ADDRESS_OR_TAG.sub(" ", text[:CHARACTERS_READ])
        words = _ANY_WORD.findall(prose.lower())
        return _fraction(words, lambda word: self._token_count(word) == 1)


def _fraction(words: list[str], counts: Callable[[str], bool]) -> float:
    return sum(map(counts, words)) / len(words) if words else math.nan


def _most_tokens(word: str) -> int:
    if len(word) == 1:
        return 2  # the first may be a mark for the start of a word
    if _LATIN.search(word):
        return math.ceil(len(word) / LATIN_LETTERS_PER_TOKEN)
    letters = unicodedata.normalize("NFD", word)  # a Korean syllable is two or three
    return math.ceil(len(letters) / OTHER_LETTERS_PER_TOKEN)
