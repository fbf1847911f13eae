# Names that the rules share.

from termkernel.experiment.samples import rung_below
from termkernel.settings.definitions import METHOD_NAME
from termkernel.workflow.resources import Training, growing

OUT = plan.outdir
WORK = OUT / "work"
LOGS = OUT / "logs"
BENCHMARKS = WORK / "benchmarks"
training = Training(plan)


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


def samples_of(method, size):
    source = rules.choose if plan.chooses(method, size) else rules.split
    return expand(source.output, method=method, size=size)


def needed_to_fit(method, size):
    """The files that differ from one method to the next, with the embeddings of one size."""
    defined = plan.methods[method]
    pooled = sorted({view.name for view in defined.views if view.pooled})
    embeddings = expand(rules.embed.output, method=method, size=size)
    return {
        "corpus": corpus_for(defined.tokenisers),
        "views": expand(rules.decompose.output, view=pooled),
        "embeddings": embeddings if defined.needs_embeddings else [],
    }


def needed_to_train(wildcards):
    weighted = wildcards.method in weighted_methods()
    return needed_to_fit(**wildcards) | {
        "samples": samples_of(**wildcards),
        "weights": expand(rules.weights.output, **wildcards) if weighted else [],
    }


def needed_to_choose(wildcards):
    earlier = rung_below(int(wildcards.size))
    return needed_to_fit(wildcards.method, "all") | {
        "earlier": samples_of(wildcards.method, earlier) if earlier else []
    }
