"""What users stored with a released version opens, whole, in this one."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from command_line import command
from frames import pairs, read_and_warnings
from own_run import run
from project import CHECKOUT, read_csv, termkernel
from termkernel import Project, TermKernelClassifier, estimate, read

RELEASES = sorted(Path(__file__).parent.glob("v*"))
EXPECTED = {folder: json.loads((folder / "expected.json").read_bytes()) for folder in RELEASES}
MODELS = [folder / f"{name}.model" for folder in RELEASES for name in EXPECTED[folder]["models"]]
ROW_MODELS = [path for folder in RELEASES for path in sorted(folder.glob("rows/*.model"))]
V2, V4, V5 = (Path(__file__).with_name(name) for name in ("v2", "v4", "v5"))
# The keys of provenance.json that its format 2 has only once, under `encoders` and `views`.
DROPPED = (
    r"encoder\b|config\.encoder\.model$|config\.definitions\.\w+\.extra_kernels"
    r"|methods\.[^.]+\.(view\b|extra_kernels|weighting|normalize|parameters\.sigma)"
)


def stored_json(release, name):
    return json.loads((release / name).read_bytes())


def each_stored(file, key=None, releases=(V4, V5)):
    """A case for each entry of that file in each release."""
    contents = {release: stored_json(release, file) for release in releases}
    cases = [(r, name) for r, found in contents.items() for name in (found[key] if key else found)]
    return pytest.mark.parametrize(("release", "name"), cases, ids=lambda x: getattr(x, "name", x))


def in_each(*releases):
    return pytest.mark.parametrize("release", releases, ids=lambda folder: folder.name)


def unpack(folder, target):
    shutil.copytree(folder, target, dirs_exist_ok=True)
    shutil.unpack_archive(target / "results.zip", target)


def winner_in(results):
    largest = [row for row in read_csv(results / "summary.csv") if row["size"] == "all"]
    return max(largest, key=lambda row: float(row["macro_f1_mean"]))["method"]


def flat(nested):
    return pd.json_normalize(nested).iloc[0].to_dict()


def assert_same_shares(before, model, pool, by, *flags, widening=0):
    for key, grouping in (("whole", []), ("by", ["--by", by])):
        now = flat(json.loads(command("estimate --json", model, pool, *flags, *grouping).stdout))
        expected = flat(before[key])
        for name, value in expected.items():
            # Further copies of a labelled text are no longer certain, nor are few groups' errors.
            least, most = {"low": (-widening, 0), "high": (0, widening)}.get(
                name.split(".")[-1], (0, 0)
            )
            if value is None or isinstance(value, str):
                assert now[name] == value
            else:
                assert least - 1e-4 <= now[name] - value <= most + 1e-4, name


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path, monkeypatch):
    unpack(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.mark.parametrize(
    "path",
    [each / "encoder.model" for each in RELEASES if each < V5],
    ids=lambda path: path.parent.name,
)
def test_a_stored_encoder_still_reads_only_the_start_of_the_raw_text(path):
    start = "my parcel is lost " * 40
    texts = [start, start + "the bill is wrong " * 200, "<p>my parcel</p>", "my parcel"]
    cut, longer, marked_up, plain = TermKernelClassifier.load(path).decision_function(texts)
    assert np.array_equal(cut, longer)
    assert not np.array_equal(marked_up, plain)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_model_decides_as_it_did_also_when_saved_again(path, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_ENCODERS", str(path.with_name("encoders")))
    # AUTO-MAX rounds its vectors to 16 bits, and another processor may round one the other way.
    tolerance = 1e-3 if path.stem == "auto-max" else 1e-5
    texts, expected = EXPECTED[path.parent]["texts"], EXPECTED[path.parent]["models"][path.stem]
    TermKernelClassifier.load(path).save(tmp_path / "again")
    for model in map(TermKernelClassifier.load, (path, tmp_path / "again")):
        assert (model.method, [*model.classes_]) == (expected["method"], expected["classes"])
        assert model.predict(texts).tolist() == expected["predicted"]
        decisions = np.array(expected["decisions"])
        if decisions.shape[1:] == (2,) and model.decision_function(texts).ndim == 1:
            decisions = (decisions[:, 1] - decisions[:, 0]) / 2
        assert model.decision_function(texts) == pytest.approx(decisions, abs=tolerance)
        if "probabilities" in expected:
            probabilities = np.array(expected["probabilities"])
            assert model.predict_proba(texts) == pytest.approx(probabilities, abs=tolerance)
        if "answers" in expected:
            assert model.answer(texts).tolist() == expected["answers"]
        for name, figures in expected.get("shares", {}).items():
            shares = estimate(model, texts).loc[name].to_dict()
            assert shares == pytest.approx(figures, abs=10 * tolerance)
    assert f"  {expected['classes'][0]}: " in command("explain", path).stdout


@pytest.mark.parametrize("path", ROW_MODELS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_model_of_rows_predicts_as_it_did_also_when_saved_again(path, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_ENCODERS", str(path.parents[1] / "encoders"))
    monkeypatch.chdir(tmp_path)
    TermKernelClassifier.load(path).save("again")
    before = pd.read_csv(path.with_suffix(".csv"))
    for model in (path, "again"):
        command("predict", model, path.with_name("new.csv"), "-o", "now.csv")
        pd.testing.assert_frame_equal(pd.read_csv("now.csv")[list(before)], before, atol=2e-3)


@each_stored("rows/shares.json")
def test_a_model_of_rows_estimates_as_it_did_also_when_saved_again(release, name, tmp_path):
    path = release / "rows" / f"{name}.model"
    before = stored_json(release, "rows/shares.json")[name]
    TermKernelClassifier.load(path).save(tmp_path / "again")
    for model in (path, tmp_path / "again"):
        assert_same_shares(before, model, path.with_name("pool.csv"), "shop")


@pytest.mark.filterwarnings("ignore::UserWarning")  # of odd texts, and of own code
@each_stored("pools/expected.json", "models")
def test_a_model_of_a_pool_says_what_it_did_also_when_saved_again(
    release, name, tmp_path, monkeypatch
):
    monkeypatch.setenv("TERMKERNEL_ENCODERS", str(release / "encoders"))
    tolerance = 1e-3 if name == "encoders" else 1e-4  # for their rounding
    pools = stored_json(release, "pools/expected.json")
    texts, expected = pools["texts"], pools["models"][name]
    stored = release / "pools" / f"{name}.model"
    code = stored.with_name("mine.py")
    TermKernelClassifier.load(stored, code=code).save(tmp_path / "again")
    for path in (stored, tmp_path / "again"):
        model = TermKernelClassifier.load(path, code=code)
        assert model.predict(texts).tolist() == expected["predicted"]
        assert list(model.answer(texts)) == expected["answers"]
        decisions = np.array(expected["decisions"])
        assert model.decision_function(texts) == pytest.approx(decisions, abs=tolerance)
        probabilities = np.array(expected["probabilities"])
        assert model.predict_proba(texts) == pytest.approx(probabilities, abs=tolerance)
        pool = stored.with_name(expected["data"])
        assert_same_shares(expected["shares"], path, pool, "month", "--code", code, widening=0.01)


@in_each(V4, V5)
def test_a_model_still_knows_its_training_rows_and_their_near_duplicates(release, tmp_path):
    stored = release / "pools" / "stemmer.model"
    before = flat(json.loads(stored.with_name("near.json").read_bytes()))
    TermKernelClassifier.load(stored).save(tmp_path / "again")
    for model in (stored, tmp_path / "again"):
        said = command("evaluate --json", model, stored.with_name("near.csv")).stdout
        now = flat(json.loads(said))
        for key in ("trained_on", "near_duplicates", "unseen_accuracy.value"):
            assert now[key] == pytest.approx(before[key]), key


@each_stored("definitions/methods.json")
def test_fit_takes_each_stored_definition(release, name, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_ENCODERS", str(release / "encoders"))
    shutil.copytree(release / "definitions", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    command("fit -o model --threads 1 --method", name)
    assert TermKernelClassifier.load("model").method == name


@pytest.mark.slow
@in_each(V4, V5)
def test_run_takes_the_stored_definitions(release, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_ENCODERS", str(release / "encoders"))
    shutil.copytree(release / "definitions", tmp_path, dirs_exist_ok=True)
    planned = run(tmp_path, "--sizes", "all", "-n").stdout
    defined = stored_json(release, "definitions/methods.json")
    assert [method for method in defined if f"method={method}," not in planned] == []


def test_predictions_are_replaced_by_the_same(stored, tmp_path):
    command("predict terms.model tickets.csv -o predicted.csv")
    before, after = read_csv(stored / "predicted.csv"), read_csv(tmp_path / "predicted.csv")
    assert [{name: row[name] for name in before[0]} for row in after] == before


def test_fit_takes_the_winner_of_the_stored_results(stored, tmp_path):
    best = winner_in(tmp_path / "results")
    said = command("fit --method best -o terms.model").stdout
    assert f"Trained {best}, the best in results/" in said


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@in_each(V2, V4, V5)
def test_filled_sheets_bring_each_label_to_its_row(release, suffix):
    folder = release / "sheets"
    sheets = [folder / f"{name}-filled.{suffix}" for name in ("suggest", "check")]
    suggested, checked = map(pd.read_csv if suffix == "csv" else pd.read_excel, sheets)
    expected = pd.read_csv(folder / "tickets.csv", index_col="body").queue.fillna("").to_dict()
    truth = pd.read_csv(CHECKOUT / "examples" / "tickets.csv", index_col="body").queue
    corrected = expected | truth[[*suggested.body, *checked.body]].to_dict()
    assert any(label and label != corrected[text] for text, label in expected.items())

    found, warned = read_and_warnings(folder / "tickets.csv", *sheets)
    assert [(text, "".join(own)) for text, *own in pairs(found)] == list(corrected.items())
    chosen = found[found.picked_as.notna()]
    picked = {row.text: (row.picked_as, row.picked_in_batch) for row in chosen.itertuples()}
    assert picked == {row.body: (row.picked_as, 1) for row in suggested.itertuples()}
    assert [each for each in warned if "before_check" not in each] == []  # `read`'s own advice

    blank = [folder / f"suggest.{suffix}", folder / f"check.{suffix}"]
    assert len(read(folder / "tickets.csv", *blank)) == 60


@pytest.mark.filterwarnings("ignore:.*(new class|ties between the coders)")
@each_stored("other-sheets/expected.json")
def test_the_other_kinds_of_sheet_are_read_as_they_were(release, name, monkeypatch):
    expected = stored_json(release, "other-sheets/expected.json")[name]
    blank = release / "other-sheets" / name
    monkeypatch.chdir(blank.parent)
    data, filled = blank.with_name(expected["data"]), blank.with_stem(f"{blank.stem}-filled")
    rows = read(data, filled, **expected["keywords"])[list(expected["rows"][0])]
    assert json.loads(rows.to_json(orient="records")) == expected["rows"]

    unfilled = read(data, blank, **expected["keywords"])
    assert unfilled.text.tolist() == rows.text.tolist()
    assert unfilled.label.tolist() != rows.label.tolist()


def test_a_project_has_its_labels_and_its_model(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(V5 / "project", tmp_path / "project"))
    assert Project().read().label.fillna("").tolist() == stored_json(V5, "project/labels.json")
    command("predict tickets.csv -o now.csv")
    pd.testing.assert_frame_equal(pd.read_csv("now.csv"), pd.read_csv("predicted.csv"), atol=2e-3)


@in_each(V4, V5)
@pytest.mark.parametrize("name", ["auto", "table"])
def test_fit_takes_the_winner_of_a_stored_run_with_auto(release, name, tmp_path, monkeypatch):
    unpack(release / "runs" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    command("fit --method best -o model")
    assert TermKernelClassifier.load("model").method == winner_in(tmp_path / "results")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["auto", "table"])
def test_a_config_with_auto_runs_over_its_results(name, tmp_path):
    """AUTO's scores may change, but every table keeps its columns and its methods."""
    unpack(V4 / "runs" / name, tmp_path)
    results = tmp_path / "results"
    files = list(results.glob("*.*"))
    before = {path: pd.read_csv(path) for path in files if path.suffix == ".csv"}
    termkernel(tmp_path, "run")
    assert [path for path in files if not path.exists()] == []
    for path, table in before.items():
        now = pd.read_csv(path)
        assert [name for name in now if name in table] == list(table), path
        assert list(now.get("method", ())) == list(table.get("method", ())), path


