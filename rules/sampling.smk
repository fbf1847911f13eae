# Which documents train and which test.


rule partition:
    """Choose the categories, and the test set, hold-out or folds."""
    input:
        documents=rules.parse.output.documents,
        description=rules.parse.output.description,
    output:
        design=WORK / "design.npz",
        overview=WORK / "overview.json",
    log:
        LOGS / "partition.log",
    benchmark:
        BENCHMARKS / "partition.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        per_corpus(Plan.partition),
    shell:
        job("documents description", "design overview")


rule split:
    """Draw every repeat's sample of one size."""
    input:
        design=rules.partition.output.design,
    output:
        samples=OUT / "samples/{size}.json",
    log:
        LOGS / "split/{size}.log",
    benchmark:
        BENCHMARKS / "split/{size}.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        per_corpus(Plan.split),
    shell:
        job("design", "samples")


rule choose:
    """Let a method add one batch of its own choosing to each of its samples."""
    input:
        unpack(per_corpus(needed_to_choose)),
    output:
        samples=OUT / "samples/{method}/{size}.json",
    log:
        LOGS / "choose/{method}/{size}.log",
    benchmark:
        BENCHMARKS / "choose/{method}/{size}.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=training.mem_mb,
        runtime=training.runtime,
    params:
        per_corpus(Plan.choose),
    shell:
        job("corpus earlier views embeddings", "samples")


rule split_all:
    """Stop after the samples."""
    input:
        suite.everywhere(every_sample),
