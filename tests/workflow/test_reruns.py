"""Each change runs exactly the jobs that it must, and ends where a clean run ends."""

import json
import shutil

import numpy as np
import pytest
import yaml

from internals import gather_settings
from mails import mails
from project import SMALL
from synthetic import write_sgml_corpus
from termkernel.features.encoders.precision import suits_8_bits
from termkernel.io.arrays import read_tree
from termkernel.workflow import digest
from termkernel.workflow.plan import Plan
from tiny_bert import write_stand_ins, write_tiny_bert
from tiny_encoder import write_tiny_encoder

SUMMARIES = {"evaluate", "aggregate", "compare", "table", "plot", "report", "provenance"}
SPLITS = {"split 20", "split 60"}


def cells(rules="weights train", methods=("CW", "EW"), sizes=(20, 60)):
    return {f"{r} {m} {s}" for r in rules.split() for m in methods for s in sizes} | SUMMARIES


def setting(**settings):
    return lambda project: project.configure(**settings)


def edit(*arguments):
    return lambda project: project.edit(*arguments)


def reorder_keys(project):
    reordered = dict(reversed({**SMALL, "sample_sizes": [60, 20]}.items()))
    (project.folder / "config.yaml").write_text(yaml.safe_dump(reordered, sort_keys=False))


def move_and_touch_corpus(project):
    shutil.copytree(project.folder / "corpus", project.folder / "moved", copy_function=shutil.copy)
    project.configure(corpus={"reuters": "moved"})


def upgrade_numba(project):
    record = project.folder / "site" / "numba-99.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: numba\nVersion: 99.0\n")
    project.variables["PYTHONPATH"] = str(record.parent)


def change_weights_after_deleting_them(project):
    shutil.rmtree(project.folder / "results" / "weights" / "EW")
    project.edit("weighting/scores/entropy.py", "(1 - entropy)", "(2 - entropy)")


def change_cost_after_deleting_samples(project):
    (project.folder / "results" / "samples" / "20.json").unlink()
    project.configure(svm={"C": 1})


EVERYTHING = {"download", "parse", "count", "partition"} | SPLITS | cells()
CHANGES = {
    "reinstalled and touched code": (lambda project: project.install_code(), set()),
    "reordered keys": (reorder_keys, set()),
    "a moved corpus": (move_and_touch_corpus, set()),
    "no corpus named any more": (setting(corpus={"reuters": None, "edition": "official"}), set()),
    "the cache size": (setting(svm={"cache_size": 1}), set()),
    "a deleted intermediate": (lambda p: (p.folder / "results/work/counts.npz").unlink(), set()),
    "unused code": (edit("weighting/scores/rf.py", "2 +", "3 +"), set()),
    "a new size": (setting(sample_sizes=[20, 40, 60]), {"split 40"} | cells(sizes=[40])),
    "a new method": (setting(methods=["CW", "EW", "T"]), cells(methods=["T"])),
    "a method's weighting": (setting(definitions={"CW": {"pool": "max"}}), cells(methods=["CW"])),
    "a method's cost": (setting(definitions={"CW": {"C": 1}}), cells("train", ["CW"])),
    "a weighting's code": (
        edit("weighting/scores/entropy.py", "(1 - entropy)", "(2 - entropy)"),
        cells(methods=["EW"]),
    ),
    "repeats": (setting(repeats=2), SPLITS | cells()),
    "seed": (setting(seed=1), SPLITS | cells()),
    "svm.C": (setting(svm={"C": 1}), cells("train")),
    "the tokeniser": (setting(tokeniser={"word_ngrams": 2}), {"count"} | cells()),
    "a plot setting": (setting(plot={"dpi": 72}), {"plot", "provenance", "report"}),
    "the measure": (
        setting(evaluation={"measure": "micro_f1"}),
        {"compare", "table", "plot", "provenance", "report"},
    ),
    "plotting code": (
        edit("reporting/curves.py", "Labelled documents", "Labels"),
        {"plot"},
    ),
    "shared code": (
        edit("svm/training.py", "TOLERANCE = 1e-3", "TOLERANCE = 0.5"),
        cells("train"),
    ),
    "Numba's version": (upgrade_numba, cells("train")),
    "the corpus's content": (lambda p: write_sgml_corpus(p.folder / "corpus", seed=1), EVERYTHING),
    "lost records": (lambda project: shutil.rmtree(project.folder / ".snakemake"), EVERYTHING),
    "code behind a deleted file": (change_weights_after_deleting_them, cells(methods=["EW"])),
    "a deleted file that is needed": (
        change_cost_after_deleting_samples,
        {"split 20", "weights CW 20", "weights EW 20"} | cells("train"),
    ),
}
# Each chain goes from early stages to late ones, so that no change hides an earlier one's result.
CHAINS = [
    ["the corpus's content", "the tokeniser", "svm.C", "a new size"],
    [
        "seed",
        "a weighting's code",
        "a deleted file that is needed",
        "a new method",
        "a plot setting",
    ],
]


@pytest.mark.slow
@pytest.mark.parametrize("name", CHANGES)
def test_exactly_these_jobs_are_planned(project, name):
    change, jobs = CHANGES[name]
    change(project)
    assert project.planned() == jobs


@pytest.mark.slow
@pytest.mark.parametrize("chain", CHAINS)
def test_reruns_end_where_a_clean_run_ends(project, chain):
    for change, jobs in map(CHANGES.get, chain):
        before, done_before = project.results(), len(project.finished())
        change(project)
        project.run()
        assert sorted(project.finished()[done_before:]) == sorted(jobs)
        assert project.results() != before
    project.run("--config", "outdir=clean")
    assert project.results() == project.results("clean")


