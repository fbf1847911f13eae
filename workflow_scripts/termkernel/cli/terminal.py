"""Printing results, notes and warnings, so that no text of the user's steers the terminal."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from termkernel.control_characters import visible
from termkernel.errors import TermKernelWarning


def show(*lines: object) -> None:
    """On standard output."""
    say(map(str, lines), stream=sys.stdout)


def say(notes: Iterable[str], warnings: Iterable[str] = (), stream: TextIO | None = None) -> None:
    """On standard error, unless another `stream` is given."""
    lines = [*notes, *(f"Warning: {warning}" for warning in warnings)]
    (stream or sys.stderr).writelines(f"{visible(line)}\n" for line in lines)


@contextmanager
def printing_warnings(stream: TextIO | None = None) -> Iterator[None]:
    """Print each of the library's warnings as a plain line, whatever Python's filters say."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", TermKernelWarning)
        show_others = warnings.showwarning

        def show_warning(message: Any, category: type[Warning], *more: Any, **named: Any) -> None:
            if issubclass(category, TermKernelWarning):
                say([], [str(message)], stream)
            else:
                show_others(message, category, *more, **named)

        warnings.showwarning = show_warning
        yield
