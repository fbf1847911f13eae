"""Bytes to text, for every file and pipe that a user hands over."""

import codecs
import io
import re
from typing import Any

import chardet

from termkernel.errors import TermKernelError
from termkernel.options import option

MARKED = ("utf-8-sig", "utf-16", "utf-32")  # these begin with a byte-order mark
# The encoding is judged from this much, so that a table of any length can be streamed.
FILE_WINDOW = 1 << 24
PIPE_WINDOW = 1 << 16
# chardet obeys a <meta charset=...> that a cell merely quotes, so it is shown none.
_DECLARATION = re.compile(rb"(?i)charset|coding")


def decoded(stream: Any, encoding: str | None = None) -> io.TextIOWrapper:
    """Decode strictly, and leave line ends alone. Only a byte-order mark overrules `encoding`."""
    window = FILE_WINDOW if stream.seekable() else PIPE_WINDOW
    buffered = io.BufferedReader(stream, window + 1)
    era = chardet.EncodingEra.MODERN_WEB
    sample = _DECLARATION.sub(b"", buffered.peek())
    found = chardet.detect(sample, encoding_era=era, max_bytes=window)["encoding"]
    found = codecs.lookup(found or "ascii").name.replace("ascii", "utf-8")
    try:
        return io.TextIOWrapper(
            buffered, encoding if encoding and found not in MARKED else found, newline=""
        )
    except LookupError:
        raise TermKernelError(
            f"{option('encoding')}: '{encoding}' is not an encoding. Examples are utf-8, "
            "utf-16, windows-1252 and shift-jis."
        ) from None
