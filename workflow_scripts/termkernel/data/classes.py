"""Which spellings are one class, what it is called, and which classes are learned."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

import numpy as np

from termkernel.errors import TermKernelError, suggest
from termkernel.io.notes import Notes

# Codes such as 007, 1e3 and 1,000 do not match, and stay as they are.
_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]{0,30})(,00?|(\.[0-9]+)?(e[+-][0-9]{1,2})?)")


def class_names(labels: Iterable[str], notes: Notes) -> dict[str, str]:
    """Map each spelling to its class's name: the commonest spelling, or the plain whole number."""
    counts = Counter(labels)
    spellings = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label.swapcase())):
        spellings[class_key(label)].append(label)
    # Brackets go if another spelling has none: a test file may show only lists of one label.
    names = {
        label: key if _whole_number(key) else min(group, key=lambda name: name.startswith("["))
        for key, group in spellings.items()
        for label in group
    }
    for label, name in sorted(names.items()):
        if label != name:
            notes.count("spellings of labels, merged", f"'{label}' into '{name}'")
    return names


@lru_cache(maxsize=1 << 14)  # a million rows have only a few labels
def class_key(label: str) -> str:
    """Return what the spellings of one class have in common."""
    key = re.sub(r"^\[([^\]]+)\]$", r"\1", unicodedata.normalize("NFKC", label).casefold())
    key = key.replace("\N{MINUS SIGN}", "-").rstrip(".") or key
    return _whole_number(key) or key


def _whole_number(text: str) -> str | None:
    if not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text.replace(",", "."))
    return str(int(number)) if number == int(number) else None


def choose_categories(sizes: Mapping[str, int], wanted: int | str | list[str]) -> list[str]:
    """Return the listed categories, or the `wanted` largest, or "all", largest first."""
    if not sizes:
        raise TermKernelError("No training document has a category.")
    if isinstance(wanted, list):
        for name in wanted:
            if name not in sizes:
                raise TermKernelError(
                    f"corpus.categories: no training document has '{name}'. {suggest(name, sizes)}"
                )
        return wanted
    if isinstance(wanted, int) and wanted > len(sizes):
        raise TermKernelError(
            f"corpus.categories: {wanted} is more than the {len(sizes)} of the training documents."
        )
    ranked = sorted(sizes, key=lambda name: (-sizes[name], name))
    return ranked[:wanted] if isinstance(wanted, int) else ranked


def label_matrix(labels: Sequence[Sequence[str]], categories: Sequence[str]) -> np.ndarray:
    column_of = {name: column for column, name in enumerate(categories)}
    matrix = np.zeros((len(labels), len(categories)), bool)
    for row, names in enumerate(labels):
        for name in names:
            if name in column_of:
                matrix[row, column_of[name]] = True
    return matrix
