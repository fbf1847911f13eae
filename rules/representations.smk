# Representations that are worth computing only once.


rule decompose:
    """Fit a view, such as LSI, on the training split's texts."""
    input:
        corpus=per_corpus(lambda plan, view: corpus_for(plan, plan.pooled[view].tokenisers)),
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
        per_corpus(Plan.decompose),
    shell:
        job("corpus", "views")


rule fetch_encoder:
    """Get one method's sentence encoders, which may depend on the corpus's language."""
    input:
        corpus=per_corpus(needed_to_choose_encoders),
    output:
        encoders=WORK / "encoders/{method}.json",
    log:
        LOGS / "fetch_encoder/{method}.log",
    benchmark:
        BENCHMARKS / "fetch_encoder/{method}.tsv"
    localrule: True
    conda:
        "../envs/embed.yaml"
    params:
        per_corpus(Plan.fetch_encoder),
    shell:
        job("corpus", "encoders")


rule embed:
    """Embed one cell's documents; a text that any cell has embedded is read back."""
    input:
        corpus=per_corpus(lambda plan, **cell: corpus_for(plan)),
        samples=per_corpus(samples_of),
        encoders=rules.fetch_encoder.output.encoders,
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
        per_corpus(Plan.embed),
    shell:
        job("corpus samples encoders", "embeddings", threads=True)


rule represent_all:
    """Stop after the decompositions and embeddings."""
    input:
        suite.everywhere(lambda plan: files(plan, rules.decompose.output, view=list(plan.pooled))),
        suite.everywhere(every_cell(rules.embed.output, lambda plan: plan.embedding)),
