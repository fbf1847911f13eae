"""Finding a weighting by its name, or in a user's file."""

import importlib
import pkgutil
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from termkernel.errors import TermKernelError, suggest
from termkernel.weighting import scores


class Scorer(NamedTuple):
    """A scoring function, and how it is used unless a method says otherwise."""

    score: Callable[..., Any]
    form: str = "plain"
    pool: str | None = None
    representation: str = "tf"  # what the `product` form multiplies


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(scores.__path__)]


def module_name(name: str) -> str:
    if name not in names():
        raise TermKernelError(f"Unknown weighting '{name}'. {suggest(name, names())}")
    return f"{scores.__name__}.{name}"


def plugin_file(weighting: str) -> Path | None:
    """The file of a `file.py:function` weighting; None for a name."""
    file, colon, _ = weighting.rpartition(":")
    return Path(file).expanduser() if colon else None


def find_scorer(weighting: str | Callable[..., Any]) -> Scorer:
    if callable(weighting):
        return Scorer(weighting)
    if file := plugin_file(weighting):
        return Scorer(_load_plugin(file, weighting.rpartition(":")[2]))
    module = importlib.import_module(module_name(weighting))
    pool, representation = getattr(module, "POOL", None), getattr(module, "REPRESENTATION", "tf")
    return Scorer(module.score, module.FORM, pool, representation)


def _load_plugin(file: Path, function: str) -> Callable[..., Any]:
    if not file.is_file():
        raise TermKernelError(f"The weighting file {file} does not exist.")
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    try:
        namespace = runpy.run_path(str(file))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f", line {f.lineno}" for f in frames if f.filename == str(file)][-1:])
        raise TermKernelError(f"{file}{line}: {type(error).__name__}: {error}") from error
    functions = {name: item for name, item in namespace.items() if callable(item)}
    if function not in functions:
        raise TermKernelError(
            f"{file} has no function '{function}'. {suggest(function, functions)}"
        )
    return functions[function]
