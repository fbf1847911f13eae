# How the Snakemake workflow catalog shows this workflow.
usage:
  mandatory-flags:
    desc: >-
      No further flag is needed. Install termkernel beside Snakemake first, with `pip install .` in
      a clone, since the Snakefile imports its dependencies.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
