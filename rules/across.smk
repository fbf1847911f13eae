# What the user reads of several corpora together.

if suite.several:
    across = lambda *names: [shown(name, "Across corpora", suite.outdir) for name in names]

    rule summarise:
        """Write the table, the ranks and the page across corpora."""
        input:
            results=suite.everywhere(lambda plan: files(plan, RESULTS)),
        output:
            csv=across("table.csv", "ranks.csv", "wins.csv"),
            texts=[
                *across("table.tex", "report.html"),
                suite.outdir / "table.md",
                suite.outdir / "work/table.txt",
            ],
            figures=across("critical_difference.png", "critical_difference.pdf"),
        log:
            suite.outdir / "logs/summarise.log",
        benchmark:
            suite.outdir / "work/benchmarks/summarise.tsv"
        localrule: True
        conda:
            "../envs/termkernel.yaml"
        params:
            suite.summarise,
        shell:
            job("results", "csv texts figures")

    # A rule with a wildcard cannot be a target.
    for stage in "parse count partition aggregate compare table plot provenance report".split():

        rule:
            name:
                f"{stage}_all"
            input:
                suite.everywhere(lambda plan: files(plan, getattr(rules, stage).output)),
