# A job of weights or train is one cell: a method and a size, with every repeat and category.


rule weights:
    """Compute the term weights M from each sample."""
    input:
        design="<results>/work/design.npz",
        documents="<results>/work/documents.jsonl",
        counts=counts_of_first_view,
        samples=samples_of_cell,
    output:
        weights="<results>/weights/{method}/{size}.npz",
    log:
        "<results>/logs/weights/{method}/{size}.log",
    benchmark:
        "<results>/work/benchmarks/weights/{method}/{size}.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing(500, per_input_mb=40, of=".npz"),
        runtime=growing(5, per_input_mb=0.05),
    params:
        script=python("compute_weights.py"),
        view=lambda wildcards: word(plan_of(wildcards).weighted_view(wildcards.method)),
        digest=digest_of("weights"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q} --counts {input.counts:q}"
        " --samples {input.samples:q}"
        " --view {params.view:q}"
        " --weights {output.weights:q} --log {log:q}"


rule train:
    """Train on each sample and decide the test documents."""
    input:
        design="<results>/work/design.npz",
        documents="<results>/work/documents.jsonl",
        counts=counts_of_method,
        views=pooled_views,
        samples=samples_of_cell,
        weights=if_weighted("<results>/weights/{method}/{size}.npz"),
        embeddings=if_embedded("<results>/work/embeddings/{method}/{size}.npz"),
        machine_labels=if_taught("<results>/work/machine_labels.npz"),
    output:
        decisions="<results>/decisions/{method}/{size}.npz",
    log:
        "<results>/logs/train/{method}/{size}.log",
    benchmark:
        "<results>/work/benchmarks/train/{method}/{size}.tsv"
    conda:
        "../envs/termkernel.yaml"
    threads: training.threads
    resources:
        mem_mb=training.mem_mb,
        runtime=training.runtime,
    params:
        script=python("train_models.py"),
        method=method_definition,
        cache_size=cache_size,
        digest=digest_of("train"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q} --counts {input.counts:q}"
        " --views {input.views:q} --samples {input.samples:q} --weights {input.weights:q}"
        " --embeddings {input.embeddings:q} --machine-labels {input.machine_labels:q}"
        " --threads {threads} --method {params.method:q} --cache-size {params.cache_size:q}"
        " --decisions {output.decisions:q} --log {log:q}"


rule evaluate:
    """Count every cell's hits and misses."""
    input:
        design="<results>/work/design.npz",
        decisions=every_cell("<results>/decisions/{method}/{size}.npz"),
    output:
        scores="<results>/work/scores.npz",
    log:
        "<results>/logs/evaluate.log",
    benchmark:
        "<results>/work/benchmarks/evaluate.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("evaluate_decisions.py"),
        digest=digest_of("evaluate"),
    shell:
        "{params.script}"
        " --design {input.design:q} --decisions {input.decisions:q}"
        " --scores {output.scores:q} --log {log:q}"
