# Which documents train and which test.


rule partition:
    """Choose the categories, and the test set, hold-out or folds."""
    input:
        documents="<results>/work/documents.jsonl",
        description="<results>/work/description.json",
    output:
        design="<results>/work/design.npz",
        overview="<results>/work/overview.json",
    log:
        "<results>/logs/partition.log",
    benchmark:
        "<results>/work/benchmarks/partition.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("partition_corpus.py"),
        protocol=planned("protocol"),
        digest=digest_of("partition"),
    shell:
        "{params.script}"
        " --documents {input.documents:q} --description {input.description:q}"
        " --protocol {params.protocol:q}"
        " --design {output.design:q} --overview {output.overview:q} --log {log:q}"


rule machine_labels:
    """Read a machine's labels, for the methods that are given them."""
    input:
        design="<results>/work/design.npz",
    output:
        machine_labels="<results>/work/machine_labels.npz",
    log:
        "<results>/logs/machine_labels.log",
    benchmark:
        "<results>/work/benchmarks/machine_labels.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("parse_machine_labels.py"),
        reading=planned("reading"),
        digest=digest_of("machine_labels"),
    shell:
        "{params.script}"
        " --design {input.design:q} --reading {params.reading:q}"
        " --machine-labels {output.machine_labels:q} --log {log:q}"


rule split:
    """Draw every repeat's sample of one size."""
    input:
        design="<results>/work/design.npz",
    output:
        samples="<results>/samples/{size}.json",
    log:
        "<results>/logs/split/{size}.log",
    benchmark:
        "<results>/work/benchmarks/split/{size}.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("draw_samples.py"),
        sampling=setting("sampling"),
        repeats=setting("repeats"),
        seed=setting("seed"),
        digest=digest_of("split"),
    shell:
        "{params.script}"
        " --design {input.design:q}"
        " --size {wildcards.size} --sampling {params.sampling:q} --repeats {params.repeats:q}"
        " --seed {params.seed:q}"
        " --samples {output.samples:q} --log {log:q}"


rule choose:
    """Let a method add one batch of its own choosing to each of its samples."""
    input:
        design="<results>/work/design.npz",
        documents="<results>/work/documents.jsonl",
        counts=counts_of_method,
        views=pooled_views,
        embeddings=if_embedded("<results>/work/embeddings/{method}/all.npz"),
        earlier=samples_of_size_below,
    output:
        samples="<results>/samples/{method}/{size}.json",
    log:
        "<results>/logs/choose/{method}/{size}.log",
    benchmark:
        "<results>/work/benchmarks/choose/{method}/{size}.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=training.mem_mb,
        runtime=training.runtime,
    params:
        script=python("choose_samples.py"),
        method=method_definition,
        repeats=setting("repeats"),
        seed=setting("seed"),
        cache_size=cache_size,
        digest=digest_of("choose"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q} --counts {input.counts:q}"
        " --views {input.views:q} --embeddings {input.embeddings:q} --earlier {input.earlier:q}"
        " --size {wildcards.size} --method {params.method:q} --repeats {params.repeats:q}"
        " --seed {params.seed:q} --cache-size {params.cache_size:q}"
        " --samples {output.samples:q} --log {log:q}"
