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


rule split_all:
    """Stop after the samples."""
    input:
        expand(rules.split.output, size=plan.sizes),
