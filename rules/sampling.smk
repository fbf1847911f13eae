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
        param(plan.partition),
    shell:
        job("partition_corpus", "documents description", "design overview")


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
        param(plan.split),
    shell:
        job("draw_samples", "design", "samples")


rule choose:
    """Let a method add one batch of its own choosing to each of its samples."""
    input:
        unpack(needed_to_choose),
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
        param(plan.choose),
    shell:
        job("choose_samples", "corpus earlier views embeddings", "samples")


rule split_all:
    """Stop after the samples."""
    input:
        sorted({file for m in plan.methods for s in plan.sizes for file in samples_of(m, s)}),
