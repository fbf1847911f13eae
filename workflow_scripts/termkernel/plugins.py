"""Functions in a user's own file, named as `file.py:function`."""

import logging
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from termkernel.errors import TermKernelError, suggest

log = logging.getLogger(__name__)

_IMPORTED: dict[str, Path] = {}  # the user's modules, each with its folder


def plugin_file(name: str) -> Path | None:
    """None for a name without a file."""
    file, colon, _ = name.rpartition(":")
    return Path(file).expanduser() if colon else None


def existing_file(name: str, of: str) -> Path:
    if not (file := plugin_file(name)):
        raise TermKernelError(f"The {of} '{name}' should be a file and a function: mine.py:build")
    if not file.is_file():
        raise TermKernelError(f"The {of} file {file} does not exist.")
    return file


@contextmanager
def _beside(folder: Path) -> Iterator[None]:
    """Let a file import the modules beside it, and not those of the same name beside another."""
    for name in [name for name, origin in _IMPORTED.items() if origin != folder]:
        sys.modules.pop(name, None)
        del _IMPORTED[name]
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # its functions may import later
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            origin = Path(getattr(sys.modules[name], "__file__", None) or "")
            if origin == top.with_suffix(".py") or origin.is_relative_to(top):
                _IMPORTED[name] = folder


def load_plugin(name: str, of: str) -> Callable[..., Any]:
    file, function = existing_file(name, of), name.rpartition(":")[2]
    try:
        with _beside(file.resolve().parent):
            namespace = runpy.run_path(str(file))
    except Exception as error:
        log.debug("%s cannot be loaded.", file, exc_info=True)
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f", line {f.lineno}" for f in frames if f.filename == str(file)][-1:])
        raise TermKernelError(f"{file}{line}: {type(error).__name__}: {error}") from error
    functions = {name: item for name, item in namespace.items() if callable(item)}
    if function not in functions:
        raise TermKernelError(
            f"{file} has no function '{function}'. {suggest(function, functions)}"
        )
    return functions[function]
