# What the user reads. Nothing here trains.


report: "captions/workflow.rst"


# A result that `snakemake --report` includes; its caption has the same stem.
shown = lambda name, category, folder=OUT: report(
    folder / name,
    caption=f"captions/{Path(name).stem}.rst",
    category=category,
    subcategory="{corpus}" if folder != suite.outdir else None,
)
# Memory for the corpus and a single file of decisions.
one_cell_at_a_time = lambda wildcards, input, attempt: growing(500, 6)(
    wildcards, [input.corpus[1], input.decisions[0]], attempt
)
LARGEST = slice(-1, None)
ON_REUTERS = all(plan.settings.corpus.is_reuters for plan in suite.plans.values())


rule aggregate:
    """Gather every cell's scores."""
    input:
        scores=rules.evaluate.output.scores,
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
        per_corpus(Plan.aggregate),
    shell:
        job("scores overview", "metrics summary notes")


rule compare:
    """Put an interval on every score, and compare the methods in pairs."""
    input:
        corpus=per_corpus(corpus_for),
        decisions=per_corpus(every_cell(rules.train.output)),
    output:
        intervals=shown("intervals.csv", "Comparisons"),
        comparisons=shown("comparisons.csv", "Comparisons"),
        gain_parts=shown("gain_parts.csv", "Comparisons"),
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
        per_corpus(Plan.compare),
    shell:
        job("corpus decisions", "intervals comparisons gain_parts statistics")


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
        reproduction=shown("reproduction.csv", "Tables") if ON_REUTERS else [],
    log:
        LOGS / "table.log",
    benchmark:
        BENCHMARKS / "table.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        per_corpus(Plan.table),
    shell:
        job("results", "csv texts")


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
        per_corpus(Plan.plot),
    shell:
        job("results", "figures")


rule provenance:
    """Record the settings, corpus and versions."""
    input:
        overview=rules.partition.output.overview,
        encoders=per_corpus(
            lambda plan: files(plan, rules.fetch_encoder.output, method=plan.embedding)
        ),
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
        per_corpus(Plan.provenance),
    shell:
        job("overview encoders", "provenance")


rule report:
    """Write the report, and the mistakes beside it."""
    input:
        corpus=per_corpus(corpus_for),
        results=RESULTS,
        provenance=rules.provenance.output.provenance,
        scores=rules.evaluate.output.scores,
        decisions=per_corpus(every_cell(rules.train.output, sizes=LARGEST)),
        weights=per_corpus(every_cell(rules.weights.output, lambda plan: plan.weighted, LARGEST)),
    output:
        html=shown("report.html", "Report"),
        efficiency=shown("labels_needed.csv", "Comparisons"),
        # Not shown, since `snakemake --report` would copy its texts into a page.
        mistakes=OUT / "mistakes.csv",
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
        per_corpus(Plan.report),
    shell:
        job(
            "corpus results provenance scores decisions weights",
            "html efficiency mistakes",
        )


SUMMARIES = [
    *rules.aggregate.output,
    *rules.compare.output,
    *rules.table.output,
    *rules.plot.output,
    *rules.provenance.output,
    *rules.report.output,
]
