# termkernel: learning curves of RBF SVMs with supervised term weights. Settings: config.yaml.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts")))

from termkernel.workflow.run import Run

experiment = Run(workflow, config)
suite = experiment.suite
shell.prefix(experiment.shell_prefix)


include: "rules/files.smk"
include: "rules/corpus.smk"
include: "rules/sampling.smk"
include: "rules/representations.smk"
include: "rules/training.smk"
include: "rules/summaries.smk"
include: "rules/across.smk"


rule all:
    default_target: True
    input:
        suite.everywhere(lambda plan: files(plan, SUMMARIES)),
        rules.summarise.output if suite.several else [],


experiment.check()


onstart:
    experiment.start()


onsuccess:
    experiment.finish(log, succeeded=True)


onerror:
    experiment.finish(log, succeeded=False)
