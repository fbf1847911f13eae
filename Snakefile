# termkernel: learning curves of RBF SVMs with supervised term weights. Settings: config.yaml.
#
#   download → parse → count ──────────┐
#                └───→ partition → split → weights → train → evaluate → aggregate → table, plot, report
#                                                       └───→ compare ─────────────┘

import sys

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(workflow.current_basedir.join("workflow_scripts")))

from termkernel.workflow.run import Run

experiment = Run(workflow, config)
suite = experiment.suite


# <results> is the setting `outdir`. With several corpora it is outdir/{corpus}.
pathvars:
    outdir=str(suite.outdir),
    results=str(suite.pattern),


# What a cluster job is told, so that it need not read the config and the data again.
envvars:
    experiment.handover,


include: "rules/common.smk"
include: "rules/corpus.smk"
include: "rules/sampling.smk"
include: "rules/representations.smk"
include: "rules/training.smk"
include: "rules/summaries.smk"
include: "rules/across.smk"
include: "rules/targets.smk"


rule all:
    input:
        in_every_corpus(
            "<results>/metrics.csv",
            "<results>/summary.csv",
            "<results>/intervals.csv",
            "<results>/comparisons.csv",
            "<results>/rivals.csv",
            "<results>/gain_parts.csv",
            "<results>/labels_needed.csv",
            "<results>/mistakes.csv",
            *expand("<results>/table.{format}", format=["csv", "md", "tex"]),
            "<results>/categories.tex",
            *expand("<results>/learning_curve.{format}", format=["png", "pdf"]),
            *expand("<results>/differences.{format}", format=["png", "pdf"]),
            "<results>/provenance.json",
            "<results>/report.html",
        ),
        in_every_corpus("<results>/reproduction.csv") if suite.on_reuters else [],
        in_every_corpus(*SWEEP_FIGURES),
        branch(
            suite.several,
            then=[
                *expand("<outdir>/table.{format}", format=["csv", "md", "tex"]),
                *expand("<outdir>/critical_difference.{format}", format=["png", "pdf"]),
                "<outdir>/ranks.csv",
                "<outdir>/wins.csv",
                "<outdir>/report.html",
            ],
        ),


experiment.check(rules.download.output.source)


onstart:
    experiment.start()


onsuccess:
    experiment.finish(log, succeeded=True)


onerror:
    experiment.finish(log, succeeded=False)
