"""Cutting a text into terms."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property, lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any, Self

import regex
import Stemmer

from termkernel.config.method import TokeniserOptions
from termkernel.features.hashing_loops import LONGEST_WORD

ENGLISH_STOP_WORDS = Path(__file__).with_name("english_stop_words.txt")
CHARACTER_MARK = "#"  # keeps a character n-gram apart from the word with the same letters

# Chinese, Japanese and Thai are written without spaces, so each character stands as a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = r"[\p{L}\p{M}\p{N}]"
_WORD = rf"{UNSPACED}\p{{M}}*|[\p{{L}}\p{{N}}][{_LETTER}--{UNSPACED}]*|\p{{ExtPict}}"
EMOTICON = r"[:;=]['-]?[()](?!\w)|(?<!\S)[:;]-?[dpDP/](?![\w/])"
# By revision: the words of any text, and a quicker pattern for ASCII.
_GENERAL_WORD = {
    revision: (regex.compile(_WORD + more, regex.VERSION1), re.compile("[a-z0-9]+" + more))
    for revision, more in ((1, ""), (2, f"|{EMOTICON}"))
}
_GENERAL_RUN = regex.compile(rf"{_LETTER}+"), re.compile("[A-Za-z0-9]+")
PUNCTUATION = "[?!¿¡؟]"
_PUNCTUATION = re.compile(PUNCTUATION)
_SIMPLE_WORD = {"study": re.compile(r"[^\W\d_]{2,}"), "scikit-learn": re.compile(r"\w\w+")}
LONGEST_CACHED = 20
TEXTS_FOR_COMMON = 3  # what so many different texts have is taken to give none of them away
MOST_DIGITS_TO_SPELL = 3


@dataclass(frozen=True)
class Tokeniser(TokeniserOptions):
    revision: int = 2  # in 1, emoticons are no words, and Turkish İ and ı are not i
    # A line for each training word: the word, a tab, and its stem under this version of PyStemmer.
    stems: bytes = field(default=b"", compare=False, repr=False)
    stemmed_by: str | None = field(default=None, compare=False)

    @classmethod
    def by(cls, options: TokeniserOptions) -> Self:
        return cls(**asdict(options))

    @property
    def has_words(self) -> bool:
        return bool(self.word_ngrams or self.punctuation)

    @property
    def has_plain_words(self) -> bool:
        """Whether every word of the general tokeniser is a term as it is."""
        return self.name == "general" and self.stemmer == "none" and not self._stop_words

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    def words(self, text: str) -> list[str]:
        """The text's words as they are written, in lower case and without stop words."""
        text = self.fold(text)
        general = _GENERAL_WORD[self.revision][text.isascii()]
        words = _SIMPLE_WORD.get(self.name, general).findall(text)
        stop_words = self._stop_words  # no word holds a dash, and :-) is :)
        if not (
            stop_words or "-" in text or len(text) > LONGEST_WORD < max(map(len, ["", *words]))
        ):
            return words
        return [word[:LONGEST_WORD].replace("-", "") for word in words if word not in stop_words]

    def stems_in(self, text: str) -> list[str]:
        words = self.words(text) if self.word_ngrams else []
        return words if self.stemmer == "none" else list(map(self.stem, words))

    def punctuation_in(self, text: str) -> list[str]:
        return _PUNCTUATION.findall(self.fold(text)) if self.punctuation else []

    def word_terms(self, text: str) -> list[str]:
        stems = self.stems_in(text)
        terms = list(stems)
        for length in range(2, self.word_ngrams + 1):
            terms += map(" ".join, zip(*[stems[start:] for start in range(length)], strict=False))
        return terms + self.punctuation_in(text)

    def runs(self, text: str) -> list[str]:
        """The stretches of a text that no character n-gram crosses."""
        text = self.fold(text)
        return (
            text.split()
            if self.name == "scikit-learn"
            else _GENERAL_RUN[text.isascii()].findall(text)
        )

    def character_ngrams(self, run: str) -> list[str]:
        padded = f" {run} " if self.name == "scikit-learn" else f"_{run}_"
        cuts = _cached_cuts if len(padded) <= LONGEST_CACHED else _cuts
        return [CHARACTER_MARK + padded[cut] for cut in cuts(len(padded), self.char_ngrams)]

    @cached_property
    def stem(self) -> Callable[[str], str]:
        if self.stemmer == "none":
            return str
        pinned = dict(line.split("\t") for line in self.stems.decode().splitlines())
        stem = Stemmer.Stemmer(self.stemmer, 0).stemWord
        return lru_cache(maxsize=2**17)(lambda word: pinned.get(word) or stem(word))

    def words_of(self, texts: Iterable[str], discreet: bool) -> list[str]:
        """The commonest first. If `discreet`, only those that `may_be_spelled`."""
        frequencies: Counter[str] = Counter()
        seen = set()
        for words in map(self.words, texts):
            if (content := hash(frozenset(words))) not in seen:
                seen.add(content)
                frequencies.update(dict.fromkeys(words, 1))
        ranked = frequencies.most_common()
        return [word for word, count in ranked if not discreet or may_be_spelled(word, count)]

    def pinned(self, texts: Iterable[str], discreet: bool = False) -> Self:
        """Keep the stems of these texts' words, which another version of PyStemmer may change."""
        if not self._stems_may_change:
            return self
        words = sorted(self.words_of(texts, discreet))
        stems = "\n".join(f"{word}\t{self.stem(word)}" for word in words).encode()
        return replace(self, stemmed_by=metadata.version("PyStemmer"), stems=stems)

    @property
    def stemmer_warning(self) -> str | None:
        if not self._stems_may_change or self.stemmed_by == (here := metadata.version("PyStemmer")):
            return None
        cause = (
            f"was fitted with PyStemmer {self.stemmed_by}. The words that it has on record keep "
            "their stems, but others may get new ones"
            if self.stemmed_by
            else "does not say which PyStemmer it was fitted with. If that was another version, "
            "some words get other stems and predictions suffer"
        )
        return f"The model {cause}. This is PyStemmer {here}; fit it again to be sure."

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "stem"}

    @property
    def _stems_may_change(self) -> bool:
        return self.stemmer not in ("none", "porter")  # Porter's algorithm is frozen

    def fold(self, text: str) -> str:
        turkish = self.revision > 1 and self.stemmer == "turkish"
        if self.name == "scikit-learn" or (text.isascii() and not turkish):
            return text.lower()
        if self.name != "study" and not unicodedata.is_normalized("NFKC", text):
            # This is NFKC, but ten times as quick on Chinese, where there is nothing to compose.
            text = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text))
        if turkish:
            text = text.replace("I", "ı").replace("İ", "i")
        elif self.revision > 1:  # in an unknown language, I may be the capital of i or of ı
            text = text.replace("İ", "i").replace("ı", "i").replace("i\u0307", "i")
        return text.lower() if self.name == "study" else text.casefold()

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        if self.stop_words == "english":
            lines = ENGLISH_STOP_WORDS.read_text(encoding="utf-8").splitlines()
            return frozenset(word for line in lines if line[0] != "#" for word in line.split())
        return frozenset(() if self.stop_words == "none" else map(self.fold, self.stop_words))


def may_be_spelled(word: str, texts: int) -> bool:
    """In a model that gives no text away. One thread of mail may repeat a card's number."""
    return texts >= TEXTS_FOR_COMMON and sum(map(str.isdigit, word)) <= MOST_DIGITS_TO_SPELL


def _cuts(size: int, lengths: tuple[int, ...]) -> list[slice]:
    return [slice(start, start + n) for n in lengths for start in range(size - n + 1)]


_cached_cuts = cache(_cuts)


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _GENERAL_WORD[2][0].finditer(text)]
