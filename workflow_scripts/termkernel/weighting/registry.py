"""Finding a weighting by its name, or in a user's file."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from termkernel.errors import TermKernelError, suggest
from termkernel.plugins import OwnFunction
from termkernel.weighting import scores
from termkernel.weighting.settings import Weighting


class Scorer(NamedTuple):
    """A scoring function, and how it is used unless a method says otherwise."""

    score: Callable[..., Any]
    form: str = "plain"
    pool: str | None = None
    representation: str = "tf"  # what the `product` form multiplies
    is_separable: bool = False  # whether a category's scores need no other category's counts


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(scores.__path__)]


def module_name(name: str) -> str:
    if name not in names():
        raise TermKernelError(f"Unknown weighting '{name}'. {suggest(name, names())}")
    return f"{scores.__name__}.{name}"


def weighting_by(
    score: str | OwnFunction, form: str = "auto", pool: str | None = "auto", **others: Any
) -> Weighting:
    """With the score's own form and pool in place of auto."""
    usual = find_scorer(score)
    form = usual.form if form == "auto" else form
    return Weighting(score, form, usual.pool if pool == "auto" else pool, **others)


def find_scorer(score: str | OwnFunction) -> Scorer:
    if isinstance(score, OwnFunction):
        return Scorer(partial(_own_scores, score))
    module = importlib.import_module(module_name(score))
    pool = getattr(module, "POOL", None)
    representation = getattr(module, "REPRESENTATION", "tf")
    is_separable = getattr(module, "IS_SEPARABLE", True)
    return Scorer(module.score, module.FORM, pool, representation, is_separable)


def _own_scores(function: OwnFunction, counts: Any) -> Any:
    return function.checked(function(counts), counts.inside_with.shape, "categories × terms")
