# One job per method and size in each stage; it covers every repeat and category.

training = Training(plan)


rule weights:
    """Compute M from each sample."""
    input:
        documents=rules.parse.output.documents,
        counts=lambda wildcards: counts_for(plan.methods[wildcards.method].views[0]),
        design=rules.partition.output.design,
        samples=rules.split.output.samples,
    output:
        weights=OUT / "weights/{method}/{size}.npz",
    log:
        LOGS / "weights/{method}/{size}.log",
    benchmark:
        BENCHMARKS / "weights/{method}/{size}.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing(500, 40, ".npz"),
        runtime=growing(5, 0.05),
    params:
        plan.weights,
    shell:
        "job compute_weights {log:q} {params:q} --documents {input.documents:q}"
        " --counts {input.counts:q} --design {input.design:q} --samples {input.samples:q}"
        " --weights {output.weights:q}"


rule train:
    """Train on each sample and decide the test documents."""
    input:
        unpack(needed_by_method),
        documents=rules.parse.output.documents,
        design=rules.partition.output.design,
        samples=rules.split.output.samples,
    output:
        decisions=OUT / "decisions/{method}/{size}.npz",
    log:
        LOGS / "train/{method}/{size}.log",
    benchmark:
        BENCHMARKS / "train/{method}/{size}.tsv"
    conda:
        "../envs/termkernel.yaml"
    threads: training.threads
    resources:
        mem_mb=training.mem_mb,
        runtime=training.runtime,
    params:
        plan.train,
    shell:
        "job train_models {log:q} {params:q} --documents {input.documents:q}"
        " --counts {input.counts:q} --design {input.design:q} --samples {input.samples:q}"
        " --weights {input.weights:q} --views {input.views:q} --embeddings {input.embeddings:q}"
        " --decisions {output.decisions:q} --threads {threads}"


rule evaluate:
    """Score the decisions."""
    input:
        design=rules.partition.output.design,
        decisions=rules.train.output.decisions,
    output:
        scores=WORK / "scores/{method}/{size}.npz",
    log:
        LOGS / "evaluate/{method}/{size}.log",
    benchmark:
        BENCHMARKS / "evaluate/{method}/{size}.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.evaluate,
    shell:
        "job evaluate_decisions {log:q} {params:q} --design {input.design:q}"
        " --decisions {input.decisions:q} --scores {output.scores:q}"


rule weights_all:
    """Stop after the weights."""
    input:
        every_cell(rules.weights.output, weighted_methods()),


rule train_all:
    """Stop after training."""
    input:
        every_cell(rules.train.output),


rule evaluate_all:
    """Stop after scoring."""
    input:
        every_cell(rules.evaluate.output),
