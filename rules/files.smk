# Names that the rules share. A function that takes a plan is about one corpus.

from termkernel.experiment.samples import rung_below
from termkernel.methods.definitions import METHOD_NAME
from termkernel.workflow.plan import Plan
from termkernel.workflow.resources import Training, growing

OUT = suite.pattern
WORK = OUT / "work"
LOGS = OUT / "logs"
BENCHMARKS = WORK / "benchmarks"
per_corpus = suite.per_corpus
training = Training(suite)


wildcard_constraints:
    corpus=suite.names,
    method=METHOD_NAME,
    size=r"\d+|\d+-shot|all",


def job(inputs, outputs, threads=False):
    """The command that hands these named files to the `main` of the param's script."""
    sides = {"input": inputs.split(), "output": outputs.split()}
    flags = [f"--{name} {{{side}.{name}:q}}" for side in sides for name in sides[side]]
    # The last word may be empty: Snakemake reruns a job whose command has changed at all.
    threads_flag = "--threads {threads}" if threads else ""
    return " ".join(["job {log:q} {params:q}", *flags, threads_flag])


def files(plan, patterns, **wildcards):
    return expand(list(map(str, patterns)), corpus=plan.name, **wildcards)


def every_cell(patterns, methods=lambda plan: plan.methods, sizes=slice(None)):
    return lambda plan: [
        file
        for method, size in plan.cells
        if method in methods(plan) and size in plan.sizes[sizes]
        for file in files(plan, patterns, method=method, size=size)
    ]


def corpus_for(plan, tokenisers=()):
    counts = sorted({WORK / plan.counts_file(tokeniser) for tokeniser in tokenisers})
    return files(plan, [rules.partition.output.design, rules.parse.output.documents, *counts])


def samples_of(plan, method, size):
    source = rules.choose if plan.chooses(method, size) else rules.split
    return files(plan, source.output, method=method, size=size)


def every_sample(plan):
    return sorted({file for cell in plan.cells for file in samples_of(plan, *cell)})


def needed_to_parse(plan):
    source = [] if plan.settings.corpus.path else files(plan, rules.download.output)
    return {"source": source, "marker": [] if source else plan.ownership.marker}


def needed_to_weigh(plan, method, size):
    tokenisers = plan.methods[method].views[0].tokenisers
    return {"corpus": corpus_for(plan, tokenisers), "samples": samples_of(plan, method, size)}


def needed_to_choose_encoders(plan, method):
    return corpus_for(plan) if plan.methods[method].chooses_encoders else []


def needed_to_fit(plan, method, size):
    """The files that differ from one method to the next, with the embeddings of one size."""
    defined = plan.methods[method]
    pooled = sorted({view.name for view in defined.views if view.is_prepared})
    embeddings = files(plan, rules.embed.output, method=method, size=size)
    return {
        "corpus": corpus_for(plan, defined.tokenisers),
        "views": files(plan, rules.decompose.output, view=pooled),
        "embeddings": embeddings if defined.encoders else [],
    }


def needed_to_train(plan, method, size):
    weights = files(plan, rules.weights.output, method=method, size=size)
    return needed_to_fit(plan, method, size) | {
        "samples": samples_of(plan, method, size),
        "weights": weights if method in plan.weighted else [],
    }


def needed_to_choose(plan, method, size):
    earlier = rung_below(int(size))
    return needed_to_fit(plan, method, "all") | {
        "earlier": samples_of(plan, method, earlier) if earlier else []
    }
