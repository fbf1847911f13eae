"""The examples in the docs, apart from the tutorial, which has a test of its own."""

import re
import shutil
import sys

import nbformat
import pytest
import yaml

from internals import load_settings, read_yaml
from project import CHECKOUT, Project, checked, environment
from termkernel import compare
from termkernel.workflow.suite import Suite

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def blocks(page, language):
    text = (CHECKOUT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_library_example(capsys, monkeypatch):
    monkeypatch.chdir(CHECKOUT / "examples")
    names = {}
    for program in blocks("library.md", "python"):
        exec(program, names)
    assert "['delivery']" in capsys.readouterr().out


def test_the_coders_example():
    names = {}
    exec(*blocks("coders.md", "python"), names)
    assert names["model"].expected_["model_agreement"]["texts"] == 40


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_example_of_own_parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(*blocks("own-parts.md", "python"))
    config = yaml.safe_load(*blocks("own-parts.md", "yaml"))
    methods = {"T": "T", **config["definitions"]}
    table = compare(CHECKOUT / "examples/tickets.csv", methods, [60], repeats=1).table
    assert list(table)[2:] == [
        "T",
        "WEIGHTED",
        "POLY+degree=2",
        "POLY+degree=3",
        "FOREST",
        "TOPICS",
    ]
    assert table.iloc[0, 2:].min() > 0.4


def test_the_notebook_runs_from_a_dataframe_and_writes_no_file(tmp_path, monkeypatch):
    notebook = nbformat.read(CHECKOUT / "examples" / "labelling.ipynb", as_version=4)
    nbformat.validate(notebook)
    shutil.copy(CHECKOUT / "examples" / "tickets.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMKERNEL_CACHE", str(tmp_path / "cache"))
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert written - {"loops.lock"} == {"tickets.csv"}  # a process's first fit takes that lock
    assert names["slip"] in names["suspects"].index[:3]
    assert names["evaluation"].scores.value["accuracy"] > 0.7


def test_the_learner_in_the_guide_works_as_written(tmp_path):
    project = Project(tmp_path)
    library = project.install_code() / "workflow_scripts"
    learner = next(x for x in blocks("development.md", "python") if x.startswith("# learners/"))
    (library / "termkernel" / "learners" / "ridge.py").write_text(learner)
    program = """from termkernel import TermKernelClassifier
config = {"definitions": {"MINE": {"learner": "ridge", "params": {"penalty": 0.5}}}}
TermKernelClassifier("MINE", config).fit(["late parcel", "wrong invoice"], ["a", "b"]).save("m")
print(TermKernelClassifier.load("m").predict(["my invoice"]))"""
    variables = environment(PYTHONPATH=str(library))
    assert checked([sys.executable, "-c", program], tmp_path, variables).stdout == "['b']\n"


def test_the_example_that_reads_results(finished, monkeypatch, capsys):
    monkeypatch.chdir(finished.folder)
    (program,) = blocks("results.md", "python")
    exec(program.replace("100.npz", "60.npz"), {})
    assert capsys.readouterr().out.startswith("earn [")


def test_the_notebook_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)  # another example's
    plugin, program = blocks("corpora.md", "python")
    (tmp_path / "mine.py").write_text(plugin)
    shutil.copy(CHECKOUT / "examples/tickets.csv", tmp_path)
    exec(program, {})
    assert "tickets     5-shot" in capsys.readouterr().out
    assert len(Suite(load_settings(yaml.safe_load(*blocks("corpora.md", "yaml")))).plans) == 3


def test_the_example_configs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipped = map(read_yaml, CHECKOUT.glob("configs/*.yaml"))
    examples = blocks("definitions.md", "yaml") + blocks("auto-settings.md", "yaml")
    for config in (*map(yaml.safe_load, examples), *shipped):
        methods = Suite(load_settings(config)).first.methods
        assert list(dict.fromkeys(name.split("+")[0] for name in methods)) == config["methods"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
