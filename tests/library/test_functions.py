"""The public functions: the same results as their commands, in Python's own terms."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import termkernel
from command_line import command
from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.api import pool
from termkernel.experiment import active

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv", index_col="ticket")
TEXTS, QUEUES = TICKETS.body, TICKETS.queue
SOME = QUEUES.where(TICKETS.index < 1041)
TAGS = pd.Series([[q, "long"][: 1 + (len(t) > 45)] for t, q in TICKETS.to_numpy()], TICKETS.index)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model():
    return TermKernelClassifier(accuracy=0.7).fit(TEXTS[:80], QUEUES[:80])


def save(labels, name="t.csv"):
    cells = labels.map(lambda x: json.dumps(x) if isinstance(x, list) else x)
    TICKETS.assign(queue=cells, who=TICKETS.index // 3).to_csv(name)


def cell(value):
    return value[0] if len(value) == 1 else value if isinstance(value, str) else json.dumps(value)


@pytest.mark.parametrize(
    ("labels", "flags", "keywords"),
    [
        (SOME, "--random 5 --seed 3", {"random": 5, "seed": 3}),
        (SOME, "--find billing --method T", {"find": "billing", "method": "T"}),
        (SOME, "--group-column who", {"groups": TICKETS.index // 3}),
        (TAGS.where(SOME.notna()), "", {}),
    ],
)
def test_suggest_gives_its_commands_rows_guesses_and_sentences(labels, flags, keywords):
    save(labels)
    said = command(f"suggest t.csv -n 8 -o next.csv {flags}").stdout
    sheet = pd.read_csv("next.csv", index_col="ticket")
    found = termkernel.suggest(TEXTS, labels, 8, **keywords)
    assert list(found) == ["body", "model_guess", "picked_as", "picked_in_batch"]
    guesses = found.assign(model_guess=found.model_guess.map(cell))
    pd.testing.assert_frame_equal(guesses, sheet[list(found)], check_dtype=False)
    for sentence in found.attrs["summary"]:
        assert sentence.replace("random=100", "--random 100") in said


def test_a_second_round_from_read_or_from_history_is_the_commands():
    save(SOME)
    command("suggest t.csv -n 6 --random 4 -o one.csv")
    sheet = pd.read_csv("one.csv", index_col="ticket")
    sheet.assign(queue=QUEUES).to_csv("one.csv")
    said = command("suggest t.csv one.csv -n 6 -o two.csv").stdout
    table = termkernel.read("t.csv", "one.csv", id_column="ticket")
    assert table.selected.sum() == 6
    for found in (
        termkernel.suggest(table.text, table.label, 6, history=table),
        termkernel.suggest(TEXTS, SOME.fillna(QUEUES[sheet.index]), 6, history=sheet),
    ):
        assert found.index.astype(int).tolist() == pd.read_csv("two.csv").ticket.tolist()
        assert set(found.picked_in_batch) == {2}
        assert "\n".join(found.attrs["summary"]) in said


@pytest.mark.parametrize("labels", [QUEUES, TAGS], ids=["one label", "several"])
def test_check_gives_its_commands_rows_and_reasons(labels):
    noisy = labels.copy()
    noisy.iloc[:6] = labels.iloc[6:12].to_numpy()
    save(noisy)
    said = command("check t.csv -n 9 -o doubts.csv").stdout
    sheet = pd.read_csv("doubts.csv", index_col="ticket")
    found = termkernel.check(TEXTS, noisy, 9)
    assert found.index.tolist() == sheet.index.tolist()
    assert found.likelier_label.map(cell).tolist() == sheet.likelier_label.tolist()
    assert found.why_listed.tolist() == sheet.why_listed.tolist()
    assert found.label_probability.is_monotonic_increasing
    for similar, evidence in zip(found.similar_rows, sheet.similar_rows, strict=True):
        assert similar == [int(row) + 999 for row in re.findall(r"t.csv, row (\d+)", evidence)]
    assert found.attrs["summary"][0] in said


def test_evaluate_gives_its_commands_json_and_page(model):
    model.save("m")
    TICKETS[70:].to_csv("t.csv")
    expected = json.loads(command("evaluate m t.csv --json").stdout)
    for each in (model, "m"):
        found = termkernel.evaluate(each, TEXTS[70:], QUEUES[70:], report="page.html")
        assert found.to_dict() == expected
    with pytest.warns(UserWarning, match="lacks the class") as caught:
        termkernel.evaluate(model, TEXTS[80:], ["legal"] * 40)
    assert [warning.filename for warning in caught] == [__file__]
    assert found["trained_on"] == 10
    assert found.scores.value["accuracy"] == model.score(TEXTS[80:], QUEUES[80:])
    assert found.classes.rows.to_dict() == QUEUES[80:].value_counts().to_dict()
    assert (found.calibration.rows.sum(), found.answering.answered.iloc[-1]) == (40, 1)
    assert found.findings[0] in repr(found)
    assert found.findings[0] in Path("page.html").read_text()


def test_estimate_gives_its_commands_json(model):
    model.save("m")
    TICKETS.to_csv("t.csv")
    expected = json.loads(command("estimate m t.csv --json").stdout)
    for X in (TICKETS, iter([*TEXTS, None, " "])):
        found = termkernel.estimate(model, X)
        entries = found.assign(assumption=found.attrs["assumption"]).to_dict("index")
        assert (entries, found.attrs["texts"]) == (expected, 120)


def test_explain_gives_its_commands_words(model):
    model.save("m")
    said, found = command("explain m --top 4").stdout, termkernel.explain(model, top=4)
    for name, words in found.groupby("class").word:
        assert f"  {name}: {', '.join(words)}\n" in said
    assert sum(found.attrs["kernel_weights"].values()) == pytest.approx(1)
    text = "my parcel and the invoice are lost"
    said, found = command("explain m --top 3", text).stdout, termkernel.explain(model, text, top=3)
    lines = [f"  {row.effect:+.3f}  {row.word}" for row in found.itertuples()]
    assert lines == re.findall(r"  [+-].*", said)
    assert found.attrs["predicted"] == model.predict([text]).tolist()


def test_the_experiment_and_suggest_have_one_query_strategy():
    assert active.query is pool.query


def test_labels_keep_their_type_and_rows_their_index():
    codes = pd.Series(pd.factorize(QUEUES)[0], TICKETS.index, "Int64")
    shuffled = TICKETS.sample(frac=1, random_state=0).index
    X, y = TEXTS[shuffled].mask(shuffled == 1100), codes.where(SOME.notna())[shuffled]
    found = termkernel.suggest(X, y, 5, find=2)
    assert found.body.equals(TEXTS[found.index])
    assert set(map(type, found.model_guess)) == {int}
    assert (codes[found.index] == 2).sum() >= 3
    model = TermKernelClassifier().fit(X, y)
    assert sorted(termkernel.estimate(model, X).index) == [0, 1, 2, 3]
    assert termkernel.evaluate(model, TEXTS[100:], codes[100:] * 1.0)["unknown_classes"] == {}


def test_read_gives_the_files_columns_and_the_standard_ones():
    Path("a.csv").write_text("Title,Abstract,label,who,group\nOne,N/A,x,Ann,1\nTwo,more,NA,,2\n")
    Path("b.csv").write_text("Title,Abstract,label,who\nThree,,X,bo\n")
    found = termkernel.read("a.csv", test=Path("b.csv"), unlabelled="NA", group_column="who")
    assert found.fillna("").to_dict("list") == {
        "Title": ["One", "Two", "Three"],
        "Abstract": ["N/A", "more", ""],
        "who": ["Ann", "", "bo"],
        "group_2": ["1", "2", ""],
        "text": ["One", "Two\nmore", "Three"],
        "label": ["x", "", "x"],
        "group": ["ann", "", "bo"],
        "split": ["train", "train", "test"],
    }
    assert "text from 'Title', 'Abstract'" in found.attrs["notes"][0]


def test_warnings_are_pythons_and_name_arguments(capsys):
    Path("a.csv").write_text("text,label\nResponse,Open-Ended Response\np,a\nq,NA\n")
    with warnings.catch_warnings(record=True, action="always") as caught:
        termkernel.read("a.csv")
    advice = [re.search("set (.*).", str(warning.message))[1] for warning in caught]
    assert advice == ["skip_rows=1"]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: termkernel.read("a.csv"), "argument text.*no_header=True"),
        (lambda: termkernel.read("a.csv", text="p", sheet=""), "sheet"),
        (lambda: termkernel.read(["a.csv"]), "an argument of its own"),
        (lambda: termkernel.compare("a.csv", "T"), "Choose with corpus.text"),
        (lambda: termkernel.suggest(TEXTS, SOME, find="biling"), "argument find.*mean 'billing'"),
        (lambda: termkernel.suggest(TEXTS, SOME, -1), "argument n .*whole number"),
        (lambda: termkernel.suggest(TEXTS, SOME[::-1]), "index.* another order"),
        (lambda: termkernel.suggest(TEXTS, QUEUES), "Every text has a label"),
        (lambda: termkernel.suggest("one text"), "not one text"),
        (lambda: termkernel.check(TICKETS, QUEUES), "holds the labels"),
        (lambda: termkernel.check(TEXTS, [None] * 120), "nothing to check"),
        (lambda: termkernel.evaluate(np.eye(2), TEXTS, QUEUES), "must be a fitted"),
        (lambda: termkernel.explain(TermKernelClassifier()), "not fitted"),
        (
            lambda: termkernel.estimate(TermKernelClassifier("T").fit(TEXTS, QUEUES), TEXTS),
            "with calibrate=True",
        ),
    ],
)
def test_errors_name_the_cause_and_no_flag(call, message):
    Path("a.csv").write_text("p,q\n1,2\n")
    with pytest.raises(TermKernelError, match=message) as raised:
        call()
    assert "--" not in str(raised.value)


@pytest.mark.parametrize("name", sorted(set(termkernel.__all__) - {"TermKernelError"}))
def test_every_public_name_has_a_whole_docstring(name):
    sections = ["Parameters", "Returns", "References", "Examples"]
    if name[0].isupper():
        sections.remove("Returns")
    assert [x for x in sections if f"{x}\n    ---" not in getattr(termkernel, name).__doc__] == []


def test_a_column_of_x_is_not_overwritten_by_one_that_is_added():
    words = ["late", "lost", "wet", "torn", "open", "small"]
    texts = [f"{word} {thing}" for thing in ("parcel", "invoice") for word in words]
    labels = ["billing"] + ["delivery"] * 5 + ["billing"] * 6
    checked = termkernel.check(pd.DataFrame({"text": texts, "label": "record"}), labels, n=1)
    assert checked[["label_in_X", "label"]].to_numpy().tolist() == [["record", "billing"]]
    table = pd.DataFrame({"text": texts, "picked_as": "gift"})
    suggested = termkernel.suggest(table, None, n=1)
    assert suggested[["picked_as_in_X", "picked_as"]].to_numpy().tolist() == [["gift", "typical"]]


def test_a_history_must_still_name_its_rows():
    def next_batch(history, X=TEXTS):
        return termkernel.suggest(X, SOME, n=3, method="LINEAR", history=history)

    first = next_batch(None)
    assert set(next_batch([first]).picked_in_batch) == {2}
    assert set(next_batch([]).picked_in_batch) == {1}
    with pytest.raises(TermKernelError, match=r"X .*none.* history"):
        next_batch(first.rename(index=str))
    with pytest.raises(TermKernelError, match="row 1001 has another 'body' in history"):
        next_batch(first.set_axis([1001, 1002, 1003]))
    assert set(next_batch(first.drop(columns="body"), TEXTS.str.upper()).picked_in_batch) == {2}


@pytest.mark.parametrize("function", [termkernel.suggest, termkernel.check])
def test_slips_in_the_arguments_are_named(function):
    with pytest.raises(TermKernelError, match=r"pass table\['queue'\]"):
        function(TEXTS, "queue")
    with pytest.raises(TermKernelError, match=r"groups.* each text"):
        function(TEXTS, SOME, groups="ticket")
    repeats = np.arange(len(TEXTS)) % 60
    with pytest.warns(UserWarning, match="index of X has repeats"):
        function(TEXTS.set_axis(repeats), SOME.set_axis(repeats), n=2, method="LINEAR")


def test_a_table_with_its_labels_is_not_read_as_unlabelled_text():
    with pytest.raises(TermKernelError, match="X has a column 'label'"):
        termkernel.suggest(pd.DataFrame({"text": TEXTS, "label": SOME}), None)
