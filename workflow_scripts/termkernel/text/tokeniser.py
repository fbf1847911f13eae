"""Cutting a text into terms."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import regex
import Stemmer

ENGLISH_STOP_WORDS = Path(__file__).with_name("english_stop_words.txt")
LONGEST_WORD = 60
CHARACTER_MARK = "#"  # keeps a character n-gram apart from the word with the same letters

# Chinese, Japanese and Thai are written without spaces, so each character stands as a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = r"[\p{L}\p{M}\p{N}]"
_GENERAL_WORD = regex.compile(
    rf"{_UNSPACED}\p{{M}}*|[\p{{L}}\p{{N}}][{_LETTER}--{_UNSPACED}]*|\p{{Extended_Pictographic}}",
    regex.VERSION1,
)
_GENERAL_RUN = regex.compile(rf"{_LETTER}+")
_STUDY_WORD = re.compile(r"[^\W\d_]{2,}")
_ASCII_WORD = re.compile(r"[a-z0-9]+")


@dataclass(frozen=True)
class Tokeniser:
    name: str  # "study": runs of two or more letters; "general": words and numbers in any script
    stemmer: str  # a Snowball algorithm, or "none"
    stop_words: str | Sequence[str]  # "english", "none" or the words
    word_ngrams: int  # the longest run of words that is a term
    char_ngrams: Sequence[int]  # the lengths of character n-grams

    def words(self, text: str) -> list[str]:
        """The text's words as they are written, in lower case and without stop words."""
        text = self._fold(text)
        if self.name == "study":
            words = _STUDY_WORD.findall(text)
        else:
            words = (_ASCII_WORD if text.isascii() else _GENERAL_WORD).findall(text)
        stop_words = self._stop_words
        return [word[:LONGEST_WORD] for word in words if word not in stop_words]

    def terms(self, text: str) -> list[str]:
        words = self.words(text)
        stems = words if self.stemmer == "none" else list(map(self.stem, words))
        terms = list(stems) if self.word_ngrams else []
        for length in range(2, self.word_ngrams + 1):
            terms += map(" ".join, zip(*(stems[start:] for start in range(length)), strict=False))
        if self.char_ngrams:
            terms += self._character_ngrams(text)
        return terms

    @cached_property
    def stem(self) -> Callable[[str], str]:
        return str if self.stemmer == "none" else _stemmer(self.stemmer)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "stem"}

    def _fold(self, text: str) -> str:
        if self.name == "study" or text.isascii():
            return text.lower()
        return unicodedata.normalize("NFKC", text).casefold()

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        if self.stop_words == "english":
            lines = ENGLISH_STOP_WORDS.read_text(encoding="utf-8").splitlines()
            return frozenset(word for line in lines if line[0] != "#" for word in line.split())
        return frozenset(() if self.stop_words == "none" else map(self._fold, self.stop_words))

    def _character_ngrams(self, text: str) -> Iterator[str]:
        for run in _GENERAL_RUN.findall(self._fold(text)):
            padded = f"_{run}_"
            for length in self.char_ngrams:
                for start in range(len(padded) - length + 1):
                    yield CHARACTER_MARK + padded[start : start + length]


def _stemmer(algorithm: str) -> Callable[[str], str]:
    return lru_cache(maxsize=2**17)(Stemmer.Stemmer(algorithm, 0).stemWord)


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _GENERAL_WORD.finditer(text)]
