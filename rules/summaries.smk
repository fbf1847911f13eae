# What the user reads. Nothing here trains.


rule aggregate:
    """Gather every cell's scores."""
    input:
        scores=every_cell(rules.evaluate.output),
        overview=rules.partition.output.overview,
    output:
        metrics=OUT / "metrics.csv",
        summary=OUT / "summary.csv",
        warnings=WORK / "warnings.json",
    log:
        LOGS / "aggregate.log",
    benchmark:
        BENCHMARKS / "aggregate.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.summary("aggregate_scores"),
    shell:
        "job aggregate_scores {log:q} {params:q} --scores {input.scores:q}"
        " --overview {input.overview:q} --metrics {output.metrics:q}"
        " --summary {output.summary:q} --warnings {output.warnings:q}"


rule table:
    """Write the table in each format."""
    input:
        summary=rules.aggregate.output.summary,
        overview=rules.partition.output.overview,
        warnings=rules.aggregate.output.warnings,
    output:
        csv=OUT / "table.csv",
        markdown=OUT / "table.md",
        latex=OUT / "table.tex",
        text=WORK / "table.txt",
        reproduction=[OUT / "reproduction.csv"] if plan.on_reuters else [],
    log:
        LOGS / "table.log",
    benchmark:
        BENCHMARKS / "table.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.summary("write_tables", unlabelled_text=plan.unlabelled_text),
    shell:
        "job write_tables {log:q} {params:q} --summary {input.summary:q}"
        " --overview {input.overview:q} --warnings {input.warnings:q} --csv {output.csv:q}"
        " --markdown {output.markdown:q} --latex {output.latex:q} --text {output.text:q}"
        " --reproduction {output.reproduction:q}"


rule plot:
    """Draw the learning curves."""
    input:
        summary=rules.aggregate.output.summary,
        overview=rules.partition.output.overview,
    output:
        png=OUT / "learning_curve.png",
        pdf=OUT / "learning_curve.pdf",
    log:
        LOGS / "plot.log",
    benchmark:
        BENCHMARKS / "plot.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.summary("plot_curves", unlabelled_text=plan.unlabelled_text, dpi=plan.settings.plot.dpi, published=plan.settings.plot.published and plan.on_reuters),
    shell:
        "job plot_curves {log:q} {params:q} --summary {input.summary:q}"
        " --overview {input.overview:q} --png {output.png:q} --pdf {output.pdf:q}"


rule provenance:
    """Record the settings, corpus and versions."""
    input:
        overview=rules.partition.output.overview,
    output:
        provenance=OUT / "provenance.json",
    log:
        LOGS / "provenance.log",
    benchmark:
        BENCHMARKS / "provenance.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.summary("record_provenance", **plan.resolved),
    shell:
        "job record_provenance {log:q} {params:q} --overview {input.overview:q}"
        " --provenance {output.provenance:q}"


SUMMARIES = [rules.aggregate.output, rules.table.output, rules.plot.output, rules.provenance.output]
