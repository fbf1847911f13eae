"""The manual's programs, configs, flags and links. test_as_a_newcomer.py runs its commands."""

import re
import runpy
import shutil
import sys

import nbformat
import pytest
import yaml

from internals import load_settings, read_yaml
from project import CHECKOUT, Project, checked, environment
from termkernel import compare
from termkernel.workflow.suite import Suite

PAGES = sorted(
    page for folder in ("", "docs/", "schemas/") for page in CHECKOUT.glob(f"{folder}*.md")
)
REFERENCE = runpy.run_path(CHECKOUT / "docs" / "reference.py")


def blocks(page, language):
    text = (CHECKOUT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_page_on_python(capsys, monkeypatch):
    monkeypatch.chdir(CHECKOUT / "examples")
    names = {}
    for program in blocks("python.md", "python"):
        exec(program, names)
    said = capsys.readouterr().out
    assert "['delivery']" in said
    assert "tickets     5-shot" in said


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_example_of_own_parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(blocks("experiments.md", "python")[-1])
    config = yaml.safe_load(blocks("experiments.md", "yaml")[-1])
    methods = {"T": "T", **config["definitions"]}
    table = compare(CHECKOUT / "examples/tickets.csv", methods, [60], repeats=1).table
    assert list(table)[2:] == [
        "T",
        "WEIGHTED",
        "POLY+degree=2",
        "POLY+degree=3",
        "MARKS",
        "FOREST",
        "MINE",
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


@pytest.mark.slow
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
    program = blocks("experiments.md", "python")[0]
    exec(program.replace("100.npz", "60.npz"), {})
    precisions = re.findall(r"0\.\d+|1\.0", capsys.readouterr().out)
    assert len(precisions) == 3
    assert min(map(float, precisions)) > 0.5


def test_the_example_configs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipped = map(read_yaml, CHECKOUT.glob("configs/*.yaml"))
    shutil.copy(CHECKOUT / "examples/tickets.csv", tmp_path)
    examples = blocks("experiments.md", "yaml")[:-1]
    for config in (*map(yaml.safe_load, examples), *shipped):
        methods = Suite(load_settings(config)).first.methods
        assert list(dict.fromkeys(name.split("+")[0] for name in methods)) == config["methods"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"""(?:\]\(|src=")([^)#"]*)#?([^)"]*)""", page.read_text("utf-8"))
    assert links
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_readme_lists_every_page_and_the_code_names_no_other():
    pages = {f"docs/{page.name}" for page in CHECKOUT.glob("docs/*.md")}
    assert (
        set(re.findall(r"\| \[.*\]\((docs/.*)\) \|", (CHECKOUT / "README.md").read_text())) == pages
    )
    grep = ["git", "grep", "-IohE", r"docs/[a-z-]+\.md", "--", ":!tests"]
    assert set(checked(grep, CHECKOUT, environment()).stdout.split()) == pages


def test_the_reference_is_that_of_the_code():
    page = REFERENCE["PAGE"].read_text("utf-8")
    assert "| `--top-k K` | predict |" in page
    assert REFERENCE["with_tables"](page) == page, "Run `make reference`."


@pytest.mark.parametrize("command", sorted(REFERENCE["COMMANDS"].keys() - {"run"}))
def test_the_manual_gives_a_command_only_its_own_flags(command):
    """`run` is left out, since it passes any other flag to Snakemake."""
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    lines = re.findall(rf"(?:termkernel |`){command} ([^`#\n]*)", manual)
    params = REFERENCE["COMMANDS"][command].params
    own = {flag for each in params for flag in (*each.opts, *each.secondary_opts)}
    assert lines
    assert set(re.findall(r"(?<!\S)--?[a-z][a-z-]*", " ".join(lines))) <= own
