"""Functions in a user's own file, named as `file.py:function`."""

import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from termkernel.errors import TermKernelError, suggest

log = logging.getLogger(__name__)

_IMPORTED: dict[str, Path] = {}  # the user's modules, each with its folder


def plugin_file(name: str) -> Path | None:
    """None for a name without a file."""
    file, colon, _ = name.rpartition(":")
    return Path(file).expanduser() if colon else None


def is_own(part: object) -> bool:
    """Whether it is the user's function, and no name of ours."""
    return callable(part) or (isinstance(part, str) and plugin_file(part) is not None)


def existing_file(name: str, of: str) -> Path:
    if not (file := plugin_file(name)):
        raise TermKernelError(f"The {of} '{name}' should be a file and a function: mine.py:build")
    if not file.is_file():
        raise TermKernelError(f"The {of} file {file} does not exist.")
    return file


@contextmanager
def _module(file: Path) -> Iterator[ModuleType]:
    """A new one, which imports the modules beside it, and not their namesakes beside another."""
    folder = file.parent
    module = ModuleType(file.stem)
    module.__file__ = str(file)
    for name in [name for name, origin in _IMPORTED.items() if origin != folder]:
        sys.modules.pop(name, None)
        del _IMPORTED[name]
    before = set(sys.modules)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # its functions may import later
    spec = find_spec(file.stem) if file.stem.isidentifier() else None
    if spec and spec.origin == str(file):  # pickle looks there, unless another module has the name
        module.__spec__, sys.modules[file.stem] = spec, module
    sys.path.insert(0, str(folder))
    try:
        yield module
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:
            top = folder / name.partition(".")[0]
            origin = Path(getattr(sys.modules[name], "__file__", None) or "")
            if origin == top.with_suffix(".py") or origin.is_relative_to(top):
                _IMPORTED[name] = folder


def load_plugin(name: str, of: str) -> Callable[..., Any]:
    file = existing_file(name, of)
    function = name.rpartition(":")[2]
    try:
        with _module(file.resolve()) as module:
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        log.debug("%s cannot be loaded.", file, exc_info=True)
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f", line {f.lineno}" for f in frames if f.filename == str(file)][-1:])
        raise TermKernelError(f"{file}{line}: {type(error).__name__}: {error}") from error
    functions = {name: item for name, item in vars(module).items() if callable(item)}
    if function not in functions:
        raise TermKernelError(
            f"{file} has no function '{function}'. {suggest(function, functions)}"
        )
    return functions[function]
