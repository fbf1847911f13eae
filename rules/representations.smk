# Representations that are worth computing only once.


rule decompose:
    """Fit a view, such as LSI, on the training split's texts."""
    input:
        corpus=lambda wildcards: corpus_for(plan.pooled[wildcards.view].tokenisers),
    output:
        views=WORK / "views/{view}.npz",
    log:
        LOGS / "decompose/{view}.log",
    benchmark:
        BENCHMARKS / "decompose/{view}.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing(700, 60, ".npz"),
        runtime=growing(10, 0.5, ".npz"),
    params:
        param(plan.decompose),
    shell:
        job("decompose_pool", "corpus", "views")


rule fetch_encoder:
    """Get the sentence encoder."""
    output:
        encoder=WORK / "encoder/source.json",
    log:
        LOGS / "fetch_encoder.log",
    benchmark:
        BENCHMARKS / "fetch_encoder.tsv"
    localrule: True
    conda:
        "../envs/embed.yaml"
    params:
        param(plan.fetch_encoder),
    shell:
        job("fetch_encoder", "", "encoder")


rule embed:
    """Embed one cell's documents; a text that any cell has embedded is read back."""
    input:
        corpus=corpus_for(),
        samples=lambda wildcards: samples_of(**wildcards),
        encoder=rules.fetch_encoder.output.encoder,
    output:
        embeddings=WORK / "embeddings/{method}/{size}.npz",
    log:
        LOGS / "embed/{method}/{size}.log",
    benchmark:
        BENCHMARKS / "embed/{method}/{size}.tsv"
    conda:
        "../envs/embed.yaml"
    threads: 4
    resources:
        mem_mb=growing(1500, 6),
        runtime=growing(10, 0.5),
    params:
        param(plan.embed),
    shell:
        job("embed_documents", "corpus samples encoder", "embeddings", threads=True)


rule represent_all:
    """Stop after the decompositions and embeddings."""
    input:
        expand(rules.decompose.output, view=list(plan.pooled)),
        every_cell(rules.embed.output, plan.embedding),
