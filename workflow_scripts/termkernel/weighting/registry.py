"""Finding a weighting by its name, or in a user's file."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any, NamedTuple

from termkernel.errors import TermKernelError, suggest
from termkernel.plugins import load_plugin, plugin_file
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


def find_scorer(weighting: str | Callable[..., Any]) -> Scorer:
    if callable(weighting):
        return Scorer(weighting)
    if plugin_file(weighting):
        return Scorer(load_plugin(weighting, "weighting"))
    module = importlib.import_module(module_name(weighting))
    pool = getattr(module, "POOL", None)
    representation = getattr(module, "REPRESENTATION", "tf")
    return Scorer(module.score, module.FORM, pool, representation)