@pytest.mark.slow
def test_cores_threads_and_other_outdirs_change_nothing(project):
    project.run("--config", "outdir=one core", cores=1)
    project.run("--config", "outdir=eight", "--set-threads", "train=4", cores=8)
    assert project.results("one core") == project.results("eight") == project.results()
    assert project.planned() == set()


@pytest.mark.slow
def test_an_older_copy_of_the_outdir_is_not_trusted(project):
    results, older = project.folder / "results", project.folder / "older"
    shutil.copytree(results, older)
    project.configure(seed=1)
    project.run("split_all")
    assert "download" in project.planned("table", "--config", "outdir=older")
    shutil.rmtree(results)
    older.rename(results)
    assert project.planned() == EVERYTHING


def test_each_stage_has_a_target(project):
    project.configure(outdir="new")
    before = {"download", "parse", "partition"}
    assert project.planned("split_all") == before | SPLITS | {"split_all"}
    weights = cells("weights") - SUMMARIES
    assert project.planned("weights_all") == before | SPLITS | weights | {"count", "weights_all"}


@pytest.mark.slow
def test_editing_a_plugin_reruns_its_method_alone(project):
    (project.folder / "mine.py").write_text("from beside import score\n")
    plugin = project.folder / "beside.py"
    plugin.write_text("def score(counts):\n    return counts.inside_with\n")
    definitions = {"MINE": {"weighting": "mine.py:score", "form": "one_plus"}}
    project.configure(methods=["CW", "EW", "MINE"], sample_sizes=[20], definitions=definitions)
    project.run("evaluate_all")
    plugin.write_text("def score(counts):\n    return 1 // 0\n")
    assert project.planned() == cells(methods=["MINE"], sizes=[20])
    assert "ZeroDivisionError" in project.run(check=False).stderr
    assert "beside.py" in (project.folder / "results/logs/weights/MINE/20.log").read_text()


@pytest.mark.slow
def test_decompositions_and_embeddings_are_shared_stages(project):
    write_tiny_encoder(project.folder / "encoder")
    project.configure(
        methods=["LSI", "HYBRID-EMBED"],
        sample_sizes=[20],
        encoder={"models": ["encoder"], "replace_auto": False},
    )
    project.run("evaluate_all")
    assert project.finished().count("decompose lsi-100") == 1
    write_tiny_encoder(project.folder / "encoder", seed=1)
    expected = cells("embed train", ["HYBRID-EMBED"], [20]) | {"fetch_encoder HYBRID-EMBED"}
    assert project.planned() == expected


@pytest.mark.slow
def test_each_method_fetches_its_own_encoders(project, monkeypatch):
    write_tiny_encoder(project.folder / "encoder")
    write_stand_ins(copies := project.folder / "copies")
    monkeypatch.setenv("TERMKERNEL_ENCODERS", str(copies))
    project.configure(
        methods=["EMBED"], sample_sizes=[20], encoder={"models": ["encoder"], "replace_auto": False}
    )
    project.run()
    project.configure(methods=["EMBED", "AUTO-MAX"])
    assert not any("EMBED" in job for job in project.planned())
    assert "AUTO-MAX reads with" in project.run().stderr
    provenance = json.loads((project.folder / "results/provenance.json").read_bytes())
    assert [each["model"] for each in provenance["encoders"]["EMBED"]] == ["encoder"]
    assert {each["runtime"] for each in provenance["encoders"]["AUTO-MAX"]} == {"bert"}
    write_tiny_bert(copies / "intfloat/e5-small-v2", seed=9)
    expected = cells("embed train", ["AUTO-MAX"], [20]) | {"fetch_encoder AUTO-MAX"}
    assert project.planned() == expected


@pytest.mark.slow
@pytest.mark.skipif(not suits_8_bits(), reason="the processor is unfit")
def test_another_precision_takes_none_of_the_stored_vectors(project):
    write_tiny_bert(project.folder / "bert")
    embeddings = "results/work/embeddings/EMBED/20.npz"

    def vectors(precision):
        encoder = {"models": ["bert"], "replace_auto": False, "precision": precision}
        project.configure(methods=["EMBED"], sample_sizes=[20], encoder=encoder)
        project.run(embeddings)
        return read_tree(project.folder / embeddings)["encoders"][0]["vectors"][:, :-1]

    differences = np.linalg.norm(vectors("auto") - vectors("float32"), axis=1)
    assert 1e-5 < differences.min() <= differences.max() < 0.05


@pytest.mark.parametrize("script", ["train_models", "choose_samples", "compute_weights"])
def test_installing_an_encoders_libraries_reruns_no_other_method(script, monkeypatch):
    before = digest.code_digest.__wrapped__(script)
    installed = digest.version
    extras = ("onnxruntime", "tokenizers", "sentence-transformers")
    monkeypatch.setattr(digest, "version", lambda name: "0" if name in extras else installed(name))
    assert digest.code_digest.__wrapped__(script) == before


def test_a_cluster_job_does_not_read_the_corpus_again(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("TERMKERNEL_REUTERS", raising=False)
    settings = gather_settings([])
    plan = Plan(settings)
    param = plan.train("CW", "20")
    handed = plan.handover()
    shutil.rmtree("corpus")
    assert Plan(settings, handed=handed).train("CW", "20") == param


def test_a_cluster_job_does_not_read_the_users_file_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mails(40).assign(llm="billing").to_csv("mails.csv")
    corpus = {"path": "mails.csv", "machine_label": "llm"}
    settings = gather_settings([], {"corpus": corpus, "methods": ["T-machine"]})
    plan = Plan(settings)
    handed = json.loads(json.dumps(plan.handover()))
    param = plan.train("T-machine", "all")
    (tmp_path / "mails.csv").unlink()
    assert Plan(settings, handed=handed).train("T-machine", "all") == param