@in_each(V2, V4, V5)
def test_fit_takes_the_winner_on_one_of_several_stored_corpora(release, tmp_path, monkeypatch):
    unpack(release / "corpora", tmp_path)
    monkeypatch.chdir(tmp_path)
    fit = "fit tickets.csv --label queue --method best --outdir results/queues"
    fit += " --configfile one.yaml -o m"
    (tmp_path / "one.yaml").write_text("corpora: null")
    best = winner_in(tmp_path / "results" / "queues")
    assert f"Trained {best}, the best in" in command(fit).stdout


@pytest.mark.slow
@in_each(V2, V4)
def test_the_config_of_several_corpora_runs_over_its_results(release, tmp_path):
    unpack(release / "corpora", tmp_path)
    results = tmp_path / "results"
    files = [*results.glob("*.*"), *results.glob("*/*.*")]
    before = {path: pd.read_csv(path) for path in files if path.suffix == ".csv"}
    termkernel(tmp_path, "run")
    assert [path for path in files if not path.exists()] == []
    for path, table in before.items():
        assert [name for name in pd.read_csv(path) if name in table] == list(table), path
    table = results / "table.csv"
    pd.testing.assert_frame_equal(pd.read_csv(table), before[table], atol=0.002)


@pytest.mark.slow
def test_the_config_runs_over_the_stored_results_and_gives_every_column(stored, tmp_path):
    def contents():
        results = tmp_path / "results"
        found = {path.name: list(read_csv(path)[0]) for path in results.glob("*.csv")}
        found |= {path.name: [] for path in results.glob("*.*") if path.name not in found}
        for path in (*results.glob("weights/*/*"), *results.glob("decisions/*/*")):
            with np.load(path) as arrays:
                found[str(path)] = [(name, arrays[name].ndim) for name in arrays]
        found["documents"] = (results / "work/documents.jsonl").read_text().splitlines()
        found["samples"] = json.loads((results / "samples/12.json").read_bytes())
        provenance = keys(json.loads((results / "provenance.json").read_bytes()))
        return found | {"provenance": [key for key in provenance if not re.match(DROPPED, key)]}

    def keys(value):
        pairs = sorted(value.items()) if isinstance(value, dict) else ()
        return [path for key, item in pairs for path in (key, *(f"{key}.{k}" for k in keys(item)))]

    before = contents()
    termkernel(tmp_path, "run")
    after = contents()
    for name, items in before.items():
        assert [item for item in after[name] if item in items] == items, name
