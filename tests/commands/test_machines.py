"""A machine's limits: its disk, its memory and its cores."""

import resource
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from command_line import command
from mails import mails
from project import CHECKOUT
from termkernel import TermKernelError, memory
from termkernel.cores import usable_cores

GB = 10**9
MODEL = CHECKOUT / "tests" / "released" / "v2" / "linear.model"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def limited(kind, most):
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet", "out.model"])
def test_a_file_without_room_is_named_and_the_earlier_one_stays(name):
    if name.endswith(".parquet"):
        pytest.importorskip("pyarrow")
    mails(200).to_csv("t.csv", index=False)
    start = ["fit", "--method=CNB"] if name.endswith(".model") else ["predict", MODEL]
    command("", *start, "t.csv", "-o", name)
    before = Path(name).read_bytes()
    with pytest.raises(TermKernelError, match=name), limited(resource.RLIMIT_FSIZE, 1000):
        command("", *start, "t.csv", "-o", name)
    assert Path(name).read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == [name, "t.csv"]


def refusal_of(needed):
    with pytest.raises(TermKernelError) as refusal:
        memory.require_bytes(needed, "These", "Use fewer")
    return str(refusal.value)


@pytest.mark.parametrize(
    ("line", "top", "names"),
    [
        ("0::/job/step/task", "", ["memory.max", "memory.current", "inactive_file"]),
        (
            "4:memory:/job/step/task",
            "memory",
            ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"],
        ),
    ],
)
@pytest.mark.parametrize("group", ["", "job", "job/step/task"])
def test_any_group_above_the_process_limits_it_less_what_is_in_use(
    save, tmp_path, monkeypatch, line, top, names, group
):
    limit, usage, cache = names
    save("max\n", Path(top, "job/step", limit))
    save(f"{4 * GB}\n", Path(top, group, limit))
    save(f"{39 * GB // 10}\n", Path(top, group, usage))
    save(f"anon 1\n{cache} {GB // 5}\n", Path(top, group, "memory.stat"))
    monkeypatch.setattr(memory, "OWN_GROUPS", save(f"1:cpu:/\n{line}\n", "cgroup"))
    monkeypatch.setattr(memory, "GROUPS_FOLDER", tmp_path)
    assert "0.3 GB" in refusal_of(GB)
    memory.require_bytes(GB // 4, "These", "Use fewer")


def test_the_address_space_in_use_is_not_available():
    with limited(resource.RLIMIT_AS, psutil.Process().memory_info().vms + 3 * GB // 10):
        assert "0.3 GB" in refusal_of(4 * GB // 10)


def test_the_cores_are_those_that_joblib_finds(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 77)
    assert usable_cores() == usable_cores(5000) == 77
