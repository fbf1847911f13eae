# A job of weights or train is one method and size, with every repeat and category.


rule weights:
    """Compute M from each sample."""
    input:
        unpack(per_corpus(needed_to_weigh)),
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
        per_corpus(Plan.weights),
    shell:
        job("corpus samples", "weights")


rule train:
    """Train on each sample and decide the test documents."""
    input:
        unpack(per_corpus(needed_to_train)),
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
        per_corpus(Plan.train),
    shell:
        job(
            "corpus samples weights views embeddings",
            "decisions",
            threads=True,
        )


rule evaluate:
    """Count every cell's hits and misses."""
    input:
        design=rules.partition.output.design,
        decisions=per_corpus(every_cell(rules.train.output)),
    output:
        scores=WORK / "scores.npz",
    log:
        LOGS / "evaluate.log",
    benchmark:
        BENCHMARKS / "evaluate.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        per_corpus(Plan.evaluate),
    shell:
        job("design decisions", "scores")


rule weights_all:
    """Stop after the weights."""
    input:
        suite.everywhere(every_cell(rules.weights.output, lambda plan: plan.weighted)),


rule train_all:
    """Stop after training."""
    input:
        suite.everywhere(every_cell(rules.train.output)),


rule evaluate_all:
    """Stop after scoring."""
    input:
        suite.everywhere(lambda plan: files(plan, rules.evaluate.output)),
