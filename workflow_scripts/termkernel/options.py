"""How a message names an option: as a flag, as a key of the settings, or as a Python argument."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Interface = Literal["command", "settings", "function", "read"]  # the last is a function too

# The flags that are also keys of `corpus` in a config.
READING_OPTIONS = (
    "text",
    "label",
    "test",
    "split_column",
    "id_column",
    "group_column",
    "separator",
    "encoding",
    "sheet",
    "quote",
    "no_header",
    "skip_rows",
    "unlabelled",
    "coders",
    "classes",
    "multi_label",
    "column",
    "vectors",
)

_interface: ContextVar[Interface | None] = ContextVar("interface", default=None)


@contextmanager
def called_through(interface: Interface) -> Iterator[None]:
    """Say how the user has called us. The outermost caller decides, and the default is a command.

    It is a decorator too.
    """
    token = _interface.set(_interface.get() or interface)
    try:
        yield
    finally:
        _interface.reset(token)


def kind_option(column: str, kind: str) -> str:
    """How the user would say that a column is of this kind."""
    if _interface.get() == "function":
        return f"kinds={{{column!r}: {kind!r}}}"
    return option("column", f"{column}:{kind}")


def option(name: str, value: object = None) -> str:
    """Spell the option, with a value to give it if there is one, as the user would write it."""
    interface = _interface.get()
    is_setting = name in READING_OPTIONS
    if interface == "settings" and is_setting:
        return f"corpus.{name}" if value is None else f"corpus={{{name!r}: {value!r}}}"
    if interface in ("function", "settings", "read"):
        return f"the argument {name}" if value is None else f"{name}={value!r}"
    words = [f"--{name.replace('_', '-')}"]
    if value is not None and value is not True:
        words.append('"\'"' if value == "'" else shlex.quote(str(value)))
    if is_setting:
        words.append(f"(corpus.{name})")
    return " ".join(words)
