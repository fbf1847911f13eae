# What the user reads. Nothing here trains.


report: "captions/workflow.rst"


# A result that `snakemake --report` includes; its caption has the same stem.
shown = lambda name, category: report(
    OUT / name, caption=f"captions/{Path(name).stem}.rst", category=category
)
# Memory for the corpus and a single file of decisions.
one_cell_at_a_time = lambda wildcards, input, attempt: growing(500, 6)(
    wildcards, [input.documents, input.decisions[0]], attempt
)


rule aggregate:
    """Gather every cell's scores."""
    input:
        scores=every_cell(rules.evaluate.output),
        overview=rules.partition.output.overview,
    output:
        metrics=shown("metrics.csv", "Tables"),
        summary=shown("summary.csv", "Tables"),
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


rule compare:
    """Put an interval on every score, and compare the methods in pairs."""
    input:
        documents=rules.parse.output.documents,
        design=rules.partition.output.design,
        decisions=every_cell(rules.train.output),
    output:
        intervals=shown("intervals.csv", "Comparisons"),
        comparisons=shown("comparisons.csv", "Comparisons"),
        statistics=WORK / "statistics.json",
    log:
        LOGS / "compare.log",
    benchmark:
        BENCHMARKS / "compare.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=one_cell_at_a_time,
        runtime=growing(5, 0.002),
    params:
        plan.summary(
            "compare_methods", baseline=plan.settings.evaluation.baseline, seed=plan.settings.seed
        ),
    shell:
        "job compare_methods {log:q} {params:q} --documents {input.documents:q}"
        " --design {input.design:q}"
        " --decisions {input.decisions:q} --intervals {output.intervals:q}"
        " --comparisons {output.comparisons:q} --statistics {output.statistics:q}"


rule table:
    """Write the table in each format."""
    input:
        summary=rules.aggregate.output.summary,
        overview=rules.partition.output.overview,
        warnings=rules.aggregate.output.warnings,
        statistics=rules.compare.output.statistics,
    output:
        csv=shown("table.csv", "Tables"),
        markdown=OUT / "table.md",
        latex=shown("table.tex", "Tables"),
        text=WORK / "table.txt",
        reproduction=shown("reproduction.csv", "Tables") if plan.on_reuters else [],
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
        " --overview {input.overview:q} --warnings {input.warnings:q}"
        " --statistics {input.statistics:q} --csv {output.csv:q} --markdown {output.markdown:q}"
        " --latex {output.latex:q} --text {output.text:q} --reproduction {output.reproduction:q}"


rule plot:
    """Draw the learning curves, and the differences from the baseline."""
    input:
        summary=rules.aggregate.output.summary,
        overview=rules.partition.output.overview,
        statistics=rules.compare.output.statistics,
    output:
        png=shown("learning_curve.png", "Figures"),
        pdf=shown("learning_curve.pdf", "Figures"),
        differences_png=shown("differences.png", "Figures"),
        differences_pdf=shown("differences.pdf", "Figures"),
    log:
        LOGS / "plot.log",
    benchmark:
        BENCHMARKS / "plot.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.summary(
            "plot_curves",
            unlabelled_text=plan.unlabelled_text,
            dpi=plan.settings.plot.dpi,
            width=plan.settings.plot.width,
            published=plan.settings.plot.published and plan.departures == [],
        ),
    shell:
        "job plot_curves {log:q} {params:q} --summary {input.summary:q}"
        " --overview {input.overview:q} --statistics {input.statistics:q} --png {output.png:q}"
        " --pdf {output.pdf:q} --differences_png {output.differences_png:q}"
        " --differences_pdf {output.differences_pdf:q}"


rule provenance:
    """Record the settings, corpus and versions."""
    input:
        overview=rules.partition.output.overview,
    output:
        provenance=shown("provenance.json", "Report"),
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


rule report:
    """Write the report."""
    input:
        documents=rules.parse.output.documents,
        design=rules.partition.output.design,
        overview=rules.partition.output.overview,
        summary=rules.aggregate.output.summary,
        warnings=rules.aggregate.output.warnings,
        statistics=rules.compare.output.statistics,
        provenance=rules.provenance.output.provenance,
        scores=every_cell(rules.evaluate.output),
        decisions=expand(rules.train.output, method=list(plan.methods), size=plan.sizes[-1]),
        weights=expand(rules.weights.output, method=weighted_methods(), size=plan.sizes[-1]),
    output:
        html=shown("report.html", "Report"),
        efficiency=shown("labels_needed.csv", "Comparisons"),
    log:
        LOGS / "report.log",
    benchmark:
        BENCHMARKS / "report.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=one_cell_at_a_time,
        runtime=growing(5, 0.005),
    params:
        plan.summary(
            "write_report",
            unlabelled_text=plan.unlabelled_text,
            departures=plan.departures,
            texts=plan.settings.report.texts,
            target_f=plan.settings.report.target_f,
        ),
    shell:
        "job write_report {log:q} {params:q} --documents {input.documents:q}"
        " --design {input.design:q} --overview {input.overview:q} --summary {input.summary:q}"
        " --warnings {input.warnings:q} --statistics {input.statistics:q}"
        " --provenance {input.provenance:q} --scores {input.scores:q}"
        " --decisions {input.decisions:q} --weights {input.weights:q} --html {output.html:q}"
        " --efficiency {output.efficiency:q}"


SUMMARIES = [
    rules.aggregate.output,
    rules.compare.output,
    rules.table.output,
    rules.plot.output,
    rules.provenance.output,
    rules.report.output,
]
