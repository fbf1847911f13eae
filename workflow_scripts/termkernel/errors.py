"""The one error that is the user's to mend."""

import difflib
from collections.abc import Iterable


class TermKernelError(ValueError):
    """Bad input or settings. The message names the cause and is shown without a traceback."""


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
