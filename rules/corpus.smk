# From a source to documents and their term counts.


rule download:
    """Get Reuters-21578 or another public corpus."""
    input:
        marker=outdir_marker,
    output:
        source="<results>/work/source.zip",
    log:
        "<results>/logs/download.log",
    benchmark:
        "<results>/work/benchmarks/download.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=by_source(reuters="download_reuters.py", public="download_public.py"),
        request=planned("request"),
        origins=lambda wildcards: untracked(plan_of(wildcards).origins),
        digest=digest_of("download"),
    shell:
        "{params.script} --request {params.request:q} --origins {params.origins:q}"
        " --source {output.source:q} --log {log:q}"


rule parse:
    """Read a public corpus, or the user's table or folder, into documents."""
    input:
        source=downloaded_source,
        marker=outdir_marker,
    output:
        documents="<results>/work/documents.jsonl",
        description="<results>/work/description.json",
    log:
        "<results>/logs/parse.log",
    benchmark:
        "<results>/work/benchmarks/parse.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=by_source(reuters="parse_reuters.py", public="parse_public.py", own="parse_own.py"),
        reading=planned("reading"),
        digest=digest_of("parse"),
    shell:
        "{params.script}"
        " --source {input.source:q}"
        " --reading {params.reading:q}"
        " --documents {output.documents:q} --description {output.description:q} --log {log:q}"


rule count:
    """Tokenise the documents and count their terms."""
    input:
        documents="<results>/work/documents.jsonl",
    output:
        counts="<results>/work/counts.npz",
    log:
        "<results>/logs/count.log",
    benchmark:
        "<results>/work/benchmarks/count.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing(500, per_input_mb=15),
        runtime=growing(5, per_input_mb=0.02),
    params:
        script=python("count_terms.py"),
        tokeniser=tokeniser_settings,
        digest=digest_of("count"),
    shell:
        "{params.script}"
        " --documents {input.documents:q}"
        " --tokeniser {params.tokeniser:q}"
        " --counts {output.counts:q} --log {log:q}"


# For a view that has a tokeniser of its own.
use rule count as count_more with:
    output:
        counts="<results>/work/counts/{tokeniser}.npz",
    log:
        "<results>/logs/count/{tokeniser}.log",
    benchmark:
        "<results>/work/benchmarks/count/{tokeniser}.tsv"
