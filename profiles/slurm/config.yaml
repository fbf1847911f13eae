# snakemake --profile profiles/slurm     or     termkernel run --profile slurm
# Memory, threads and run time come from the rules. docs/experiments.md has the rest.
executor: slurm
jobs: 100
local-cores: 2        # downloading, splitting and summarising stay on the login node
retries: 2            # each attempt doubles the memory and the time
latency-wait: 60      # shared file systems show new files late
slurm-init-seconds-before-status-checks: 10

# default-resources:
#   slurm_partition: short
#   slurm_account: my-project
# slurm-status-command: squeue    # for a cluster without accounting
