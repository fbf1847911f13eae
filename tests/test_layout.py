"""The rules of docs/development.md."""

import ast
import re
import subprocess
import sys

import pytest

from project import CHECKOUT
from termkernel.learners.registry import OWN_ESTIMATOR, find_learner, learner_module, learner_names

LIBRARY = CHECKOUT / "workflow_scripts" / "termkernel"
GUIDE = (CHECKOUT / "docs" / "development.md").read_text()
LAYERS = re.findall(r"^      (\w+)/ ", GUIDE, re.MULTILINE)
MODULES = sorted(LIBRARY.parent.rglob("*.py"))


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind)]


def test_imports_point_only_up_the_list():
    assert set(LAYERS) == {path.parent.name for path in LIBRARY.glob("*/__init__.py")}
    for path in set(LIBRARY.rglob("*.py")) - set(LIBRARY.glob("__*__.py")):
        own = path.relative_to(LIBRARY).parts[0]
        later = LAYERS[LAYERS.index(own) + 1 : -1] if own in LAYERS else LAYERS  # all but upgrade
        for node in nodes(path, ast.ImportFrom):
            assert not node.module.startswith(tuple(f"termkernel.{x}" for x in later)), path


def test_no_module_uses_anothers_private_names():
    libraries = {"_replace", "_asdict", "_fields", "_make", "_exit"}
    for path in MODULES:
        imported = [alias.name for node in nodes(path, ast.ImportFrom) for alias in node.names]
        assert [name for name in imported if re.match("_[^_]", name)] == [], path
        attributes = nodes(path, ast.Attribute)
        own = {a.attr for a in attributes if isinstance(a.ctx, ast.Store)} | libraries
        foreign = [a.attr for a in attributes if ast.unparse(a.value) not in ("self", "super()")]
        assert [name for name in foreign if re.match("_[^_]", name) and name not in own] == [], path


@pytest.mark.parametrize("model", sorted(CHECKOUT.glob("tests/released/v*/[hl][yi]*[dr].model")))
def test_predicting_imports_neither_scikit_learn_nor_pandas(model):
    command = [sys.executable, "-X", "importtime", "-m", "termkernel", "predict", model]
    command.append("--top-k=1")
    done = subprocess.run(command, input="my parcel is lost\n", capture_output=True, text=True)
    assert "delivery" in done.stdout
    assert re.findall(r"\| +(numpy|sklearn|pandas)$", done.stderr, re.MULTILINE) == ["numpy"]


@pytest.mark.parametrize("name", ["auto", "linear", "selection"])
def test_a_few_predictions_from_a_shared_kernel_need_no_numba(name):
    model = CHECKOUT / "tests" / "released" / "v2" / f"{name}.model"
    command = [sys.executable, "-X", "importtime", "-m", "termkernel", "predict", model]
    done = subprocess.run(command, input="lost\n", capture_output=True, text=True, check=True)
    assert re.findall(r"\| +(numpy|numba|scipy.special)$", done.stderr, re.MULTILINE) == ["numpy"]


def test_commands_leave_the_numbers_to_the_library():
    for path in LIBRARY.glob("cli/*.py"):
        imported = [node.module for node in nodes(path, ast.ImportFrom)]
        imported += [alias.name for node in nodes(path, ast.Import) for alias in node.names]
        assert [x for x in imported if re.match(r"numpy|scipy|termkernel\.svm", x)] == [], path


def test_nothing_outside_a_learner_asks_which_one_it_is():
    # A migration must know a learner's former name.
    for path in set(MODULES) - {*LIBRARY.glob("learners/**/*.py"), *LIBRARY.glob("upgrade/*.py")}:
        for node in nodes(path, ast.Compare):
            assert not re.search(r"learner\W* (==|!=|in) [\"'(]", ast.unparse(node)), path
        for node in nodes(path, ast.ImportFrom):
            assert not re.match(r"termkernel\.learners\.(?!protocol|registry)", node.module), path


def test_no_job_imports_what_the_conda_environment_lacks():
    scripts = [path.stem for path in LIBRARY.parent.glob("*.py")]
    names = [*learner_names(), OWN_ESTIMATOR]
    learners = [m for n in names for m in (learner_module(n), *find_learner(n).slow_imports)]
    absent = dict.fromkeys(["pydantic", "yaml", "snakemake", "typer"])  # None makes an import fail
    program = f"import sys; sys.modules |= {absent}; import {', '.join(scripts + learners)}"
    done = subprocess.run([sys.executable, "-c", program], cwd=LIBRARY.parent, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
