import pytest
from filelock import FileLock

from project import Project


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
