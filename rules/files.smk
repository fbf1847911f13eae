# Names that the rules share.

from termkernel.settings.definitions import METHOD_NAME
from termkernel.workflow.resources import Training, growing

OUT = plan.outdir
WORK = OUT / "work"
LOGS = OUT / "logs"
BENCHMARKS = WORK / "benchmarks"


wildcard_constraints:
    method=METHOD_NAME,
    size=r"\d+|all",
    dimensions=r"\d+",


def every_cell(pattern, methods=plan.methods):
    return expand(pattern, method=list(methods), size=plan.sizes)


def needed_by_method(wildcards):
    """The files that only some methods train on."""
    method = plan.methods[wildcards.method]
    cell = {"method": wildcards.method, "size": wildcards.size}
    return {
        "weights": expand(rules.weights.output, **cell) if method.view.has_terms else [],
        "projections": expand(rules.decompose.output, dimensions=method.pool_dimensions),
        "embeddings": expand(rules.embed.output, **cell) if method.needs_embeddings else [],
    }
