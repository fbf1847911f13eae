"""What a job asks of a cluster. docs/workflow.md has the measurements behind the figures."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from termkernel.config.method import Method
from termkernel.learners.registry import find_learner
from termkernel.workflow.plan import Plan
from termkernel.workflow.suite import Suite

Request = Callable[[Any, Any, int], int]  # of the wildcards, the input files and the attempt
TRAINING_MB = 700  # for the libraries, whatever the learner
FEWEST_FOR_THREADS = 20_000


def growing(base: float, per_input_mb: float = 0, of: str = "") -> Request:
    """Ask in proportion to the input files that end in `of`, and twice as much on each retry."""

    def request(wildcards: Any, input: Any, attempt: int) -> int:
        files = (Path(file) for file in input if file.endswith(of))
        megabytes = sum(file.stat().st_size for file in files if file.exists()) / 1e6
        return round((base + per_input_mb * megabytes) * 2 ** (attempt - 1))

    return request


class Training:
    """Training grows with the sample: the kernel cache in memory, and its square in time."""

    def __init__(self, suite: Suite) -> None:
        self._cell = suite.per_corpus(_cell)

    def threads(self, wildcards: Any) -> int:
        """Smaller cells are better run side by side."""
        return 4 if self._cell(wildcards)[2] >= FEWEST_FOR_THREADS else 1

    def mem_mb(self, wildcards: Any, input: Any, attempt: int) -> int:
        plan, method, documents = self._cell(wildcards)
        own = find_learner(method.learner).memory_mb(documents, plan.settings.svm.cache_size)
        return growing(TRAINING_MB + own, 20, ".npz")(wildcards, input, attempt)

    def runtime(self, wildcards: Any, input: Any, attempt: int) -> int:
        plan, method, documents = self._cell(wildcards)
        fits = plan.extent.categories * plan.settings.repeats * plan.extent.folds
        if tune := method.tune:
            fits *= 1 + tune["folds"] * max(1, len(tune["C"])) * max(1, len(tune["sigma_factor"]))
        seconds = 0.2 + len(method.views) * (documents / 5000) ** 2
        seconds *= find_learner(method.learner).relative_time
        return growing(5 + fits * seconds / 60)(wildcards, input, attempt)


def _cell(plan: Plan, method: str, size: str) -> tuple[Plan, Method, int]:
    defined = plan.methods[method]
    return plan, defined, defined.parameters.get("max_unlabelled", 0) + plan.documents(size)
