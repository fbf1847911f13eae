"""The options for reading data, and how a message names an option.

An option is declared here and nowhere else. It is then a key of `corpus` in a config, a flag of
each command in its scope, and a keyword of `termkernel.read`.
"""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal

Interface = Literal["command", "settings", "function", "read"]  # the last is a function too


class Scope(IntEnum):
    """What a command reads. It has the options of its own scope, and of those above it here."""

    ROWS = 0
    MACHINE_LABELS = 1
    LABELS = 2
    TRAINING = 3
    TEST_SPLIT = 4


def _option(default: Any, scope: Scope, metavar: str, help: str) -> Any:
    return field(default=default, metadata={"scope": scope, "metavar": metavar, "help": help})


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about their files."""

    text: Sequence[str] = _option(
        (), Scope.ROWS, "COLUMN", "The text. Repeat it to join several columns."
    )
    label: Sequence[str] = _option(
        (), Scope.LABELS, "COLUMN", "The labels. Repeat it for 0/1 columns, or for coders."
    )
    machine_label: str | None = _option(
        None, Scope.MACHINE_LABELS, "COLUMN", "The labels of a language model, or of a rule."
    )
    column: Sequence[str] = _option(
        (), Scope.TRAINING, "NAME", "A further column to learn from, or NAME:KIND. Repeatable."
    )
    vectors: str | None = _option(
        None, Scope.ROWS, "FILE|COLUMN", "A .npy file with a vector for each row, or a column."
    )
    classes: Any = _option(
        None, Scope.LABELS, "FILE", "The classes: a name on each line, or a table of them."
    )
    class_column: str | None = _option(
        None, Scope.LABELS, "COLUMN", "In that table: the classes' names."
    )
    description_column: Sequence[str] = _option(
        (), Scope.LABELS, "COLUMN", "In that table: their descriptions. Repeatable."
    )
    test: str | None = _option(
        None, Scope.TEST_SPLIT, "DATA", "A second file with the test documents."
    )
    split_column: str | None = _option(
        None, Scope.TEST_SPLIT, "COLUMN", "A column that says train or test."
    )
    id_column: str | None = _option(None, Scope.ROWS, "COLUMN", "A column that names the rows.")
    group_column: str | None = _option(
        None, Scope.LABELS, "COLUMN", "A column, such as the customer, whose rows stay together."
    )
    separator: str | None = _option(
        None, Scope.LABELS, "TEXT", "What stands between labels in one cell."
    )
    unlabelled: Sequence[str] = _option(
        (),
        Scope.LABELS,
        "MARK",
        'A mark for "no label", such as -1. Give the word blank if only empty cells mean that.',
    )
    multi_label: bool = _option(
        False, Scope.TRAINING, "", "A text may have several labels or none, though no row shows it."
    )
    coders: bool = _option(
        False, Scope.LABELS, "", "Each file, or each label column, is another coder's."
    )
    encoding: str | None = _option(
        None, Scope.ROWS, "NAME", "The files' encoding, if it is not detected correctly."
    )
    sheet: str | None = _option(None, Scope.ROWS, "NAME", "The sheet of an xlsx file.")
    quote: str | None = _option(
        None, Scope.ROWS, "CHAR", 'The sign around cells, or none, if it is not ".'
    )
    no_header: bool = _option(
        False, Scope.ROWS, "", "The first row is data. The columns are then 1, 2, ..."
    )
    skip_rows: int = _option(
        0, Scope.ROWS, "N", "Rows under the header that are no data, as in a survey."
    )

    @property
    def has_fields(self) -> bool:
        return bool(self.column or self.vectors)

    @property
    def vector_file(self) -> Path | None:
        """`vectors` names either a column or a file."""
        is_file = self.vectors and self.vectors.lower().endswith(".npy")
        return Path(str(self.vectors)).expanduser() if is_file else None

    @property
    def coder_columns(self) -> Sequence[str]:
        return self.label if self.coders and len(self.label) > 1 else ()


READING_OPTIONS = {each.name: each for each in fields(ReadOptions)}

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


def takes_files() -> bool:
    """Whether the user's rows came from files, and not as X and y."""
    return _interface.get() != "function"


def kind_option(column: str, kind: str) -> str:
    """How the user would say that a column is of this kind."""
    if _interface.get() == "function":
        return f"kinds={{{column!r}: {kind!r}}}"
    return option("column", f"{column}:{kind}")


def setting(name: str, value: object) -> str:
    """For a reading option that a function on X and y has no argument for."""
    if _interface.get() == "function":
        return f"config={{'corpus': {{{name!r}: {value!r}}}}}"
    return option(name, value)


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
