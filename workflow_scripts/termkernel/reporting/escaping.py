"""Keeping users' text as text in Markdown and LaTeX."""

import re
import unicodedata

from termkernel.control_characters import visible

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "†": r"\dag{}",
    "§": r"\S{}",
    "‡": r"\ddag{}",
    '"': "''",
    "`": r"\`{}",
}
# Beyond ASCII, what pdfLaTeX can set without a further package: these, and a letter with one
# of these accents (grave, acute, circumflex, tilde, macron, breve, dot, diaeresis, ring, double
# acute, caron, cedilla).
_LETTERS = "ßæÆœŒøØłŁı–—‘’“”"
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", visible(" ".join(text.split())))


def latex(text: str) -> str:
    """A character that would stop pdfLaTeX is given by its code point."""
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_character, characters)))


def _latex_character(character: str) -> str:
    if character in _LATEX or character in _LETTERS or " " <= character <= "~":
        return _LATEX.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter = parts[0]
    marks = parts[1:]
    if letter.isascii() and letter.isalpha() and (accent := _ACCENTS.get(marks)):
        return f"\\{accent}{{{letter}}}"
    return f"[U+{ord(character):04X}]"
