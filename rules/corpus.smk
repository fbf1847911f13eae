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
            plan.download,
        shell:
            "job download_reuters {log:q} {params:q} --source {output.source:q}"

    rule parse:
        """Parse Reuters-21578 into documents."""
        input:
            source=rules.download.output.source,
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
            plan.parse,
        shell:
            "job parse_reuters {log:q} {params:q} --source {input.source:q}"
            " --documents {output.documents:q} --description {output.description:q}"

else:

    rule parse:
        """Read the user's table or folder into documents."""
        input:
            plan.ownership.marker,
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
            plan.parse,
        shell:
            "job parse_own_corpus {log:q} {params:q} --documents {output.documents:q}"
            " --description {output.description:q}"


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
        plan.count,
    shell:
        "job count_terms {log:q} {params:q} --documents {input.documents:q}"
        " --counts {output.counts:q}"


use rule count as count_more with:
    output:
        counts=WORK / "counts/{tokeniser}.npz",
    log:
        LOGS / "count/{tokeniser}.log",
    benchmark:
        BENCHMARKS / "count/{tokeniser}.tsv"
    params:
        plan.count_more,
