"""The encoders that suit some texts, by how well their vocabularies fit them."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from termkernel.errors import TermKernelError, warn
from termkernel.features.encoders import hub
from termkernel.features.encoders.reader import Reader, spread
from termkernel.features.encoders.tokenising import Tokenise, load_tokeniser
from termkernel.features.tokeniser import ENGLISH_STOP_WORDS

ENGLISH = (hub.MINILM, hub.E5)
CANDIDATES = (*ENGLISH, hub.MULTILINGUAL)
TEXTS_READ = 1000
# An English vocabulary holds over 0.8 of English words whole, about half of French or Spanish
# ones, and fewer of any other language.
LEAST_WHOLE_WORDS = 0.6
# By that test, up to 5% of English tweets seem to be foreign.
MOST_FOREIGN_TEXTS = 0.1

# An English vocabulary cannot read a text that has less of its letters in words that it holds whole
# or that end as English ones do, and fewer of the words that English jargon still has. Any other
# cannot read one that is less familiar. All were chosen on the public corpora's training files.
LEAST_ENGLISH_LETTERS = 0.45
LEAST_STOP_WORDS = 0.25
LEAST_TELLING_WORDS = 0.1
LEAST_FAMILIARITY = 0.45
FEWEST_WORDS_TO_JUDGE = 3
NOT_ENGLISH = ("nicht", "también", "toujours", "очень")  # an English vocabulary holds none whole
# Names are foreign, and no jargon, if the multilingual vocabulary needs this part of the tokens.
MOST_TOKENS_OF_FOREIGN_NAMES = 0.75

CHARACTERS_READ = 600
# A vocabulary that does not know a script spells it, with a token for each letter. One that knows
# only English still has long pieces for any word in Latin letters, so those must be longer.
LATIN_LETTERS_PER_TOKEN = 4
OTHER_LETTERS_PER_TOKEN = 2.5
# Syllabaries are left out: a vocabulary holds all their few signs, whatever language it knows.
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1)
_ANY_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--\p{Han}]+", regex.V1)
_LATIN = regex.compile(r"\p{Latin}")
_ENGLISH_ENDING = regex.compile(r"[a-z]{3,}(?:ing|ed|ly|ity|ous|ful|ness|less|ish|ic)s?")
# Unlike "in", "was" and "do", these are common in no other language.
_TELLING_WORD = regex.compile(
    "the|and|not|with|from|this|that|it|you|your|they|are|were|have|does|did"
    "|what|when|where|which|who|why|how"
)
_ADDRESS_OR_TAG = regex.compile(r"\S*[@#/]\S*")
_OLD_ITALIC_LETTER = "𐌀"  # in no vocabulary


class Suited(NamedTuple):
    models: tuple[str, ...]
    reason: str


def suited_encoders(texts: Sequence[str], class_texts: Sequence[str] = ()) -> Suited:
    """`class_texts` are the names and descriptions that the texts will be compared with."""
    foreign = foreign_fraction(texts)
    if foreign > MOST_FOREIGN_TEXTS:
        return Suited((hub.MULTILINGUAL,), f"about {foreign:.0%} of the texts are not in English")
    if _are_foreign(class_texts):
        return Suited((hub.MULTILINGUAL,), "the classes' names are not in English")
    return Suited(ENGLISH, "the texts are in English")


def foreign_fraction(texts: Sequence[str]) -> float:
    """Of the texts that have words, by their own. Their order does not matter."""
    vocabulary = _vocabulary_of(hub.E5)
    reader = Reader.fit(texts)
    own_words = (reader.pieces(text)[0].text for text in spread(texts, TEXTS_READ))
    whole = np.array(list(map(vocabulary.whole_words, own_words)))
    return float((whole < LEAST_WHOLE_WORDS).sum() / max(np.isfinite(whole).sum(), 1))


def _are_foreign(names: Sequence[str]) -> bool:
    words = _ANY_WORD.findall(" ".join(names).lower())
    if not words:
        return False
    english = _vocabulary_of(hub.E5)
    if _fraction_of_letters(words, english.holds_whole) >= LEAST_ENGLISH_LETTERS:
        return False
    if not _LATIN.search("".join(words)):  # a Chinese character is one token in either
        return True
    try:
        multilingual = _vocabulary_of(hub.MULTILINGUAL)
    except TermKernelError as error:  # English jargon must not need it
        warn(f"The classes' names are taken for English, which they may not be. {error}")
        return False
    return multilingual.tokens(words) <= MOST_TOKENS_OF_FOREIGN_NAMES * english.tokens(words)


def _vocabulary_of(model: str) -> "Vocabulary":
    hub.require_extra()
    tokeniser = hub.fetch(model, revision=None) / "tokenizer.json"
    return Vocabulary(load_tokeniser(tokeniser.read_bytes(), max_tokens=128))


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
        self._is_english = all(token_count(word) > 1 for word in NOT_ENGLISH)

    def is_legible(self, text: str) -> bool:
        """Whether it may be in a language that the vocabulary was made for."""
        prose = _ADDRESS_OR_TAG.sub(" ", text[:CHARACTERS_READ]).lower()
        words = _ANY_WORD.findall(prose)
        if len(words) < FEWEST_WORDS_TO_JUDGE:
            return True
        if not self._is_english:
            return not self.familiarity(prose) < LEAST_FAMILIARITY
        return (
            _fraction(words, _stop_words().__contains__) >= LEAST_STOP_WORDS
            or _fraction(words, _TELLING_WORD.fullmatch) >= LEAST_TELLING_WORDS
            or _fraction_of_letters(words, self._seems_english) >= LEAST_ENGLISH_LETTERS
        )

    def holds_whole(self, word: str) -> bool:
        """Only in Latin script, since even an English one has many Chinese characters."""
        return self._token_count(word) == 1 and bool(_LATIN.match(word))

    def _seems_english(self, word: str) -> bool:
        return self.holds_whole(word) or bool(_ENGLISH_ENDING.fullmatch(word))

    def tokens(self, words: list[str]) -> float:
        """A word that it does not know counts as spelt."""
        return sum(min(self._token_count(word), len(word) + 1) for word in words)

    def familiarity(self, text: str) -> float:
        """The fraction of the words that it holds whole or in long pieces."""
        words = _WORD.findall(text[:CHARACTERS_READ].lower())
        return _fraction(words, lambda word: self._token_count(word) <= _most_tokens(word))

    def whole_words(self, text: str) -> float:
        """The fraction of the words that it holds whole. Addresses and tags are in no language."""
        prose = _ADDRESS_OR_TAG.sub(" ", text[:CHARACTERS_READ])
        words = _ANY_WORD.findall(prose.lower())
        return _fraction(words, lambda word: self._token_count(word) == 1)


@cache
def _stop_words() -> set[str]:
    """A letter alone is a word in most languages."""
    return {word for word in ENGLISH_STOP_WORDS.read_text().split() if len(word) > 1}


def _fraction(words: list[str], counts: Callable[[str], object]) -> float:
    return len(list(filter(counts, words))) / len(words) if words else math.nan


def _fraction_of_letters(words: list[str], counts: Callable[[str], bool]) -> float:
    return sum(map(len, filter(counts, words))) / sum(map(len, words))


def _most_tokens(word: str) -> int:
    if len(word) == 1:
        return 2  # the first may be a mark for the start of a word
    if _LATIN.search(word):
        return math.ceil(len(word) / LATIN_LETTERS_PER_TOKEN)
    letters = unicodedata.normalize("NFD", word)  # a Korean syllable is two or three
    return math.ceil(len(letters) / OTHER_LETTERS_PER_TOKEN)
