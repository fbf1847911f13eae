"""Printing on a terminal whose encoding may lack some characters."""

import io
import sys


def tolerate_any_text() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
