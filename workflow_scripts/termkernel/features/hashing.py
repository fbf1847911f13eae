"""Feature hashing: a text's terms as numbers, found without making a string of any.

They are the terms that the `Tokeniser` spells out.
"""

import importlib
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import regex

from termkernel.features import hashing_loops as loops
from termkernel.features.tokeniser import EMOTICON, PUNCTUATION, UNSPACED, Tokeniser

# Their terms stay in the processor's cache. Python hashes fewer before Numba would have loaded.
CHARACTERS_AT_ONCE = 20_000
COMPILER = "termkernel.svm.compiling"

_KINDS = {
    loops.LETTER: r"[\p{L}\p{N}]",
    loops.IN_WORD: rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]",
    loops.UNSPACED: UNSPACED,
    loops.MARK: r"\p{M}",
    loops.PICTURE: r"\p{ExtPict}",
    loops.PUNCTUATION: PUNCTUATION,
    loops.DIGIT: r"\p{N}",
    loops.IN_RUN: r"[\p{L}\p{M}\p{N}]",
    loops.VISIBLE: r"[^\s\x1c-\x1f]",  # as `str.split` has it
}
_IS_CLASSIFIED = 1 << 15
_kind_of = np.zeros(sys.maxunicode + 1, np.uint16)  # filled in as characters turn up


class Occurrences(NamedTuple):
    """The hashed terms of some texts, each as often as it occurs."""

    terms: np.ndarray
    starts: np.ndarray  # of each text's


class _Characters(NamedTuple):
    """Some texts in one array, with a line break after each."""

    codes: np.ndarray
    kinds: np.ndarray
    ends: np.ndarray


def hash_terms(texts: Iterable[str], tokeniser: Tokeniser) -> Iterator[list[Occurrences]]:
    """For one run of the texts after another: its words, its character n-grams, or both."""
    for some in _in_parts(texts):
        words = [_words(some, tokeniser)] if tokeniser.has_words else []
        ngrams = [_character_ngrams(some, tokeniser)] if tokeniser.char_ngrams else []
        yield words + ngrams


def load_compiler() -> None:
    """From now on, even one short text takes the compiled loops."""
    importlib.import_module(COMPILER)


def has_compiler() -> bool:
    return COMPILER in sys.modules


@cache
def compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    """The compiler is imported by name, so that its upgrade reruns no count: these are exact."""
    return importlib.import_module(COMPILER).CompiledLoop(loop)


def _in_parts(texts: Iterable[str]) -> Iterator[list[str]]:
    """There is at least one, which may be empty."""
    part: list[str] = []
    characters = 0
    for text in texts:
        if characters > CHARACTERS_AT_ONCE:
            yield part
            part = []
            characters = 0
        part.append(text)
        characters += len(text) + 1
    yield part


def _words(texts: list[str], tokeniser: Tokeniser) -> Occurrences:
    read = _as_written if tokeniser.has_plain_words else _as_stems
    characters = read(texts, tokeniser)
    options = tokeniser.word_ngrams, tokeniser.punctuation
    return _hashed(loops.hash_words, characters, *options)


def _as_written(texts: list[str], tokeniser: Tokeniser) -> _Characters:
    joined, characters = _joined(list(map(tokeniser.fold, texts)))
    for emoticon in _emoticons().finditer(joined):
        start, end = emoticon.span()
        characters.kinds[start] = loops.LETTER
        characters.kinds[start + 1 : end] = loops.IN_WORD
    return characters


def _as_stems(texts: list[str], tokeniser: Tokeniser) -> _Characters:
    """Python finds the words and their stems, so that all between two spaces is a word."""
    _, (codes, kinds, ends) = _joined(
        [" ".join([*tokeniser.stems_in(text), *tokeniser.punctuation_in(text)]) for text in texts]
    )
    is_in_word = kinds & (loops.VISIBLE | loops.PUNCTUATION) == loops.VISIBLE
    kinds &= loops.DIGIT | loops.PUNCTUATION
    kinds[is_in_word] |= loops.LETTER | loops.IN_WORD
    return _Characters(codes, kinds, ends)


def _character_ngrams(texts: list[str], tokeniser: Tokeniser) -> Occurrences:
    _, characters = _joined(list(map(tokeniser.fold, texts)))
    in_run = loops.VISIBLE if tokeniser.name == "scikit-learn" else loops.IN_RUN
    is_wanted = np.bincount(tokeniser.char_ngrams) > 0
    return _hashed(loops.hash_character_ngrams, characters, in_run, is_wanted)


def _hashed(loop: Callable[..., Any], characters: _Characters, *options: Any) -> Occurrences:
    if has_compiler() or len(characters.codes) > CHARACTERS_AT_ONCE:
        loop = compiled(loop)
    return Occurrences(*loop(*characters, *options))


def _joined(texts: list[str]) -> tuple[str, _Characters]:
    joined = "\n".join([*texts, ""])
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1) - 1
    return joined, _Characters(codes, _kinds(codes), ends)


def _kinds(codes: np.ndarray) -> np.ndarray:
    kinds = _kind_of.take(codes)
    if kinds.all():
        return kinds
    new = np.unique(codes[kinds == 0])
    characters = "".join(map(chr, new.tolist()))
    found = np.full(len(new), _IS_CLASSIFIED, np.uint16)
    for kind, pattern in _KINDS.items():
        matches = regex.finditer(pattern, characters, regex.VERSION1)
        found[[match.start() for match in matches]] |= kind
    _kind_of[new] = found
    return _kind_of.take(codes)


@cache
def _emoticons() -> regex.Pattern[str]:
    """Looking for an eye first makes the search several times as quick."""
    return regex.compile(f"(?=[:;=])(?:{EMOTICON})")
