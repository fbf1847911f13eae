"""A promised recall, from `fit` to `evaluate`."""

import json

import numpy as np
import pandas as pd
import pytest

from command_line import command, rows_of
from messages import says
from termkernel import TermKernelClassifier, TermKernelError, evaluate, explain
from termkernel.model import folds

pytestmark = pytest.mark.filterwarnings("ignore:These texts look unlike")

WORDS = [f"w{a}{b}" for a in "aeiou" for b in "bcdfghkl"]


def mails(count, seed, fraud=0.25):
    """Fraud leans to the first words, but not so far that a model finds all of it."""
    rng = np.random.default_rng(seed)
    leaning = np.linspace(5, 1, len(WORDS)) / (3 * len(WORDS))
    is_fraud = rng.permutation(count) < fraud * count
    texts = [" ".join(rng.choice(WORDS, 6, p=leaning[:: 1 if x else -1])) for x in is_fraud]
    return pd.DataFrame({"text": texts, "label": np.where(is_fraud, "fraud", "fine")})


KNOWN, LATER = mails(200, 0), mails(600, 1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    KNOWN.to_csv("known.csv", index=False)
    LATER.to_csv("later.csv", index=False)


def test_every_command_honours_the_promise():
    said = command("fit known.csv --method LINEAR --recall FRAUD=0.9 -o m").stdout
    assert says(said, "at most 10%", "'fraud'")
    model = TermKernelClassifier.load("m")
    assert (model.accuracy, model.recall) == (None, {"fraud": 0.9})

    done = command("predict m later.csv")
    answers = pd.Series([row["predicted"] for row in rows_of(done)])
    assert answers.tolist() == [each or "" for each in model.answer(LATER.text)]
    is_fraud, guesses = LATER.label == "fraud", model.predict(LATER.text)
    assert (guesses[is_fraud] == "fine").mean() > 0.2
    assert (answers[is_fraud] == "fine").mean() <= 0.1
    assert (answers == "fine").mean() > 0.3

    reasons = [str(explain(model, x).attrs["summary"]) for x in LATER.text[answers == ""][:5]]
    assert any(says(each, "rule out", "fraud") for each in reasons)
    assert says(command("explain m").stdout, "promises", "10%", "'fraud'")
    cost = model.expected_["blank_for"]["fraud"]
    suspected = int(done.stderr.partition(" that may be 'fraud'")[0].split()[-1])
    assert cost["low"] < suspected / len(LATER) < cost["high"]
    assert f"{cost['value']:.1%}" in said

    found = json.loads(command("evaluate m later.csv --json").stdout)
    (judged,) = found["recalls"]
    assert (found["rows"], judged["rows"]) == (600, 150)
    assert judged["recall"]["value"] == pytest.approx((answers[is_fraud] != "fine").mean())
    assert judged["verdict"] != "broken"
    swapped = evaluate(model, LATER.text, np.where(is_fraud, "fine", "fraud"))
    assert says(str(swapped), "'fraud'", "breaks", "90%")
    assert says(str(evaluate(model, LATER.text[:5], ["fine"] * 5)), "'fraud'", "cannot be judged")


def test_a_renamed_class_is_judged_and_a_merged_one_is_not():
    other = KNOWN.assign(label=KNOWN.label.mask(KNOWN.index < 20, "spam"))
    TermKernelClassifier("CNB", recall={"fraud": 0.9}).fit(other.text, other.label).save("m")
    other[:20].assign(text=mails(20, 2).text).to_csv("spam.csv", index=False)

    def judged(was):
        pd.DataFrame({"name": was.keys(), "was": was.values()}).to_csv("classes.csv", index=False)
        line = "evaluate m later.csv spam.csv --classes classes.csv --json"
        return json.loads(command(line).stdout)

    renamed = judged({"scam": "fraud", "fine": "", "spam": ""})
    assert [each["class"] for each in renamed["recalls"]] == ["scam"]
    merged = judged({"fraud": "spam", "fine": ""})
    assert not merged["recalls"]
    assert says(str(merged["warnings"]), "'fraud'", "not judged")


def test_it_goes_with_an_accuracy_and_with_classes_that_are_numbers():
    labels = (KNOWN.label == "fraud").astype(int)
    model = TermKernelClassifier(accuracy=0.8, recall={1: 0.9, 0: 0.95})
    model.fit(KNOWN.text, labels).save("m")
    loaded = TermKernelClassifier.load("m")
    assert (loaded.accuracy, loaded.recall) == (0.8, {1: 0.9, 0: 0.95})
    assert loaded.answer(LATER.text).tolist() == model.answer(LATER.text).tolist()
    found = evaluate(loaded, LATER.text, (LATER.label == "fraud").astype(int))
    assert found["answered_accuracy"]["value"] > found["accuracy"]["value"]
    assert "broken" not in [found["verdict"], *(each["verdict"] for each in found["recalls"])]


def test_a_stock_phrase_that_was_ever_of_the_class_is_not_answered_as_another():
    phrase = " ".join(WORDS[-6:])
    texts, labels = [*KNOWN.text, *[phrase] * 100], [*KNOWN.label, *["fine"] * 97, *["fraud"] * 3]
    for recall, answer in [(None, "fine"), ({"fraud": 0.9}, None)]:
        model = TermKernelClassifier("CNB", accuracy=0.6, recall=recall).fit(texts, labels)
        assert model.answer([phrase]).tolist() == [answer]


def test_too_few_labels_are_told_how_many_would_do():
    with pytest.raises(TermKernelError) as raised:
        command("fit known.csv --method CNB --recall fraud=0.98 -o m")
    assert says(str(raised.value), "114 random rows", "have 50")
    assert says(str(raised.value), "260 more")  # 64 rows at a quarter
    assert says(str(raised.value), "can promise 95%")  # 0.95 ** 50 < 0.1 < 0.96 ** 50
    with pytest.warns(UserWarning, match="114 random rows"):
        model = TermKernelClassifier("CNB", recall={"fraud": 0.98}).fit(KNOWN.text, KNOWN.label)
    assert set(model.answer(LATER.text)) == {None}


def test_rows_that_a_model_chose_bear_no_recall():
    chosen = KNOWN.index >= 100
    left = (KNOWN.label[:100] == "fraud").sum()
    with pytest.warns(UserWarning, match=f"45 random rows.* have {left}"):
        TermKernelClassifier("CNB", recall={"fraud": 0.95}).fit(
            KNOWN.text, KNOWN.label, selected=chosen
        )


def test_a_rare_class_counts_beyond_the_calibration_rows(monkeypatch):
    monkeypatch.setattr(folds, "MOST_CALIBRATION_ROWS", 60)
    model = TermKernelClassifier("CNB", recall={"fraud": 0.95}).fit(KNOWN.text, KNOWN.label)
    assert model.expected_["rows"] == 60
    answers = model.answer(LATER.text)
    assert "fine" in answers
    assert (answers[LATER.label == "fraud"] == "fine").mean() <= 0.05


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("0.98", "CLASS=RECALL"),
        ("fraud", "CLASS=RECALL"),
        ("fraud=most", "'most' is not a number"),
        ("fraud=98", "between 0 and 1"),
        ("fraud=nan", "between 0 and 1"),
        ("fraud=0.9 --recall Fraud=0.8", "twice"),
        ("frod=0.9", "no class. Did you mean 'fraud'"),
    ],
)
def test_a_bad_flag_is_refused(flags, cause):
    with pytest.raises(TermKernelError, match=cause):
        command(f"fit known.csv -o m --recall {flags}")


@pytest.mark.parametrize("recall", [0.98, "fraud", ["fraud"], {"fraud": "0.9"}])
def test_a_bad_argument_is_refused(recall):
    with pytest.raises(TermKernelError, match="recall"):
        TermKernelClassifier(recall=recall).fit(KNOWN.text, KNOWN.label)
