"""A run in an earlier one's folder loses nothing that it could not make again."""

import pytest

from mails import mails
from project import termkernel


def tables_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.slow
def test_an_edited_result_is_kept_and_no_other(project):
    results = project.folder / "results"
    before = (results / "table.md").read_text()
    (results / "table.md").write_text(f"{before}My remark\n")
    done = project.run("--forcerun", "aggregate")
    assert "may have been edited" in done.stdout
    assert tables_in(results / "kept-1") == {"table.md": f"{before}My remark\n".encode()}
    assert (results / "table.md").read_text() == before


@pytest.mark.slow
def test_another_corpus_leaves_the_first_ones_results(project):
    results = project.folder / "results"
    before = tables_in(results)
    mails(60).to_csv(project.folder / "mails.csv", index=False)
    (project.folder / "config.yaml").unlink()
    flags = ["--methods", "CNB", "--sizes", "all", "--repeats", "1"]
    assert "other data" in termkernel(project.folder, "run", "mails.csv", *flags).stdout
    kept = tables_in(results) | tables_in(results / "kept-1")
    assert {name: kept[name] for name in before} == before
    assert "CNB" in (results / "table.md").read_text()
