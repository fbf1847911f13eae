import gc
import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from own_run import OwnRun
from project import Project, checked, environment
from termkernel.workflow.startup import start_quickly
from tiny_bert import write_stand_ins

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

os.environ["TERMKERNEL_VECTOR_CACHE_MB"] = "0"  # the user's own cache is no place for tests

# The tests then share compiled loops with the jobs, and spend less time collecting garbage.
start_quickly()

REAL_CORPUS = os.environ.get("TERMKERNEL_REUTERS")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("reuters") and not REAL_CORPUS:
            item.add_marker(pytest.mark.skip(reason="TERMKERNEL_REUTERS is not set"))


def pytest_collection_finish():
    gc.freeze()  # the libraries and the tests themselves stay to the end


@pytest.fixture
def save(tmp_path):
    def save(content, name="t.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def stand_ins(tmp_path_factory, monkeypatch):
    """Tiny encoders take the place of AUTO-MAX's."""
    folder = tmp_path_factory.getbasetemp() / "encoders"
    if not folder.exists():
        write_stand_ins(folder)
    monkeypatch.setenv("TERMKERNEL_ENCODERS", str(folder))
    return folder


@pytest.fixture(scope="session")
def reuters_path():
    return Path(REAL_CORPUS).resolve()


@pytest.fixture(scope="session")
def run_once(tmp_path_factory, worker_id):
    """Run an experiment once for all workers. Tests must leave it as it is."""

    def run(name, create):
        base = tmp_path_factory.getbasetemp()
        folder = (base if worker_id == "master" else base.parent) / name
        with FileLock(f"{folder}.lock"):
            if not (folder / "terminal.txt").exists():
                # Not forked, so that reruns meet records made under another hash seed.
                done = checked(create(folder).command(), folder, environment())
                (folder / "terminal.txt").write_text(done.stderr + done.stdout)
        return Project(folder)

    return run


@pytest.fixture(scope="session")
def finished(run_once):
    return run_once("finished", Project.create)


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path)


@pytest.fixture(scope="session")
def own_run(run_once):
    return run_once("own", OwnRun.create)
