"""Words as a reader knows them, also in scripts without spaces.

Training takes each character of those scripts as a word, which serves it well and explains nothing.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import regex

from termkernel.features.tokeniser import UNSPACED, Tokeniser, word_spans

_UNSPACED_RUN = regex.compile(rf"{UNSPACED}(?:{UNSPACED}|[\p{{M}}ー])*")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HAN = regex.compile(r"\p{Han}")
_THAI = regex.compile(r"\p{Thai}")


class SegmentingTokeniser(Tokeniser):
    def words(self, text: str) -> list[str]:
        words = []
        for piece, is_unspaced in _pieces(text):
            words += [piece] if is_unspaced else super().words(piece)
        return words


def has_unspaced_script(text: str) -> bool:
    return bool(_UNSPACED_RUN.search(text))


def readable_spans(text: str) -> list[tuple[int, int]]:
    """Where each word of the text starts and ends."""
    spans = []
    offset = 0
    for piece, is_unspaced in _pieces(text):
        within = [(0, len(piece))] if is_unspaced else word_spans(piece)
        spans += [(offset + start, offset + end) for start, end in within]
        offset += len(piece)
    return spans


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Cut the text into the words of unspaced scripts, which are marked, and all between them."""
    end = 0
    is_japanese = bool(_KANA.search(text))
    for run in _UNSPACED_RUN.finditer(text):
        yield text[end : run.start()], False
        yield from ((word, True) for word in _segmented(run[0], is_japanese))
        end = run.end()
    yield text[end:], False


def _segmented(run: str, is_japanese: bool) -> list[str]:
    """Lao, Khmer and Burmese have no model, and put spaces between phrases."""
    if _THAI.search(run):
        return _parsers()["thai"].parse(run)
    if _HAN.search(run) or _KANA.search(run):
        return _parsers()["japanese" if is_japanese else "chinese"].parse(run)
    return [run]


@cache
def _parsers() -> dict[str, Any]:
    import budoux

    return {
        "chinese": budoux.load_default_simplified_chinese_parser(),
        "japanese": budoux.load_default_japanese_parser(),
        "thai": budoux.load_default_thai_parser(),
    }
