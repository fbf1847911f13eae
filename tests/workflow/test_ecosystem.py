"""The workflow as Snakemake's users meet it: as a module, in a cloud, and one command at a time."""

import hashlib
import json
import re
import sys
from pathlib import Path

import pytest
import yaml

from mails import mails
from project import CHECKOUT, SMALL, Project, checked, environment, jobs_in
from tiny_encoder import write_tiny_encoder

PARENT = """
configfile: "config.yaml"

rule all:
    input: "{target}"

module study:
    snakefile: "{snakefile}"
    config: config.get("study", {{}})
    prefix: "text"

use rule * from study as study_*
"""
# Each job gets a new folder with the workflow's sources, and only the variables that the run sends.
SUBMIT = """#!/bin/bash
node=$(mktemp -d {nodes}/XXXXXX)
cp -r code "$node"
cd "$node"
PATH="{programs}:$PATH"
env -i PATH="$PATH" HOME="$HOME" bash "$1" >log 2>&1 && echo success >status || echo failed >status
echo "$node"
"""
STATUS = '#!/bin/bash\ncat "$1/status"\n'


def parent_of(project, settings, target):
    folder = project.folder
    config = {"samples": ["a key that termkernel does not know"], "study": settings}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    snakefile = PARENT.format(target=target, snakefile=CHECKOUT / "Snakefile")
    (folder / "Snakefile").write_text(snakefile)
    return Project(folder, code=folder)


def run_in_cloud(project, place, *words):
    project.install_code()
    (nodes := place / "nodes").mkdir()
    submit = SUBMIT.format(nodes=nodes, programs=Path(sys.executable).parent)
    for name, script in {"submit": submit, "status": STATUS}.items():
        (place / name).write_text(script)
        (place / name).chmod(0o755)
    flags = f"""--executor cluster-generic --jobs 2 --shared-fs-usage none
        --cluster-generic-submit-cmd {place}/submit --cluster-generic-status-cmd {place}/status
        --default-storage-provider fs --default-storage-prefix {place}/bucket
        --seconds-between-status-checks 1""".split()
    project.run(*words, *flags)
    assert "Nothing to be done" in project.run(*words, *flags).stderr
    return Project(place / "bucket"), len(list(nodes.iterdir()))


@pytest.mark.slow
def test_a_module_with_a_prefix_gives_the_plain_runs_results(finished, tmp_path):
    parent = parent_of(Project.create(tmp_path), SMALL, "text/results/table.csv")
    parent.run("all", "study_all")
    assert parent.results("text/results") == finished.results()
    assert not (tmp_path / "results").exists()
    assert not (tmp_path / "text/text").exists()
    assert parent.planned() == set()


def test_a_module_leaves_the_default_target_and_prefixes_each_corpus(tmp_path):
    mails(60).to_csv(tmp_path / "mails.csv", index=False)
    corpora = {"reuters": {}, "mails": {"path": "mails.csv", "categories": "all"}}
    settings = SMALL | {"corpora": corpora, "methods": ["T"], "sample_sizes": [20]}
    parent = parent_of(Project.create(tmp_path), settings, "text/results/ranks.csv")
    listing = parent.run("--dry-run").stdout
    assert {"study_train mails T 20", "study_train reuters T 20"} <= set(jobs_in(listing))
    assert not any("report" in job for job in jobs_in(listing))
    outputs = ", ".join(re.findall(r"^ +(?:input|output): (.*)", listing, re.MULTILINE))
    assert {path.split("/results/")[0] for path in outputs.split(", ")} == {"text"}


@pytest.mark.slow
def test_with_no_shared_file_system_the_results_are_the_plain_runs(finished, tmp_path):
    (folder := tmp_path / "laptop").mkdir()
    stored, remote_jobs = run_in_cloud(Project.create(folder), tmp_path)
    assert stored.results() == finished.results()
    assert remote_jobs == 11  # count, four cells' weights and training, compare and report


@pytest.mark.slow
def test_a_job_with_no_shared_file_system_needs_neither_the_users_data_nor_the_config(tmp_path):
    (folder := tmp_path / "laptop").mkdir()
    mails(60).to_csv(folder / "mails.csv", index=False)
    write_tiny_encoder(tmp_path / "encoder")
    settings = {
        "corpus": {"path": "mails.csv"},
        "methods": ["EMBED"],
        "sample_sizes": ["all"],
        "repeats": 1,
        "encoder": {"models": [str(tmp_path / "encoder")]},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    plain = Project(folder).copy(tmp_path / "plain")
    plain.run("aggregate")
    stored, _ = run_in_cloud(Project(folder), tmp_path, "aggregate")
    assert stored.results()["summary.csv"] == plain.results()["summary.csv"]


def test_a_printed_command_makes_its_jobs_output(project):
    listing = project.run("--dry-run", "--printshellcmds", "--forcerun", "weights").stdout
    weights = project.folder / "results/weights/EW/20.npz"
    before = weights.read_bytes()
    weights.unlink()
    (command,) = re.findall(r"Shell command: (.*--weights \S*EW/20.npz --log.*)", listing)
    checked(command, project.folder, {}, shell=True)
    assert weights.read_bytes() == before


@pytest.mark.slow
def test_the_printed_commands_alone_give_the_results(finished, tmp_path):
    project = Project.create(tmp_path)
    project.configure(outdir="it's mine")
    listing = project.run("--dry-run", "--printshellcmds").stdout
    for command in re.findall(r"Shell command: (.*--log .*)", listing):
        checked(command, tmp_path, {}, shell=True)
    assert project.results("it's mine") == finished.results()


@pytest.mark.slow
def test_values_that_change_places_rerun_their_jobs(project):
    """Snakemake itself compares params without their names."""
    project.configure(seed=2)
    project.run("split_all")
    project.configure(repeats=2, seed=3)
    assert project.planned("split_all") == {"split 20", "split 60", "split_all"}


@pytest.mark.slow
def test_the_provenance_has_the_commit_and_the_users_files(tmp_path):
    mails(60).to_csv(tmp_path / "mails.csv", index=False)
    (tmp_path / "mine.py").write_text("from beside import score\n")
    (tmp_path / "beside.py").write_text("def score(counts):\n    return counts.inside_with\n")
    settings = {
        "corpus": {"path": "mails.csv"},
        "methods": ["MINE", "LINEAR"],
        "definitions": {"MINE": {"weighting": "mine.py:score", "form": "one_plus"}},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))
    project = Project(tmp_path)
    code = project.install_code()
    commit = (
        "git init -q && git add config.yaml && git -c user.name=a -c user.email=a@b commit -qm c"
    )
    head = checked(
        f"{commit} && git rev-parse HEAD", code, environment(), shell=True
    ).stdout.strip()

    def provenance():
        project.run("provenance")
        return json.loads((tmp_path / "results/provenance.json").read_bytes())

    def hashes():
        names = ("beside.py", "mails.csv", "mine.py")
        return {name: hashlib.sha256((tmp_path / name).read_bytes()).hexdigest() for name in names}

    record = provenance()
    assert record["commits"] == {"termkernel": head, "working_folder": None}
    assert record["files"] == hashes()
    assert record["methods"]["MINE"]["views"][0]["kernel"] == "rbf"
    assert not {"kernel", "sigma"} & record["methods"]["LINEAR"]["views"][0].keys()

    (tmp_path / "beside.py").write_text("def score(counts):\n    return counts.with_term\n")
    (code / "config.yaml").write_text("")
    record = provenance()
    assert record["commits"]["termkernel"] == f"{head}-dirty"
    assert record["files"] == hashes()
