"""Training trusts a machine's labels, or a teacher's, as far as people's labels bear them out."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from command_line import attempt, command
from messages import says
from termkernel import TermKernelClassifier, TermKernelError, estimate, evaluate
from termkernel.claims.intervals import paired_difference
from termkernel.model import machine_labels

CLASSES = np.array(["north", "east", "south"], object)
SPELLED = list(map("".join, np.random.default_rng(0).choice(list("bcdfghklmnprtvz"), (500, 6))))
WORDS = {"WORDS": {"learner": "auto", "views": ["words"], "without": ["self_training"]}}


def rows(count, seed, peoples=0, right=0.9, vocabulary=120, own=2):
    """Each class has too many words for a few labels to show. A text has some, and four others."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=count)
    words = np.c_[
        truth[:, None] * vocabulary + rng.integers(vocabulary, size=(count, own)),
        3 * vocabulary + rng.integers(40, size=(count, 4)),
    ]
    machine = np.where(rng.random(count) < right, truth, rng.integers(3, size=count))
    return pd.DataFrame(
        {
            "text": [" ".join(SPELLED[word] for word in row) for row in words],
            "truth": CLASSES[truth],
            "label": np.where(np.arange(count) < peoples, CLASSES[truth], None),
            "machine": CLASSES[machine],
        }
    )


NEW = rows(600, seed=99)


def fitted(table, method="WORDS", machine=True, **parameters):
    model = TermKernelClassifier(method, {"definitions": WORDS}, **parameters)
    return model.fit(table.text, table.label, machine_labels=table.machine if machine else None)


def accuracy(model):
    return model.score(NEW.text, NEW.truth)


@pytest.mark.parametrize("method", ["WORDS", "LINEAR", "EW"])
def test_a_good_machine_helps_a_lot(method):
    table = rows(500, 1, peoples=50)
    assert accuracy(fitted(table, method)) > accuracy(fitted(table, method, machine=False)) + 0.2


@pytest.mark.parametrize("machine", ["random", "shifted", "constant"])
def test_a_bad_machine_does_no_harm(machine):
    table = rows(500, 2, peoples=120, right=0, vocabulary=30)
    if machine != "random":
        shifted = table.truth.map(dict(zip(CLASSES, np.roll(CLASSES, 1), strict=True)))
        table["machine"] = shifted if machine == "shifted" else "north"
    new = rows(600, 99, vocabulary=30)
    alone, beside = (fitted(table, machine=each) for each in (False, True))
    assert beside.score(new.text, new.truth) > alone.score(new.text, new.truth) - 0.02
    assert machine == "constant" or beside.expected_["machine"]["weight"] < 0.3


def test_the_model_beats_a_machine_that_favours_one_class():
    table = rows(900, 3, peoples=80, right=1, vocabulary=30)
    table.loc[np.random.default_rng(0).random(900) < 0.55, "machine"] = "north"
    model = fitted(table)
    new = rows(600, 99, vocabulary=30)
    overruled = fitted(table.assign(label=table.label.fillna(table.machine)), machine=False)
    assert model.score(new.text, new.truth) > overruled.score(new.text, new.truth) + 0.1
    found = model.expected_["machine"]
    assert found["accuracy"]["value"] == (table.machine == table.label).sum() / 80
    assert found["lead"]["low"] > 0
    assert {name for each in found["classes"] for name in each["taken_for"]} == {"north"}


def test_the_trust_is_a_logistic_regression(monkeypatch):
    monkeypatch.setattr(machine_labels, "PRIOR_SPREAD", 100)
    rng = np.random.default_rng(0)
    gaps = rng.normal(size=(2, 400))
    truth = rng.random(400) < 1 / (1 + np.exp(-(gaps[0] + 2 * gaps[1] + 0.7)))
    margins = np.stack([-gaps / 2, gaps / 2], axis=2)
    weights, offsets = machine_labels.Trust.learn(margins, np.c_[~truth, truth], True)
    peer = LogisticRegression(C=np.inf, tol=1e-8).fit(gaps.T, truth)
    expected = np.r_[peer.coef_[0], peer.intercept_] / peer.coef_.sum()
    assert [*weights, offsets[1] - offsets[0]] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("rows", "won", "lost"), [(20, 0.1, 0.1), (60, 0.02, 0.2), (200, 0, 0.02)])
def test_the_paired_interval_covers(rows, won, lost):
    draws = np.random.default_rng(0).choice([1, -1, 0], (400, rows), p=[won, lost, 1 - won - lost])
    found = [paired_difference(gains, rows) for gains in draws]
    assert np.mean([each.low <= won - lost <= each.high for each in found]) >= 0.93


def test_without_peoples_labels_there_is_a_model_and_no_claim():
    table = rows(500, 4)
    with pytest.warns(UserWarning, match="random labels"):
        model = TermKernelClassifier().fit(table.text, machine_labels=table.machine)
    assert accuracy(model) > 0.7
    assert model.expected_ is None
    assert not hasattr(model, "predict_proba")


