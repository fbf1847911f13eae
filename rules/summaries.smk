# What the user reads. Nothing here trains.


report: "captions/workflow.rst"


SWEEP_FIGURES = ["<results>/sweeps.png", "<results>/sweeps.pdf"] if suite.first.sweeps else []


rule aggregate:
    """Gather every cell's scores."""
    input:
        scores="<results>/work/scores.npz",
        overview="<results>/work/overview.json",
    output:
        metrics=shown("<results>/metrics.csv", "Tables"),
        summary=shown("<results>/summary.csv", "Tables"),
        notes="<results>/work/notes.json",
    log:
        "<results>/logs/aggregate.log",
    benchmark:
        "<results>/work/benchmarks/aggregate.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("aggregate_scores.py"),
        about=planned("about"),
        digest=digest_of("aggregate"),
    shell:
        "{params.script}"
        " --scores {input.scores:q} --overview {input.overview:q}"
        " --about {params.about:q}"
        " --metrics {output.metrics:q} --summary {output.summary:q} --notes {output.notes:q}"
        " --log {log:q}"


rule compare:
    """Put an interval on every score, and compare the methods in pairs."""
    input:
        design="<results>/work/design.npz",
        documents="<results>/work/documents.jsonl",
        decisions=every_cell("<results>/decisions/{method}/{size}.npz"),
    output:
        intervals=shown("<results>/intervals.csv", "Comparisons"),
        comparisons=shown("<results>/comparisons.csv", "Comparisons"),
        rivals=shown("<results>/rivals.csv", "Comparisons"),
        gain_parts=shown("<results>/gain_parts.csv", "Comparisons"),
        statistics="<results>/work/statistics.json",
    log:
        "<results>/logs/compare.log",
    benchmark:
        "<results>/work/benchmarks/compare.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing_with_one_cell(500, per_input_mb=6),
        runtime=growing(5, per_input_mb=0.002),
    params:
        script=python("compare_methods.py"),
        baseline=setting("evaluation.baseline"),
        measure=setting("evaluation.measure"),
        seed=setting("seed"),
        digest=digest_of("compare"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q}"
        " --decisions {input.decisions:q}"
        " --baseline {params.baseline:q} --measure {params.measure:q} --seed {params.seed:q}"
        " --intervals {output.intervals:q} --comparisons {output.comparisons:q}"
        " --rivals {output.rivals:q} --gain-parts {output.gain_parts:q}"
        " --statistics {output.statistics:q} --log {log:q}"


rule table:
    """Write the table in each format."""
    input:
        summary="<results>/summary.csv",
        statistics="<results>/work/statistics.json",
        notes="<results>/work/notes.json",
        scores="<results>/work/scores.npz",
    output:
        csv=shown("<results>/table.csv", "Tables"),
        markdown="<results>/table.md",
        latex=shown("<results>/table.tex", "Tables"),
        categories=shown("<results>/categories.tex", "Tables"),
        text="<results>/work/table.txt",
        reproduction=shown("<results>/reproduction.csv", "Tables") if suite.on_reuters else [],
    log:
        "<results>/logs/table.log",
    benchmark:
        "<results>/work/benchmarks/table.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("write_tables.py"),
        digest=digest_of("table"),
    shell:
        "{params.script}"
        " --summary {input.summary:q} --statistics {input.statistics:q} --notes {input.notes:q}"
        " --scores {input.scores:q}"
        " --csv {output.csv:q} --markdown {output.markdown:q} --latex {output.latex:q}"
        " --categories {output.categories:q} --text {output.text:q}"
        " --reproduction {output.reproduction:q} --log {log:q}"


rule plot:
    """Draw the learning curves, the differences from the baseline, and any sweeps."""
    input:
        summary="<results>/summary.csv",
        statistics="<results>/work/statistics.json",
        notes="<results>/work/notes.json",
    output:
        curves=[
            shown("<results>/learning_curve.png", "Figures"),
            shown("<results>/learning_curve.pdf", "Figures"),
        ],
        differences=[
            shown("<results>/differences.png", "Figures"),
            shown("<results>/differences.pdf", "Figures"),
        ],
        sweeps=[shown(path, "Figures") for path in SWEEP_FIGURES],
    log:
        "<results>/logs/plot.log",
    benchmark:
        "<results>/work/benchmarks/plot.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("plot_curves.py"),
        published=planned("shows_published"),
        dpi=setting("plot.dpi"),
        width=setting("plot.width"),
        digest=digest_of("plot"),
    shell:
        "{params.script}"
        " --summary {input.summary:q} --statistics {input.statistics:q} --notes {input.notes:q}"
        " --published {params.published:q} --dpi {params.dpi:q} --width {params.width:q}"
        " --curves {output.curves:q} --differences {output.differences:q}"
        " --sweeps {output.sweeps:q} --log {log:q}"


rule provenance:
    """Record the settings, the corpus, the user's own files and the versions."""
    input:
        overview="<results>/work/overview.json",
        encoders=every_encoder,
    output:
        provenance=shown("<results>/provenance.json", "Report"),
    log:
        "<results>/logs/provenance.log",
    benchmark:
        "<results>/work/benchmarks/provenance.tsv"
    localrule: True
    conda:
        "../envs/termkernel.yaml"
    params:
        script=python("record_provenance.py"),
        launch=planned("launch"),
        digest=digest_of("provenance"),
    shell:
        "{params.script}"
        " --overview {input.overview:q} --encoders {input.encoders:q}"
        " --launch {params.launch:q}"
        " --provenance {output.provenance:q} --log {log:q}"


rule report:
    """Write the report, and the mistakes beside it."""
    input:
        design="<results>/work/design.npz",
        documents="<results>/work/documents.jsonl",
        scores="<results>/work/scores.npz",
        summary="<results>/summary.csv",
        statistics="<results>/work/statistics.json",
        notes="<results>/work/notes.json",
        provenance="<results>/provenance.json",
        decisions=every_cell("<results>/decisions/{method}/{size}.npz", largest=True),
        weights=every_cell("<results>/weights/{method}/{size}.npz", only="weighted", largest=True),
    output:
        html=shown("<results>/report.html", "Report"),
        needed=shown("<results>/labels_needed.csv", "Comparisons"),
        # Not shown, since `snakemake --report` would copy its texts into a page.
        mistakes="<results>/mistakes.csv",
    log:
        "<results>/logs/report.log",
    benchmark:
        "<results>/work/benchmarks/report.tsv"
    conda:
        "../envs/termkernel.yaml"
    resources:
        mem_mb=growing_with_one_cell(500, per_input_mb=6),
        runtime=growing(5, per_input_mb=0.005),
    params:
        script=python("write_report.py"),
        departures=planned("departures"),
        texts=setting("report.texts"),
        target_f=setting("report.target_f"),
        digest=digest_of("report"),
    shell:
        "{params.script}"
        " --design {input.design:q} --documents {input.documents:q} --scores {input.scores:q}"
        " --summary {input.summary:q} --statistics {input.statistics:q} --notes {input.notes:q}"
        " --provenance {input.provenance:q} --decisions {input.decisions:q}"
        " --weights {input.weights:q}"
        " --departures {params.departures:q} --texts {params.texts:q}"
        " --target-f {params.target_f:q}"
        " --html {output.html:q} --needed {output.needed:q}"
        " --mistakes {output.mistakes:q} --log {log:q}"
