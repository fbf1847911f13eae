# One job per method and size in each stage; it covers every repeat and category.


rule weights:
    """Compute M from each sample."""
    input:
        corpus=lambda wildcards: corpus_for(plan.methods[wildcards.method].views[0].tokenisers),
        samples=lambda wildcards: samples_of(**wildcards),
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
        param(plan.weights),
    shell:
        job("compute_weights", "corpus samples", "weights")


rule train:
    """Train on each sample and decide the test documents."""
    input:
        unpack(needed_to_train),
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
        param(plan.train),
    shell:
        job(
            "train_models",
            "corpus samples weights views embeddings",
            "decisions",
            threads=True,
        )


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
        param(plan.evaluate),
    shell:
        job("evaluate_decisions", "design decisions", "scores")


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
