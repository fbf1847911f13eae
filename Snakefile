# termkernel: learning curves of RBF SVMs with supervised term weights. Settings: config.yaml.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts")))

from termkernel.workflow.run import Run

session = Run(workflow, config)
plan = session.plan
shell.prefix(session.shell_prefix)


include: "rules/files.smk"
include: "rules/corpus.smk"
include: "rules/sampling.smk"
include: "rules/representations.smk"
include: "rules/training.smk"
include: "rules/summaries.smk"


rule all:
    default_target: True
    input:
        SUMMARIES,


onstart:
    session.start()


onsuccess:
    session.finish(log, succeeded=True)


onerror:
    session.finish(log, succeeded=False)
