import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from project import Project, checked, environment

STAGES = [
    "download",
    "parse",
    "count",
    "split/*",
    "weights/*/*",
    "train/*/*",
    "evaluate",
    "aggregate",
    "plot",
]


@contextmanager
def running_until(project, stage):
    """Start a run, and hand it over as soon as a job of `stage` has opened its log."""
    process = subprocess.Popen(
        project.command(cores=1),
        cwd=project.folder,
        env=environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A shell's background jobs would inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        deadline = time.monotonic() + 120
        while not any((project.folder / "results" / "logs").glob(f"{stage}.log")):
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.005)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.slow
@pytest.mark.parametrize("interrupt", [signal.SIGKILL, signal.SIGINT], ids=["SIGKILL", "Ctrl-C"])
def test_a_run_resumes_after_every_stage(finished, tmp_path, interrupt):
    project = Project.create(tmp_path)
    for stage in STAGES:
        with running_until(project, stage) as process:
            os.killpg(process.pid, interrupt)
            assert process.wait(60) != 0
        if interrupt == signal.SIGKILL:
            project.run("--unlock")
    project.run()
    assert project.results() == finished.results()
    assert len(project.finished()) == len(set(project.finished()))


@pytest.mark.slow
def test_a_live_lock_is_respected_and_a_dead_one_names_its_cure(tmp_path):
    project = Project.create(tmp_path)
    with running_until(project, "parse") as process:
        os.killpg(process.pid, signal.SIGSTOP)
        for words in ((), ("--unlock",), ("--delete-all-output",)):
            refused = project.run(*words, check=False)
            assert f"Another run (process {process.pid} on " in refused.stderr

    message = project.run("parse", "-p", check=False).stderr
    assert "A run that was killed left results locked" in message
    checked(message.splitlines()[-1], tmp_path, environment(), shell=True)
    project.run("parse")
    assert (tmp_path / "results" / "work" / "documents.jsonl").exists()
