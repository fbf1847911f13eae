"""Each environment in envs/ has what its jobs import, even inside a function."""

import ast
import re
import sys

import pytest
import yaml

from project import CHECKOUT

SCRIPTS = CHECKOUT / "workflow_scripts"
LIBRARY = SCRIPTS / "termkernel"
ENCODER_JOBS = {"fetch_encoder": "fetch_encoder.py", "embed": "embed_documents.py"}  # by rule
# These are imported by their names, which a method's definition gives.
PARTS = [
    *LIBRARY.glob("learners/**/*.py"),
    *LIBRARY.glob("weighting/scores/*.py"),
    *(path for path in LIBRARY.glob("features/*.py") if "\nclass Options(" in path.read_text()),
]
# Where a package's name is not that of its module.
PACKAGES = {
    "Stemmer": "pystemmer",
    "dateutil": "python-dateutil",
    "matplotlib": "matplotlib-base",
    "pyarrow": "pyarrow-core",
    "sklearn": "scikit-learn",
}
TRANSFORMERS = {"sentence_transformers", "torch"}  # an extra, which no environment offers
ENCODERS = {"huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers"}


def imports_of(path):
    """Each module's name, and whether it is imported as soon as the file is."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node in tree.body) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
            yield from ((name, node in tree.body) for name in names)


def needed_by(files, never_called):
    """The packages that the files reach, each with a file that imports it."""
    needed = {}
    pending = [SCRIPTS / "job.py", *files]
    seen = set(pending)
    while pending:
        path = pending.pop()
        for name, is_at_once in imports_of(path):
            top = name.partition(".")[0]
            own = SCRIPTS / f"{name.replace('.', '/')}.py"
            if own.is_file() and own not in seen:
                seen.add(own)
                pending.append(own)
            is_ours = top == "termkernel" or (SCRIPTS / f"{top}.py").is_file()
            is_used = is_at_once or top not in never_called
            if is_used and not is_ours and top not in sys.stdlib_module_names:
                needed[PACKAGES.get(top, top)] = str(path.relative_to(SCRIPTS))
    return needed


def packages_in(name):
    entries = yaml.safe_load((CHECKOUT / "envs" / name).read_text())["dependencies"]
    lines = (x for entry in entries for x in (entry["pip"] if isinstance(entry, dict) else [entry]))
    return {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in lines}


def test_the_rules_use_the_environments_as_this_file_assumes():
    rules = "".join(path.read_text() for path in CHECKOUT.glob("rules/*.smk"))
    pieces = re.split(r"(?m)^ *rule (\w+):", rules)
    bodies = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    assert {rule for rule in bodies if "embed.yaml" in bodies[rule]} == ENCODER_JOBS.keys()
    assert {path.stem for path in CHECKOUT.glob("envs/*.yaml")} == {"embed", "termkernel"}


@pytest.mark.parametrize("name", ["embed.yaml", "termkernel.yaml"])
def test_an_environment_has_what_its_jobs_import(name):
    encoding = {SCRIPTS / script for script in ENCODER_JOBS.values()}
    if name == "embed.yaml":
        needed = needed_by(encoding, TRANSFORMERS)
    else:  # its jobs are handed the vectors
        needed = needed_by({*SCRIPTS.glob("*.py"), *PARTS} - encoding, TRANSFORMERS | ENCODERS)
    assert {"numpy", "platformdirs"} <= needed.keys()
    present = packages_in(name)
    assert {x: file for x, file in needed.items() if x.replace("-", "_") not in present} == {}
