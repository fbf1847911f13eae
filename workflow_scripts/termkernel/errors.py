"""The one error that is the user's to mend, and the one warning."""

import difflib
import inspect
import warnings
from collections.abc import Iterable

from termkernel.control_characters import visible


class TermKernelError(ValueError):
    """Bad input or settings. The message names the cause and is shown without a traceback."""

    def __str__(self) -> str:
        return visible(super().__str__())


class NoLabelsError(TermKernelError):
    """The data has no labels, which a caller may know how to do without."""


class TermKernelWarning(UserWarning):
    """Something about the user's data that they should know. A command prints it."""


def warn(message: str) -> None:
    """Issue a warning that points at the user's own line, however deep in the library it arose."""
    level = 1
    frame = inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).startswith(("termkernel.", "contextlib")):
        level = level + 1
        frame = frame.f_back
    warnings.warn(visible(message), TermKernelWarning, stacklevel=level)


def missing_extra(who_needs: str, extra: str) -> TermKernelError:
    command = f'pip install ".[{extra}]"'
    return TermKernelError(
        f'{who_needs} the extra "{extra}". In termkernel\'s checkout, run: {command}'
    )


def suggest(word: object, choices: Iterable[str], most: int = 20) -> str:
    """Return a sentence that names the nearest choice, or lists the choices if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(word).casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    return f"Choose from {', '.join(names[:most])}{', ...' if len(names) > most else ''}."
