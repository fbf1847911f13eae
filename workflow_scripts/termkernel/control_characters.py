"""Keeping users' text as text on a terminal, a page or a figure."""

import re

# What a terminal obeys or XML forbids, and the two marks that reverse the text after them.
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Spell each control character out as Python does, except for tabs and the ends of lines."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
