import sys

import pytest

from project import CHECKOUT, Project, checked, environment


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_the_wheel_runs_anywhere_and_writes_nothing_into_itself(finished, tmp_path):
    def run(*command, folder=tmp_path):
        return checked(list(map(str, command)), folder, environment())

    run(sys.executable, "-m", "build", "--outdir", "dist", CHECKOUT)
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    (wheel,) = tmp_path.glob("dist/*.whl")
    pip = [sys.executable, "-m", "pip", "--python", "venv"]
    run(*pip, "install", "--constraint", CHECKOUT / "envs" / "constraints.txt", wheel)
    (package,) = tmp_path.glob("venv/lib/*/site-packages/termkernel")
    installed, command = snapshot(package), tmp_path / "venv" / "bin" / "termkernel"

    project = Project.create(tmp_path / "mes données (d'été)")
    assert "SampleSize" in run(command, "run", folder=project.folder).stdout
    assert project.results() == finished.results()
    assert project.planned() == set()  # the checkout has the same code
    assert snapshot(package) == installed

    for words, extra in ((["--methods", "EMBED"], "embed"), (["--profile", "slurm"], "slurm")):
        refused = checked([command, "run", *words], project.folder, environment(), check=False)
        assert f'pip install ".[{extra}]"' in refused.stderr
