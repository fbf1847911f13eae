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
        plan.partition,
    shell:
        "job partition_corpus {log:q} {params:q} --documents {input.documents:q}"
        " --description {input.description:q} --design {output.design:q}"
        " --overview {output.overview:q}"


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
        plan.split,
    shell:
        "job draw_samples {log:q} {params:q} --design {input.design:q}"
        " --samples {output.samples:q}"


rule split_all:
    """Stop after the samples."""
    input:
        expand(rules.split.output, size=plan.sizes),
