"""What a job asks of a cluster.

The figures are estimates. Every run records what its jobs took in the outdir's work/benchmarks/.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from termkernel.config.method import Method
from termkernel.learners.registry import find_learner
from termkernel.parameters import SemiSupervised
from termkernel.workflow.plan import Plan
from termkernel.workflow.suite import Suite

Request = Callable[[Any, Any, int], int]  # of the wildcards, the input files and the attempt
TRAINING_MB = 700  # for the libraries, whatever the learner
FEWEST_FOR_THREADS = 20_000


def growing(base: float, per_input_mb: float = 0, of: str = "") -> Request:
    """Ask in proportion to the input files that end in `of`, and twice as much on each retry."""

    def request(wildcards: Any, input: Any, attempt: int) -> int:
        megabytes = sum(size for file, size in _sizes(input).items() if file.endswith(of))
        return round((base + per_input_mb * megabytes) * 2 ** (attempt - 1))

    return request


def growing_with_one_cell(base: float, per_input_mb: float) -> Request:
    """For a job that holds the documents, and reads the decisions one file at a time."""

    def request(wildcards: Any, input: Any, attempt: int) -> int:
        sizes = _sizes(input)
        megabytes = sizes[input.documents] + sizes[input.decisions[0]]
        return round((base + per_input_mb * megabytes) * 2 ** (attempt - 1))

    return request


def _sizes(input: Any) -> dict[str, float]:
    """In megabytes. Only Snakemake can ask a storage, and it cannot do so in a dry run."""
    if any(file.is_storage for file in input):
        return dict(zip(input, input.size_files_mb, strict=True))
    return {file: Path(file).stat().st_size / 1e6 if Path(file).exists() else 0 for file in input}


class Training:
    """Training grows with the sample: the kernel cache in memory, and its square in time."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite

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
            fits *= 1 + tune.folds * max(1, len(tune.C)) * max(1, len(tune.sigma_factor))
        seconds = 0.2 + len(method.views) * (documents / 5000) ** 2
        seconds *= find_learner(method.learner).relative_time
        return growing(5 + fits * seconds / 60)(wildcards, input, attempt)

    def _cell(self, wildcards: Any) -> tuple[Plan, Method, int]:
        plan = self._suite.plan_of(wildcards)
        method = plan.methods[wildcards["method"]]
        given = method.parameters
        unlabelled = given.max_unlabelled if isinstance(given, SemiSupervised) else 0
        taught = plan.overview["machine_documents"] if method.machine_labels else 0
        return plan, method, unlabelled + max(taught, plan.documents(wildcards["size"]))
