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


def param(make):
    return lambda wildcards: make(**wildcards)


def job(script, inputs, outputs, threads=False):
    """The command that hands these named files to a script's `main`."""
    sides = {"input": inputs.split(), "output": outputs.split()}
    flags = [f"--{name} {{{side}.{name}:q}}" for side in sides for name in sides[side]]
    return " ".join(
        [f"job {script} {{log:q}} {{params:q}}", *flags, "--threads {threads}" * threads]
    )


def every_cell(pattern, methods=plan.methods):
    return expand(pattern, method=list(methods), size=plan.sizes)


def weighted_methods():
    return [name for name, method in plan.methods.items() if method.views[0].has_terms]


def corpus_for(tokenisers=()):
    counts = sorted({WORK / plan.counts_file(tokeniser) for tokeniser in tokenisers})
    return [rules.partition.output.design, rules.parse.output.documents, *counts]


def needed_by_method(wildcards):
    """The files that differ from one method to the next."""
    method = plan.methods[wildcards.method]
    cell = {"method": wildcards.method, "size": wildcards.size}
    pooled = sorted({view.name for view in method.views if view.pooled})
    return {
        "corpus": corpus_for(method.tokenisers),
        "weights": expand(rules.weights.output, **cell) if method.views[0].has_terms else [],
        "views": expand(rules.decompose.output, view=pooled),
        "embeddings": expand(rules.embed.output, **cell) if method.needs_embeddings else [],
    }
