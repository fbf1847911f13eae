"""Printing results, notes and warnings, so that no text of the user's steers the terminal."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TextIO

from termkernel.control_characters import visible
from termkernel.errors import TermKernelWarning
from termkernel.io.notes import counted


def show(*lines: object) -> None:
    """On standard output."""
    say(map(str, lines), stream=sys.stdout)


def say(notes: Iterable[str], warnings: Iterable[str] = (), stream: TextIO | None = None) -> None:
    """On standard error, unless another `stream` is given."""
    lines = [*notes, *(f"Warning: {warning}" for warning in warnings)]
    (stream or sys.stderr).writelines(f"{visible(line)}\n" for line in lines)


@dataclass
class _Closing:
    """What a command says after its result."""

    read: str = ""
    notes: Sequence[str] = ()
    warnings: list[str] = field(default_factory=list)
    stream: TextIO | None = None


_closing: ContextVar[_Closing | None] = ContextVar("closing", default=None)


@contextmanager
def result_first(verbose: bool) -> Iterator[None]:
    """Hold back what was read until the command has printed its result, or has failed."""
    token = _closing.set(closing := _Closing())
    try:
        yield
    finally:
        _closing.reset(token)
        lines = [closing.read, *closing.notes]
        if closing.notes and not verbose:
            notes = counted(len(closing.notes), "note")
            lines = [f"{closing.read} --verbose shows {notes} on that."]
        with suppress(OSError):  # the command's own error is the one to report
            sys.stdout.flush()
        say(filter(None, lines), closing.warnings, closing.stream)


def say_what_was_read(
    line: str, notes: Sequence[str], warnings: Iterable[str], stream: TextIO | None = None
) -> None:
    """One line and the warnings, within `result_first`. The notes are for --verbose."""
    closing = _closing.get()
    assert closing
    closing.read, closing.notes, closing.stream = line, notes, stream
    closing.warnings += warnings


@contextmanager
def printing_warnings(last: bool = False) -> Iterator[None]:
    """Print each of the library's warnings as a plain line, whatever Python's filters say.

    With `last`, they follow the result, among those on what was read.
    """
    closing = _closing.get() if last else None
    print_it = closing.warnings.append if closing else lambda warning: say([], [warning])
    with warnings.catch_warnings():
        warnings.simplefilter("always", TermKernelWarning)
        show_others = warnings.showwarning

        def show_warning(message: Any, category: type[Warning], *more: Any, **named: Any) -> None:
            if issubclass(category, TermKernelWarning):
                print_it(str(message))
            else:
                show_others(message, category, *more, **named)

        warnings.showwarning = show_warning
        yield
