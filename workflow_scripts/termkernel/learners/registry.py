"""Finding a learner by the name that a definition gives it.

A learner is a module of this folder, or a package in it with a module `learner.py`.
"""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

from termkernel.learners.protocol import Learner
from termkernel.plugins import is_own

OWN_ESTIMATOR = "own"  # of a definition with `estimator`, or with a function as its `learner`
_NOT_LEARNERS = {"protocol", "registry"}


def learner_names() -> list[str]:
    return sorted(_modules().keys() - {OWN_ESTIMATOR})


def learner_module(name: str) -> str:
    return f"{__package__}.{_modules()[OWN_ESTIMATOR if is_own(name) else name]}"


def find_learner(name: str) -> Learner:
    module = importlib.import_module(learner_module(name))
    if not hasattr(module, "LEARNER"):
        raise TypeError(f"{module.__name__} has no LEARNER. Keep helpers in a learner's package.")
    return module.LEARNER


@cache
def _modules() -> dict[str, str]:
    found = {}
    for _, name, is_package in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if name not in _NOT_LEARNERS and not name.startswith("_"):
            found[name] = f"{name}.learner" if is_package else name
    return found
