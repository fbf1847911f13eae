# From a source to documents and their term counts.

if plan.on_reuters:

    rule download:
        """Get Reuters-21578."""
        input:
            plan.ownership.marker,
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
            param(plan.download),
        shell:
            job("download_reuters", "", "source")


rule parse:
    """Read Reuters, or the user's table or folder, into documents."""
    input:
        source=rules.download.output.source if plan.on_reuters else plan.ownership.marker,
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
        param(plan.parse),
    shell:
        job(plan.parser, "source" * plan.on_reuters, "documents description")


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
        param(plan.count),
    shell:
        job("count_terms", "documents", "counts")


use rule count as count_more with:
    output:
        counts=WORK / "counts/{tokeniser}.npz",
    log:
        LOGS / "count/{tokeniser}.log",
    benchmark:
        BENCHMARKS / "count/{tokeniser}.tsv"
    params:
        param(plan.count),
