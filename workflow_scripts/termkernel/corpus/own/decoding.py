"""Bytes to lines of text. Decoding is strict, and a guessed encoding is noted."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO

from termkernel.corpus.own import limits
from termkernel.corpus.own.notes import Notes
from termkernel.errors import TermKernelError

_BLOCK_BYTES = 1 << 16
_LONGEST_LINE_BYTES = 4 * limits.MAX_DOCUMENT_CHARACTERS
_WESTERN = "windows-1252"
_MARKS = {  # UTF-32 comes first, as its mark begins with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_CODE_PAGES = [*(f"cp{page}" for page in range(1250, 1258)), "cp932", "cp949", "gb18030", "big5"]
# Runs of high bytes mean another script; the others are unassigned, or signs inside a word.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]|[a-z][\xb3\xb9\xbe\xbf][a-z]")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_ADVICE = "Save it as UTF-8, or name its encoding with --encoding (corpus.encoding)."


class NotTextError(TermKernelError):
    """The bytes are not text in any encoding."""


def read_lines(stream: BinaryIO, name: str, encoding: str | None, notes: Notes) -> Iterator[str]:
    """Yield the lines of a file or a pipe, with their line ends."""
    head = _block(stream)
    seekable = stream.seekable()
    start = stream.tell() if seekable else 0
    rest: Iterable[bytes] = iter(partial(_block, stream), b"") if seekable else ()
    marked = next((codec for mark, codec in _MARKS.items() if head.startswith(mark)), None)
    codec = marked or encoding or _guess(head, rest, name)
    guessed = not (marked or encoding) and codec != "utf-8"
    if seekable:
        stream.seek(start)
    try:
        text = io.TextIOWrapper(io.BufferedReader(_Rejoined(head, stream)), codec, newline="")
    except LookupError:
        raise TermKernelError(
            f"--encoding (corpus.encoding): '{codec}' is not an encoding. Examples are utf-8, "
            "utf-16, windows-1252 and shift-jis."
        ) from None

    number, noted = 0, False
    longest = limits.MAX_DOCUMENT_CHARACTERS
    try:
        for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
            if len(line) > longest:
                raise limits.too_long(f"{name}, line {number}")
            if guessed and not line.isascii():
                if codec == _WESTERN and _is_utf8(line.encode(codec)):
                    raise TermKernelError(
                        f"{name}, line {number}: this line is UTF-8, but others are not. {_ADVICE}"
                    )
                if not noted:
                    noted = True
                    notes.add(_guess_note(codec, line))
            yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        raise TermKernelError(f"{name}, line {number + 1}: not valid {codec}. {_ADVICE}") from None


def _guess(head: bytes, rest: Iterable[bytes], name: str) -> str:
    if b"\0" in head and (head.count(0) > len(head) / 100 or not _is_utf8(head)):
        codec = _detect(head[:_BLOCK_BYTES], _WIDE)
        if codec is None:
            raise NotTextError(f"{name} is not a text file.")
        return codec
    blocks = (block for block in chain([head], rest) if not block.isascii())
    lines = [line for block in islice(blocks, 4) for line in block.splitlines()]
    telling = [line for line in lines if not line.isascii() and len(line) < _LONGEST_LINE_BYTES]
    if 2 * sum(map(_is_utf8, telling)) >= len(telling):
        return "utf-8"
    sample = b"\n".join(telling)
    # The detector takes Western text with few accents for Central European or Japanese.
    if 10 * len(_NOT_WESTERN.findall(sample)) <= len(_HIGH_BYTES.findall(sample)):
        return _WESTERN
    return _detect(sample, _CODE_PAGES) or _WESTERN


def _block(stream: BinaryIO) -> bytes:
    """Read on to the end of a line, so that no UTF-8 character is cut in two."""
    return stream.read(_BLOCK_BYTES) + stream.readline(_LONGEST_LINE_BYTES)


def _detect(sample: bytes, candidates: list[str]) -> str | None:
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
    return best.encoding if best else None


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _guess_note(codec: str, line: str) -> str:
    example = re.findall(r"\w{0,12}[^\0-\x7f]\w{0,12}", line)[0]
    return (
        f"not UTF-8, so read as {codec}; if {example!r} looks wrong, "
        "set --encoding (corpus.encoding)"
    )


class _Rejoined(io.RawIOBase):
    """A stream with its head put back, since a pipe cannot be rewound."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
