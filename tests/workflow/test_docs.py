"""The examples in the docs, apart from the tutorial, which has a test of its own."""

import re
import shutil

import pytest
import yaml

from project import CHECKOUT
from termkernel.settings.load import load_settings, read_yaml
from termkernel.workflow.suite import Suite

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def blocks(page, language):
    text = (CHECKOUT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_library_example(capsys):
    (program,) = blocks("library.md", "python")
    exec(program, {})
    assert capsys.readouterr().out.endswith("['grain']\n")


def test_the_example_that_reads_results(finished, monkeypatch, capsys):
    monkeypatch.chdir(finished.folder)
    (program,) = blocks("results.md", "python")
    exec(program.replace("100.npz", "60.npz"), {})
    assert capsys.readouterr().out.startswith("earn [")


def test_the_notebook_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    plugin, program = blocks("corpora.md", "python")
    (tmp_path / "mine.py").write_text(plugin)
    shutil.copy(CHECKOUT / "examples/tickets.csv", tmp_path)
    exec(program, {})
    assert "tickets     5-shot" in capsys.readouterr().out
    assert len(Suite(load_settings(yaml.safe_load(*blocks("corpora.md", "yaml")))).plans) == 3


def test_the_example_configs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_scores.py").write_text(*blocks("methods.md", "python"))
    shipped = map(read_yaml, CHECKOUT.glob("configs/*.yaml"))
    for config in (*map(yaml.safe_load, blocks("methods.md", "yaml")), *shipped):
        assert list(Suite(load_settings(config)).first.methods) == config["methods"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
