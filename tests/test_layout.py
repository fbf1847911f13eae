"""The rules of docs/development.md."""

import ast
import re
import subprocess
import sys
from functools import cache

from project import CHECKOUT
from termkernel.learners.registry import OWN_ESTIMATOR, find_learner, learner_module, learner_names

LIBRARY = CHECKOUT / "workflow_scripts" / "termkernel"
GUIDE = (CHECKOUT / "docs" / "development.md").read_text()
LAYERS = re.findall(r"^      (\w+)/ ", GUIDE, re.MULTILINE)
MODULES = sorted(LIBRARY.parent.rglob("*.py"))


@cache
def all_nodes(path):
    return list(ast.walk(ast.parse(path.read_bytes())))


def nodes(path, kind):
    return [node for node in all_nodes(path) if isinstance(node, kind)]


def test_imports_point_only_up_the_list():
    assert set(LAYERS) == {path.parent.name for path in LIBRARY.glob("*/__init__.py")}
    for path in set(LIBRARY.rglob("*.py")) - set(LIBRARY.glob("__*__.py")):
        own = path.relative_to(LIBRARY).parts[0]
        later = LAYERS[LAYERS.index(own) + 1 : -1] if own in LAYERS else LAYERS  # all but upgrade
        for node in nodes(path, ast.ImportFrom):
            assert not node.module.startswith(tuple(f"termkernel.{x}" for x in later)), path


def test_no_module_uses_anothers_private_names():
    libraries = {"_replace", "_asdict", "_field_defaults", "_fields", "_make", "_exit"}
    for path in MODULES:
        imported = [alias.name for node in nodes(path, ast.ImportFrom) for alias in node.names]
        assert [name for name in imported if re.match("_[^_]", name)] == [], path
        attributes = nodes(path, ast.Attribute)
        own = {a.attr for a in attributes if isinstance(a.ctx, ast.Store)} | libraries
        foreign = [a.attr for a in attributes if ast.unparse(a.value) not in ("self", "super()")]
        assert [name for name in foreign if re.match("_[^_]", name) and name not in own] == [], path


PREDICT = """
import sys
from termkernel.cli.app import main

texts, flag, *models = sys.argv[1:]
for model in models:
    sys.argv[1:] = "predict", model, texts, flag
    try:
        main()
    except SystemExit as end:
        assert not end.code, end.code
print(*sys.modules, file=sys.stderr)
"""


def predict_in_one_process(models, save, flag):
    """Return what the command prints, and the modules that it has imported."""
    texts = save("my parcel is lost\n", "new.txt")
    command = [sys.executable, "-c", PREDICT, texts, flag, *models]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.count("my parcel is lost,") == len(models) > 0
    return done.stdout, set(done.stderr.splitlines()[-1].split())


def test_predicting_imports_neither_scikit_learn_nor_pandas(save):
    models = sorted(CHECKOUT.glob("tests/released/v*/[hl][yi]*[dr].model"))
    said, imported = predict_in_one_process(models, save, "--top-k=1")
    assert sum("delivery" in line for line in said.splitlines()) == len(models)
    assert imported & {"numpy", "sklearn", "pandas"} == {"numpy"}


def test_a_few_predictions_from_a_shared_kernel_wait_for_neither_numba_nor_joblib(save):
    names = ("auto", "linear", "selection")
    models = [CHECKOUT / "tests" / "released" / "v2" / f"{name}.model" for name in names]
    _, imported = predict_in_one_process(models, save, "--output=-")
    assert imported & {"numpy", "numba", "scipy.special", "joblib"} == {"numpy"}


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


def test_the_studys_jobs_do_not_wait_for_scipys_solvers():
    program = "import sys, train_models, compute_weights; print(*sys.modules)"
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=LIBRARY.parent, capture_output=True, text=True, check=True)
    assert set(done.stdout.split()) & {"numpy", "scipy.optimize", "scipy.special"} == {"numpy"}
