"""Limits, set well above real use, so that a wrong file is refused before memory runs out."""

from termkernel.errors import TermKernelError

MAX_CORPUS_BYTES = 2_000_000_000
MAX_DOCUMENT_CHARACTERS = 5_000_000
MAX_CLASSES = 5_000
MAX_LABEL_CHARACTERS = 300


def check_corpus_size(name: str, size: int) -> None:
    if size > MAX_CORPUS_BYTES:
        raise TermKernelError(
            f"{name} holds more than the limit of {MAX_CORPUS_BYTES / 1e9:g} GB. "
            "Use a sample or a part of it."
        )


def too_long(place: str) -> TermKernelError:
    return TermKernelError(
        f"{place}: longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters for a document."
    )
