"""fit --accuracy, predict's probabilities, evaluate and estimate, as users call them."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score

from command_line import command, rows_of
from messages import says
from project import CHECKOUT, read_csv
from termkernel import TermKernelClassifier, TermKernelError

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TRAIN, TEST = TICKETS[:90], TICKETS[90:]
FIRST_RELEASE = CHECKOUT / "tests" / "released" / "v1"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trust")
    tags = TICKETS.queue + np.where(TICKETS.body.str.contains(" my "), ";mine", "")
    table = TICKETS.assign(tags=tags.replace("faults", "[]")).rename(columns={"queue": "team"})
    table[:90].to_csv(folder / "train.csv", index=False)
    table[90:].to_csv(folder / "test.csv", index=False)
    fits = {
        "router": "--label team --accuracy 0.8",
        "tagger": "--label tags --separator ; --accuracy 0.5",
        "plain": "--label team --method EW",
    }
    for name, flags in fits.items():
        said = command(f"fit {flags} -o", folder / name, folder / "train.csv")
        (folder / f"{name}.txt").write_text(said.stdout)
    with pytest.warns(UserWarning, match="cannot support a promise"):
        TermKernelClassifier("LINEAR", accuracy=0.99).fit(TRAIN.body, TRAIN.queue).save(
            folder / "mute"
        )
    return folder


@pytest.fixture(autouse=True)
def folder(made, tmp_path, monkeypatch):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def as_json(line, *words):
    return json.loads(command(f"{line} --json", *words).stdout)


def test_fit_ends_with_what_to_expect(folder):
    said = {path.stem: path.read_text() for path in folder.glob("*.txt")}
    for name in ("router", "plain"):
        assert re.search(r"Expect accuracy 0\.\d+ \(0\.\d+ to .*macro F.*\n.*new texts", said[name])
    assert re.search(r"It will answer about \d+% .* at least 80% .* random sample", said["router"])
    assert "micro F" in said["tagger"]
    with pytest.raises(TermKernelError, match=r"cannot.* promise.* 99%") as stop:
        command("fit train.csv --label team --method LINEAR -o mute --accuracy 0.99")
    attainable = re.search(r"--accuracy (0\.\d+)", str(stop.value))[1]
    again = command(f"fit train.csv --label team --method LINEAR -o mute --accuracy {attainable}")
    assert "It will answer" in again.stdout


@pytest.mark.parametrize("method", ["AUTO", "T"])
def test_two_rows_give_a_model_and_no_claims(method, folder):
    (folder / "two.csv").write_text("text,label\nlost parcel,a\nwrong bill,b\n")
    assert "cannot be told" in command(f"fit two.csv -o m --calibrate --method {method}").stdout
    assert 0.5 < float(rows_of(command("predict m", input="parcel\n"))[0]["probability"]) < 0.9
    with pytest.raises(TermKernelError, match=r"at least 10 .*labelled"):
        command("estimate m test.csv")


def test_probabilities_follow_the_released_columns():
    rows = rows_of(command("predict router test.csv --top-k 1 --probabilities"))
    each = [f"p_{name}" for name in sorted(set(TICKETS.queue))]
    assert list(rows[0])[4:] == ["predicted", "score", "top_1", "top_1_score", "probability", *each]
    for row in rows:
        assert row["probability"] == row[f"p_{row['top_1']}"]
        assert sum(float(row[name]) for name in each) == pytest.approx(1, abs=1e-5)
    assert list(rows_of(command("predict plain test.csv"))[0])[4:] == ["predicted", "score"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_own_columns_stay_and_earlier_predictions_are_replaced(suffix, folder):
    TEST.assign(Probability="mine").to_csv("own.csv", index=False)
    for _ in range(2):
        command(f"predict router own.csv --probabilities -o out.{suffix}")
    row = rows_of(command(f"predict plain out.{suffix}"))[0]
    assert list(row)[3:8] == [
        "Probability",
        "predicted",
        "score",
        "new_probability",
        "new_p_account",
    ]
    assert (row["Probability"], 0 < float(row["new_probability"]) < 1) == ("mine", True)


def test_unsure_and_unlike_rows_are_blank_and_counted(folder):
    texts = ["My parcel is lost", "Qwrtz xkcd", "It is not my", ""]
    pd.DataFrame({"id": range(4), "body": texts}).to_csv("new.csv", index=False)
    command("fit train.csv --label team -o strict --accuracy 0.88")
    done = command("predict strict new.csv")
    assert [row["predicted"] for row in rows_of(done)] == ["delivery", "", "", ""]
    assert says(done.stderr, "Answered 1 of 3")
    assert says(done.stderr, "1 too unsure", "88%")
    assert says(done.stderr, "1 unlike")

    done = command("predict mute test.csv")
    assert {row["predicted"] for row in rows_of(done)} == {""}
    assert says(done.stderr, "cannot", "promise", "99%")


def test_a_foreign_file_gets_a_warning_and_a_like_one_none():
    foreign = "".join(f"Das Paket Nummer {n} kommt nicht\n" for n in range(30))
    assert "look unlike the training texts" in command("predict router", input=foreign).stderr
    assert "Warning" not in command("predict router test.csv").stderr


def test_each_tag_has_its_own_probability_and_no_tag_is_not_blank():
    rows = rows_of(command("predict tagger train.csv --probabilities"))
    assert "[]" in {row["predicted"] for row in rows}
    for row in filter(lambda row: row["predicted"], rows):
        each = {name[2:]: float(p) for name, p in row.items() if name.startswith("p_")}
        chosen = row["predicted"].split("|")
        whole = np.prod([p if name in chosen else 1 - p for name, p in each.items()])
        assert float(row["probability"]) == pytest.approx(whole, abs=1e-4)


def test_evaluate_agrees_with_predict_and_scikit_learn():
    rows = pd.DataFrame(rows_of(command("predict router test.csv --top-k 1")))
    found, answered = as_json("evaluate router test.csv"), rows[rows.predicted != ""]
    expected = {
        "accuracy": accuracy_score(rows.team, rows.top_1),
        "macro_f1": f1_score(rows.team, rows.top_1, average="macro"),
        "answered": len(answered) / 30,
        "answered_accuracy": accuracy_score(answered.team, answered.predicted),
    }
    for name, value in expected.items():
        assert found[name]["low"] < found[name]["value"] == pytest.approx(value)
        assert found[name]["value"] <= found[name]["high"] <= 1
    assert (found["trained_on"], found["warnings"]) == (0, [])
    assert "answered" not in as_json("evaluate plain test.csv")
    assert as_json("evaluate mute test.csv --label team")["answered_accuracy"]["value"] is None


def test_evaluate_reads_labels_as_fit_did(folder):
    table = pd.read_csv("test.csv")
    table.assign(team=table.team.str.upper(), label="x").to_excel("loud.xlsx", index=False)
    table.rename(columns={"team": "label", "body": "text"}).to_csv("renamed.csv", index=False)
    table[["body", "team"]].to_csv("bare.csv", index=False, header=False)
    for number, row in table.iterrows():
        (folder / "tree" / row.team).mkdir(parents=True, exist_ok=True)
        (folder / "tree" / row.team / f"{number}.txt").write_text(row.body)
    clean = as_json("evaluate router test.csv")["accuracy"]
    for data in ("loud.xlsx", "renamed.csv", "bare.csv --no-header", "tree"):
        assert as_json(f"evaluate router {data}")["accuracy"] == clean
    tagged = as_json("evaluate tagger test.csv")
    assert "mine" in {each["class"] for each in tagged["classes"]}
    assert not tagged["unknown_classes"]


def test_evaluate_reports_unknown_classes_and_training_rows():
    odd = TEST[:3].assign(queue=["legal", "Legal", "<b>"])
    again = TRAIN[:5].assign(body=TRAIN.body[:5].str.upper())
    pd.concat([odd, again]).to_csv("mixed.csv", index=False)
    done = command("evaluate router mixed.csv --json --report page.html")
    found = json.loads(done.stdout)
    assert (found["unknown_classes"], found["trained_on"]) == ({"legal": 2, "<b>": 1}, 5)
    assert (found["accuracy"]["value"], found["unseen_accuracy"]["value"]) == (0, 0)
    assert "lacks the classes 'legal', '<b>'" in done.stderr
    assert found["rows"] == 3


def test_the_page_keeps_text_as_text_and_replaces_only_itself(folder):
    TEST.assign(queue="<script>").to_csv("odd.csv", index=False)
    for model in ("router", "plain", "mute"):
        assert "<script>: " in command(f"evaluate {model} odd.csv --report page.html").stdout
        assert "<script>" not in (folder / "page.html").read_text()
        assert "&lt;script&gt;" in (folder / "page.html").read_text()
    for target in ("train.csv", "odd.csv", "router"):
        with pytest.raises(TermKernelError, match="would be lost"):
            command(f"evaluate router odd.csv --report {target}")


def test_files_without_labels_or_texts_are_refused(folder):
    TEST.assign(queue=None).to_csv("blank.csv", index=False)
    with pytest.raises(TermKernelError, match=r"no rows.* text.* label"):
        command("evaluate router blank.csv")
    TEST.assign(body=None).to_csv("blank.csv", index=False)
    with pytest.raises(TermKernelError, match="No row has a text"):
        command("estimate router blank.csv")


def test_estimate_gives_shares_and_knows_its_own_rows():
    done = command("estimate router test.csv --json")
    assert "random sample" in done.stderr
    assert "Warning" not in done.stderr
    found = json.loads(done.stdout)
    assert sum(each["share"] for each in found.values()) == pytest.approx(1)
    for name, share in TEST.queue.value_counts(normalize=True).items():
        assert found[name]["low"] < share < found[name]["high"]
    for name, share in TRAIN.queue.value_counts(normalize=True).items():
        *figures, _ = as_json("estimate router train.csv")[name].values()
        assert figures == pytest.approx([share] * 3)
    assert re.search(r"\d% to +\d+\.\d%  billing", command("estimate router test.csv").stdout)
    skewed = "".join(f"My parcel {n} is lost\n" for n in range(40))
    with pytest.raises(TermKernelError, match="No share can be told"):
        command("estimate router", input=skewed)


def test_more_copies_of_a_text_with_mixed_labels_leave_doubt():
    copies = pd.DataFrame({"body": "please call me", "queue": ["billing", "faults"] * 10})
    pd.concat([TRAIN, copies]).to_csv("copies.csv", index=False)
    command("fit copies.csv -o m")
    found = json.loads(command("estimate m --json", input="please call me\n" * 200).stdout)
    assert [*found["billing"].values()][:3] == pytest.approx([0.5, 0.26, 0.74], abs=0.01)


def test_a_model_of_the_first_release_is_evaluated_and_else_to_be_fitted_again():
    model, data = FIRST_RELEASE / "terms.model", FIRST_RELEASE / "tickets.csv"
    rows = [row for row in read_csv(FIRST_RELEASE / "predicted.csv") if row["queue"]]
    found = as_json("evaluate --label queue", model, data)
    assert found["accuracy"]["value"] == np.mean([r["queue"] == r["predicted"] for r in rows])
    assert (found["calibration"], found["trained_on"]) == (None, None)
    for line in ("estimate", "predict --probabilities"):
        with pytest.raises(TermKernelError, match="Fit it again"):
            command(line, model, data)
