"""The lines of a text file, and the formats that have one document on each."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TextIO

from termkernel.errors import TermKernelError
from termkernel.io import limits
from termkernel.io.notes import Notes
from termkernel.io.table import Row, Table
from termkernel.options import option

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)")
_ACCENTED_WORD = re.compile(r"\w{0,12}[^\0-\x7f]\w{0,12}")


class NotTextError(TermKernelError):
    """The bytes are not text in the encoding that was found or named."""


def read_lines(text: TextIO, notes: Notes) -> Iterator[str]:
    """Yield the lines with their ends, and note any encoding but UTF-8 with a word to judge by."""
    number = 0
    longest = limits.MAX_DOCUMENT_CHARACTERS
    to_note = not text.encoding.lower().startswith(("utf-8", "utf8"))
    try:
        for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
            if len(line) > longest:
                raise limits.too_long(f"{notes.name}, line {number}")
            if to_note and (not line.isascii() or text.encoding.startswith("utf")):
                to_note = False
                word = _ACCENTED_WORD.search(line)
                doubt = word and f"; if {word[0]!r} looks wrong, set {option('encoding')}"
                notes.add(f"read as {text.encoding}{doubt or ''}")
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        raise NotTextError(
            f"{notes.name}, line {number + 1}: not {text.encoding} text. If it is a text file, "
            f"save it as UTF-8, or name its encoding with {option('encoding')}."
        ) from None


def plain_table(lines: Iterator[str], notes: Notes) -> Table:
    notes.add("read as plain text, one document on each line")
    rows = (Row(number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
    return Table(notes.name, ["text"], rows, notes, plain=True)


def fasttext_table(lines: Iterator[str], notes: Notes) -> Table:
    notes.add("read in fastText's format")
    rows = (
        Row(n, [FASTTEXT_LABEL.sub("", line).strip(), FASTTEXT_LABEL.findall(line) or None])
        for n, line in enumerate(lines, 1)
    )
    return Table(notes.name, ["text", "label"], rows, notes)
