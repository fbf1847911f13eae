import os
import re
import subprocess

import pytest

from project import Project

# Never a real cluster that happens to be in reach.
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        "TERMKERNEL_TEST_SLURM" not in os.environ, reason="needs tests/with_slurm.sh"
    ),
]


def test_slurm_gives_the_local_results(finished, tmp_path):
    project = Project.create(tmp_path)
    project.run_on_slurm()
    assert project.results() == finished.results()

    listing = ["squeue", "--noheader", "--states=COMPLETED", "--format=%k"]
    submitted = subprocess.check_output(listing, text=True)
    assert len(re.findall("rule_train_wildcards_[CE]W", submitted)) == 4
    assert "rule_download" not in submitted


@pytest.mark.usefixtures("stand_ins")
def test_a_sweeps_point_with_encoders_runs_on_slurm(tmp_path):
    project = Project.create(tmp_path)
    swept = {"base": "AUTO-MAX", "sweep": {"ridge": [0.1]}}
    project.configure(methods=["MAX"], sample_sizes=[20], definitions={"MAX": swept})
    project.run_on_slurm("evaluate_all")
    assert (project.folder / "results/decisions/MAX+ridge=0.1/20.npz").exists()
