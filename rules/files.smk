# Names that the rules share.

from termkernel.settings.definitions import METHOD_NAME
from termkernel.storage.digest import digest
from termkernel.workflow.resources import Training, growing

OUT = plan.outdir
WORK = OUT / "work"
LOGS = OUT / "logs"
BENCHMARKS = WORK / "benchmarks"


wildcard_constraints:
    method=METHOD_NAME,
    size=r"\d+|all",


def every_cell(pattern, methods=plan.methods):
    return expand(pattern, method=list(methods), size=plan.sizes)


def weighted_methods():
    return [name for name, method in plan.methods.items() if method.views[0].has_terms]


def counts_for(user):
    """The files of term counts that a view or a method reads."""
    files = {digest(t): WORK / f"counts/{digest(t)}.npz" for t in user.tokenisers}
    return [
        WORK / "counts.npz" if key == digest(plan.settings.tokeniser.model_dump()) else file
        for key, file in files.items()
    ]


def needed_by_method(wildcards):
    """The files that differ from one method to the next."""
    method = plan.methods[wildcards.method]
    cell = {"method": wildcards.method, "size": wildcards.size}
    pooled = sorted({view.name for view in method.views if view.pooled})
    return {
        "counts": counts_for(method),
        "weights": expand(rules.weights.output, **cell) if method.views[0].has_terms else [],
        "views": expand(rules.decompose.output, view=pooled),
        "embeddings": expand(rules.embed.output, **cell) if method.needs_embeddings else [],
    }
