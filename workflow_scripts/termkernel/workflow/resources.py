"""What a job asks of a cluster. docs/workflow.md has the measurements behind the figures."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from termkernel.workflow.plan import Plan

Request = Callable[[Any, Any, int], int]  # of the wildcards, the input files and the attempt
REUTERS_TRAINING_DOCUMENTS = {"ModApte": 9603, "ModLewis": 13_625, "ModHayes": 20_856}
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

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def threads(self, wildcards: Any) -> int:
        """Smaller cells are better run side by side."""
        return 4 if self._documents(wildcards) >= FEWEST_FOR_THREADS else 1

    def mem_mb(self, wildcards: Any, input: Any, attempt: int) -> int:
        cache = min(self._plan.settings.svm.cache_size, 4 * self._documents(wildcards) ** 2 / 1e6)
        if self._plan.methods[wildcards.method].learns_shares:  # it holds the whole kernel, twice
            cache = min(16 * self._documents(wildcards) ** 2 / 1e6, 2000)
        return growing(700 + cache, 20, ".npz")(wildcards, input, attempt)

    def runtime(self, wildcards: Any, input: Any, attempt: int) -> int:
        plan, method = self._plan, self._plan.methods[wildcards.method]
        wanted = plan.settings.corpus.categories
        on_reuters = wanted if isinstance(wanted, int) else 120 if wanted == "all" else len(wanted)
        fits = len(plan.overview.get("categories", range(on_reuters))) * plan.settings.repeats
        fits *= plan.overview.get("folds", 1) * (20 if method.learner == "tsvm" else 1)
        if tune := method.tune:
            fits *= 1 + tune["folds"] * max(1, len(tune["C"])) * max(1, len(tune["sigma_factor"]))
        seconds = 0.2 + len(method.views) * (self._documents(wildcards) / 5000) ** 2
        return growing(5 + fits * seconds / 60)(wildcards, input, attempt)

    def _documents(self, wildcards: Any) -> int:
        plan = self._plan
        whole = plan.overview.get("training_documents")
        whole = whole or REUTERS_TRAINING_DOCUMENTS[plan.settings.corpus.split]
        unlabelled = plan.methods[wildcards.method].parameters.get("max_unlabelled", 0)
        return unlabelled + (whole if wildcards.size == "all" else int(wildcards.size))
