# Representations that are worth computing only once.


rule decompose:
    """Fit a view, such as LSI, on the training split's texts."""
    input:
        design="<results>/work/design.npz",
        documents="<results>/work/documents.jsonl",
        counts=counts_of_pooled_view,
    output:
        views="<results>/work/views/{view}.npz",
    log:
        "<results>/logs/decompose/{view}.log",
    benchmark:
        "<results>/work/benchmarks/decompose/{view}.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing(700, per_input_mb=60, of=".npz"),
        runtime=growing(10, per_input_mb=0.5, of=".npz"),
    params:
        script=python("decompose_pool.py"),
        view=lambda wildcards: word(plan_of(wildcards).pooled_view(wildcards.view)),
        digest=digest_of("decompose"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q} --counts {input.counts:q}"
        " --view {params.view:q}"
        " --views {output.views:q} --log {log:q}"


rule fetch_encoder:
    """Get one method's sentence encoders, which may depend on the corpus's language."""
    input:
        design=if_choosing_encoders("<results>/work/design.npz"),
        documents=if_choosing_encoders("<results>/work/documents.jsonl"),
    output:
        encoders="<results>/work/encoders/{method}.json",
    log:
        "<results>/logs/fetch_encoder/{method}.log",
    benchmark:
        "<results>/work/benchmarks/fetch_encoder/{method}.tsv"
    localrule: True
    conda:
        "../envs/embed.yaml"
    params:
        script=python("fetch_encoder.py"),
        asked=lambda wildcards: word(plan_of(wildcards).asked_encoders(wildcards.method)),
        copies=encoder_copies,
        digest=digest_of("fetch_encoder"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q}"
        " --asked {params.asked:q} --copies {params.copies:q}"
        " --encoders {output.encoders:q} --log {log:q}"


rule embed:
    """Embed one cell's documents; a text that any cell has embedded is read back."""
    input:
        design="<results>/work/design.npz",
        documents="<results>/work/documents.jsonl",
        samples=samples_of_cell,
        encoders="<results>/work/encoders/{method}.json",
    output:
        embeddings="<results>/work/embeddings/{method}/{size}.npz",
    log:
        "<results>/logs/embed/{method}/{size}.log",
    benchmark:
        "<results>/work/benchmarks/embed/{method}/{size}.tsv"
    conda:
        "../envs/embed.yaml"
    threads: 4
    resources:
        mem_mb=growing(1500, per_input_mb=6),
        runtime=growing(10, per_input_mb=0.5),
    params:
        script=python("embed_documents.py"),
        beyond_samples=lambda wildcards: word(plan_of(wildcards).beyond_samples(wildcards.method)),
        code=lambda wildcards: code_digest("embed_documents"),
        copies=encoder_copies,
        digest=digest_of("embed"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q} --samples {input.samples:q}"
        " --encoders {input.encoders:q}"
        " --threads {threads} --beyond-samples {params.beyond_samples:q} --code {params.code:q}"
        " --copies {params.copies:q}"
        " --embeddings {output.embeddings:q} --log {log:q}"
