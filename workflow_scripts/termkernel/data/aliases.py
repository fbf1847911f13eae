"""Other names for the documents whose IDs are text, as a subject or a file's name may be."""

import re
from collections import Counter
from dataclasses import replace

from termkernel.data.dataset import Dataset

FEWEST_FOR_A_PATTERN = 3
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")


def with_aliases(dataset: Dataset) -> Dataset:
    """Replace each ID that may give a text away by the row's position, as in "#17"."""
    patterns = list(map(_pattern, dataset.ids))
    counts = Counter(patterns)

    def is_code(row: int) -> bool:
        name, pattern = dataset.ids[row].removeprefix("test:"), patterns[row]
        if name.isdecimal():
            return True
        has_own_words = any(map(str.isalpha, pattern)) and counts[pattern] < FEWEST_FOR_A_PATTERN
        return not has_own_words and _plain(name) not in _plain(dataset.texts[row])

    ids = [name if is_code(row) else f"#{row + 1}" for row, name in enumerate(dataset.ids)]
    return replace(dataset, ids=ids)


def _pattern(name: str) -> str:
    """What is left without numbers and hashes. "ticket-17" and "ticket-9f3" have one pattern."""
    return _ASCII_WORD.sub(lambda word: word[0] if word[0].isalpha() else "", name)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
