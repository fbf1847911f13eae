# From a source to documents and their term counts.


rule download:
    """Get Reuters-21578 or another public corpus."""
    input:
        per_corpus(lambda plan: plan.ownership.marker),
    output:
        source=WORK / "source.zip",
    log:
        LOGS / "download.log",
    benchmark:
        BENCHMARKS / "download.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        per_corpus(Plan.download),
    shell:
        job("", "source")


rule parse:
    """Read a public corpus, or the user's table or folder, into documents."""
    input:
        unpack(per_corpus(needed_to_parse)),
    output:
        documents=WORK / "documents.jsonl",
        description=WORK / "description.json",
    log:
        LOGS / "parse.log",
    benchmark:
        BENCHMARKS / "parse.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        per_corpus(Plan.parse),
    shell:
        job("source", "documents description")


rule count:
    """Tokenise the documents and count their terms."""
    input:
        documents=rules.parse.output.documents,
    output:
        counts=WORK / "counts.npz",
    log:
        LOGS / "count.log",
    benchmark:
        BENCHMARKS / "count.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing(500, 15),
        runtime=growing(5, 0.02),
    params:
        per_corpus(Plan.count),
    shell:
        job("documents", "counts")


use rule count as count_more with:
    output:
        counts=WORK / "counts/{tokeniser}.npz",
    log:
        LOGS / "count/{tokeniser}.log",
    benchmark:
        BENCHMARKS / "count/{tokeniser}.tsv"
    params:
        per_corpus(Plan.count),
