"""Turning the corpus's bytes and character references into plain text."""

import html
import re

# Narrower than html.unescape alone, which would find a cent sign in "dollars&cents".
REFERENCE = re.compile(r"&(?:#\d{1,7}|lt|gt|amp|quot|apos);")


def decode(data: bytes) -> str:
    """Read the original's Latin-1, or the UTF-8 that an edited copy is likely to be in."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def plain_text(marked_up: str) -> str:
    """Decode references, putting a space for each of the newswire's control characters."""
    return REFERENCE.sub(lambda reference: html.unescape(reference[0]) or " ", marked_up).strip()
