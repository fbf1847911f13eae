import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

REAL_CORPUS = os.environ.get("TERMKERNEL_REUTERS")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("reuters") and not REAL_CORPUS:
            item.add_marker(pytest.mark.skip(reason="TERMKERNEL_REUTERS is not set"))


@pytest.fixture(scope="session")
def reuters_path():
    return Path(REAL_CORPUS).resolve()


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """The small experiment, run once for all workers. Tests must leave it as it is."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "finished"
    with FileLock(f"{folder}.lock"):
        if not (folder / "terminal.txt").exists():
            done = Project.create(folder).run()
            (folder / "terminal.txt").write_text(done.stderr + done.stdout)
    return Project(folder)


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path)
