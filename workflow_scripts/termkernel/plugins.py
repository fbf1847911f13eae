"""Functions in a user's own file, named as `file.py:function`."""

import logging
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from termkernel.errors import TermKernelError, suggest

log = logging.getLogger(__name__)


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


def load_plugin(name: str, of: str) -> Callable[..., Any]:
    file, function = existing_file(name, of), name.rpartition(":")[2]
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    try:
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
