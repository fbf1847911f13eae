"""Finding a learner by the name that a definition gives it."""

import importlib
import pkgutil
from pathlib import Path

from termkernel.learners.protocol import Learner

OWN_ESTIMATOR = "own"  # the learner of a definition with `estimator`, which `learner` cannot name
_MODULES = {"mix": "auto.learner"}  # where the two names differ
_NOT_LEARNERS = {"parameters", "protocol", "registry"}


def learner_names() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    found = {module.name for module in modules if not module.ispkg}
    return sorted({*found, *_MODULES} - _NOT_LEARNERS - {OWN_ESTIMATOR})


def learner_module(name: str) -> str:
    return f"{__package__}.{_MODULES.get(name, name)}"


def find_learner(name: str) -> Learner:
    return importlib.import_module(learner_module(name)).LEARNER
