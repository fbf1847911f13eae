# What the user reads of several corpora together.

if suite.several:

    rule summarise:
        """Write the table, the ranks and the page across corpora."""
        input:
            summary=in_every_corpus("<results>/summary.csv"),
            statistics=in_every_corpus("<results>/work/statistics.json"),
            notes=in_every_corpus("<results>/work/notes.json"),
        output:
            csv=shown("<outdir>/table.csv", "Across corpora"),
            markdown="<outdir>/table.md",
            latex=shown("<outdir>/table.tex", "Across corpora"),
            text="<outdir>/work/table.txt",
            ranks=shown("<outdir>/ranks.csv", "Across corpora"),
            wins=shown("<outdir>/wins.csv", "Across corpora"),
            html=shown("<outdir>/report.html", "Across corpora"),
            figure=[
                shown("<outdir>/critical_difference.png", "Across corpora"),
                shown("<outdir>/critical_difference.pdf", "Across corpora"),
            ],
        log:
            "<outdir>/logs/summarise.log",
        benchmark:
            "<outdir>/work/benchmarks/summarise.tsv"
        localrule: True
        conda:
            "../envs/termkernel.yaml"
        params:
            script=python("summarise_corpora.py"),
            names=word(list(suite.plans)),
            dpi=suite.first.settings.plot.dpi,
            width=suite.first.settings.plot.width,
            digest=lambda wildcards: suite.summarise(),
        shell:
            "{params.script}"
            " --summary {input.summary:q} --statistics {input.statistics:q} --notes {input.notes:q}"
            " --names {params.names:q} --dpi {params.dpi:q} --width {params.width:q}"
            " --csv {output.csv:q} --markdown {output.markdown:q} --latex {output.latex:q}"
            " --text {output.text:q} --ranks {output.ranks:q} --wins {output.wins:q}"
            " --html {output.html:q} --figure {output.figure:q} --log {log:q}"
