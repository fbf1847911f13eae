"""Other names for the documents whose IDs are text, as a subject or a file's name may be."""

import re
from collections import Counter
from collections.abc import Sequence

from termkernel.data.dataset import Document

FEWEST_FOR_A_PATTERN = 3
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")


def with_aliases(documents: Sequence[Document]) -> list[Document]:
    """Replace each ID that may give a text away by the document's position, as in "#17"."""
    patterns = [_pattern(document.id) for document in documents]
    counts = Counter(patterns)

    def is_code(document: Document, pattern: str) -> bool:
        name = document.id.removeprefix("test:")
        if name.isdecimal():
            return True
        has_own_words = any(map(str.isalpha, pattern)) and counts[pattern] < FEWEST_FOR_A_PATTERN
        return not has_own_words and _plain(name) not in _plain(document.text)

    return [
        document if is_code(document, pattern) else document._replace(id=f"#{position}")
        for position, (document, pattern) in enumerate(zip(documents, patterns, strict=True), 1)
    ]


def _pattern(name: str) -> str:
    """What is left without numbers and hashes. "ticket-17" and "ticket-9f3" have one pattern."""
    return _ASCII_WORD.sub(lambda word: word[0] if word[0].isalpha() else "", name)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
