import os
import subprocess

import pytest

from project import Project, termkernel

# Never a real cluster that happens to be in reach.
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        "TERMKERNEL_TEST_SLURM" not in os.environ, reason="needs tests/with_slurm.sh"
    ),
]


def test_slurm_gives_the_local_results(finished, tmp_path):
    project = Project.create(tmp_path)
    quick = [
        "--slurm-init-seconds-before-status-checks",
        "1",
        "--seconds-between-status-checks",
        "1",
    ]
    termkernel(tmp_path, "run", "--profile", "slurm", "--slurm-status-command", "squeue", *quick)
    assert project.results() == finished.results()

    listing = ["squeue", "--noheader", "--states=COMPLETED", "--format=%k"]
    submitted = subprocess.check_output(listing, text=True)
    assert submitted.count("rule_train") == 4
    assert "rule_download" not in submitted
