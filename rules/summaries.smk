# What the user reads. Nothing here trains.


report: "captions/workflow.rst"


# A result that `snakemake --report` includes; its caption has the same stem.
shown = lambda name, category: report(
    OUT / name, caption=f"captions/{Path(name).stem}.rst", category=category
)
# Memory for the corpus and a single file of decisions.
one_cell_at_a_time = lambda wildcards, input, attempt: growing(500, 6)(
    wildcards, [rules.parse.output.documents, input.decisions[0]], attempt
)


rule aggregate:
    """Gather every cell's scores."""
    input:
        scores=every_cell(rules.evaluate.output),
        overview=rules.partition.output.overview,
    output:
        metrics=shown("metrics.csv", "Tables"),
        summary=shown("summary.csv", "Tables"),
        notes=WORK / "notes.json",
    log:
        LOGS / "aggregate.log",
    benchmark:
        BENCHMARKS / "aggregate.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.summary("aggregate_scores", **plan.marks),
    shell:
        job("aggregate_scores", "scores overview", "metrics summary notes")


rule compare:
    """Put an interval on every score, and compare the methods in pairs."""
    input:
        corpus=corpus_for(),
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
        job("compare_methods", "corpus decisions", "intervals comparisons statistics")


RESULTS = [
    rules.aggregate.output.summary,
    rules.compare.output.statistics,
    rules.aggregate.output.notes,
]


rule table:
    """Write the table in each format."""
    input:
        results=RESULTS,
    output:
        csv=shown("table.csv", "Tables"),
        texts=[OUT / "table.md", shown("table.tex", "Tables"), WORK / "table.txt"],
        reproduction=shown("reproduction.csv", "Tables") if plan.on_reuters else [],
    log:
        LOGS / "table.log",
    benchmark:
        BENCHMARKS / "table.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        plan.summary("write_tables"),
    shell:
        job("write_tables", "results", "csv texts reproduction")


rule plot:
    """Draw the learning curves, and the differences from the baseline."""
    input:
        results=RESULTS,
    output:
        figures=[
            shown(f"{name}.{suffix}", "Figures")
            for name in ("learning_curve", "differences")
            for suffix in ("png", "pdf")
        ],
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
            dpi=plan.settings.plot.dpi,
            width=plan.settings.plot.width,
            published=plan.settings.plot.published and plan.departures == [],
        ),
    shell:
        job("plot_curves", "results", "figures")


rule provenance:
    """Record the settings, corpus and versions."""
    input:
        overview=rules.partition.output.overview,
        encoder=rules.fetch_encoder.output.encoder if plan.embedding else [],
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
        job("record_provenance", "overview encoder", "provenance")


rule report:
    """Write the report."""
    input:
        documents=rules.parse.output.documents,
        design=rules.partition.output.design,
        results=RESULTS,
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
            departures=plan.departures,
            texts=plan.settings.report.texts,
            target_f=plan.settings.report.target_f,
        ),
    shell:
        job(
            "write_report",
            "documents design results provenance scores decisions weights",
            "html efficiency",
        )


SUMMARIES = [
    rules.aggregate.output,
    rules.compare.output,
    rules.table.output,
    rules.plot.output,
    rules.provenance.output,
    rules.report.output,
]