@pytest.mark.parametrize("params", [{}, {"many_examples": 300}], ids=["exact", "many labels"])
def test_a_text_from_the_machine_is_answered_as_a_new_one(params, tmp_path):
    """Were its wrong labels echoed, the model would be sure of them."""
    table = rows(700, 5, peoples=200, right=0.6, vocabulary=40)
    config = {"definitions": {"OWN": {**WORDS["WORDS"], "params": params}}}
    model = TermKernelClassifier("OWN", config, accuracy=0.9)
    model.fit(table.text, table.label, machine_labels=table.machine).save(tmp_path / "m")
    pool, new = table[200:], rows(600, 99, vocabulary=40)
    for each in (
        model,
        TermKernelClassifier.load(tmp_path / "m"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert np.allclose(each.predict_proba(table.text), model.predict_proba(table.text))
    wrong = pool[pool.machine != pool.truth]
    assert model.score(wrong.text, wrong.truth) > model.score(new.text, new.truth) - 0.1
    answers = model.answer(pool.text)
    assert (answers == pool.truth)[pd.notna(answers)].mean() > 0.9
    assert evaluate(model, pool.text, pool.truth)["rows"] == len(pool)


@pytest.mark.filterwarnings("ignore:The labelled rows are no random sample")
def test_a_machines_label_tells_nothing_of_its_group_to_the_claims():
    """Each customer has one class and one word, so a new customer can only be guessed."""
    table = rows(600, 6, right=1)
    customers = np.arange(600) % 100
    truth = CLASSES[np.random.default_rng(0).integers(3, size=100)][customers]
    table["text"] += [
        f" {'zq' + chr(97 + each % 26) + chr(97 + each // 26)}" * 4 for each in customers
    ]
    labels = np.where(np.arange(600) < 100, truth, None)
    for method in ("WORDS", "LINEAR"):
        model = TermKernelClassifier(method, {"definitions": WORDS})
        model.fit(table.text, labels, groups=customers, machine_labels=truth)
        held_out = model.classes_[model.held_out_decisions().argmax(axis=1)]
        assert (held_out == truth[:100]).mean() < 0.5


def test_several_labels_to_a_text():
    def joined(count, seed):
        one, two = (rows(count, seed + each, vocabulary=40) for each in (0, 1))
        tags = {
            name: list(map(sorted, map(set, zip(one[name], two[name], strict=True))))
            for name in ("truth", "machine")
        }
        return pd.DataFrame({"text": one.text + " " + two.text, **tags})

    table, new = joined(500, 1), joined(300, 8)
    table["label"] = [*table.truth[:40], *[None] * 460]
    alone, beside = (fitted(table, machine=x).score(new.text, new.truth) for x in (False, True))
    assert beside > alone + 0.2


def topical(count, seed, peoples):
    """Few enough words for LSI to find the classes, which the words alone need more labels for."""
    return rows(count, seed, peoples, vocabulary=100, own=5)


TEACHING = {
    "TOPICS": {"learner": "auto", "views": [{"view": "lsi", "dimensions": 4}]},
    "ROTE": {"learner": "knn", "params": {"k": 1}},
}


@pytest.mark.slow
def test_a_student_needs_no_encoder(stand_ins, tmp_path, monkeypatch):
    table = topical(200, 1, 40)
    model = TermKernelClassifier(teacher="AUTO-MAX").fit(table.text, table.label)
    model.save(tmp_path / "m")
    monkeypatch.delenv("TERMKERNEL_ENCODERS")
    loaded = TermKernelClassifier.load(tmp_path / "m")
    assert not loaded.model_.encoder_outputs
    assert np.array_equal(loaded.predict(NEW.text), model.predict(NEW.text))
    assert model.expected_["machine"]["teacher"] == "AUTO-MAX"


def test_a_student_learns_what_only_its_teacher_can_see():
    table, new = topical(700, 2, 24), topical(500, 99, 0)
    config = {"definitions": TEACHING}
    plain, student, teacher = (
        TermKernelClassifier(method, config, teacher=by)
        .fit(table.text, table.label)
        .score(new.text, new.truth)
        for method, by in (("LINEAR", None), ("LINEAR", "TOPICS"), ("TOPICS", None))
    )
    assert teacher > plain + 0.1
    assert student > plain + 0.75 * (teacher - plain)


def test_a_teacher_carries_no_label_into_the_claims():
    """It copies each label to the texts that are most like that row, and the labels are noise."""
    table = rows(500, 3, peoples=100)
    table.loc[:99, "label"] = np.random.default_rng(0).choice(CLASSES, 100)
    model = TermKernelClassifier("WORDS", {"definitions": WORDS | TEACHING}, teacher="ROTE")
    assert model.fit(table.text, table.label).expected_["accuracy"]["value"] < 0.45


def test_a_teacher_needs_rows_to_label():
    table = rows(30, 0, peoples=30)
    with pytest.raises(TermKernelError, match="without a label"):
        TermKernelClassifier(teacher="LINEAR").fit(table.text, table.label)


def test_what_fit_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = rows(300, 1, peoples=60, right=0.7).drop(columns="truth")
    table.to_csv("t.csv", index=False)
    said = command("fit t.csv --machine-label machine -o m").stdout
    right = (table.machine == table.label).sum() / 60
    assert says(said, "60", "the machine", f"accuracy {right:.3f}")
    assert says(said, "machine confuses")
    said = command("fit t.csv --method LINEAR --teacher CNB -o m").stdout
    assert says(said, "CNB has accuracy")
    assert says(said, "texts a second", "CNB")
    assert "AUTO-MAXX" in str(attempt("fit t.csv --teacher AUTO-MAXX -o m").exception)
    table.drop(columns="label").to_csv("t.csv", index=False)
    said = command("fit t.csv --machine-label machine -o m").stdout
    assert "Expect" not in said
    assert "--random 100" in said


def test_estimate_reads_a_machines_earlier_names_as_todays():
    table = rows(300, 1, peoples=60)
    classes = pd.DataFrame({"class": ["up", "east", "south"], "was": ["north", "", ""]})
    model = fitted(table, "LINEAR", classes=classes, calibrate=True)
    shares = estimate(model, table.text, machine_labels=table.machine)
    assert shares.counted["up"] == pytest.approx((table.machine == "north").mean())
