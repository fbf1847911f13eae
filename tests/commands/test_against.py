"""`evaluate --against`, and the plain words with which the page of `evaluate` opens."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from command_line import command
from messages import says
from project import CHECKOUT, read_csv
from termkernel import TermKernelClassifier, TermKernelError, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TOPICS = {"billing": "invoice", "delivery": "parcel", "faults": "broken"}
RELEASED = CHECKOUT / "tests" / "released"


def tickets(count, seed):
    """The subject always gives the class away, and the body in four rows of five."""
    rng = np.random.default_rng(seed)
    labels = np.resize(list(TOPICS), count)
    hints = np.where(rng.random(count) < 0.8, labels, rng.choice(list(TOPICS), count))

    def texts(names):
        return [
            " ".join([TOPICS[x], *map("".join, rng.choice(list("bdklmno"), (3, 4)))]) for x in names
        ]

    return pd.DataFrame({"subject": texts(labels), "text": texts(hints), "label": labels})


TRAIN, TEST = tickets(60, 0), tickets(90, 1)
MUDDLED = TRAIN.label.replace("faults", "billing").where(TRAIN.index > 2, TRAIN.label)


def fitted(X, y, **options):
    return TermKernelClassifier("LINEAR", **options).fit(X, y)


@pytest.fixture(scope="module")
def new():
    return fitted(TRAIN.text, TRAIN.label)


@pytest.fixture(scope="module")
def old():
    """It hardly finds the faults, and has seen nine of the test rows."""
    return fitted(pd.concat([TRAIN.text, TEST.text[:9]]), [*MUDDLED, *TEST.label[:9]])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, new, old):
    monkeypatch.chdir(tmp_path)
    TEST.to_csv("test.csv", index=False)
    new.save("new.model")
    old.save("old.model")


def words_on(page):
    main = re.search("<main>(.*)</main>", Path(page).read_text(encoding="utf-8"), re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<.*?>", "", main)).split())


def against(line):
    return json.loads(command(f"evaluate --json {line}").stdout)["against"]


def test_the_difference_is_on_the_rows_that_neither_has_seen(new, old):
    found = json.loads(command("evaluate new.model test.csv --against old.model --json").stdout)
    in_python = evaluate(new, TEST.text, TEST.label, against=old)
    assert in_python.to_dict() == found
    compared = found.pop("against")
    assert found == evaluate(new, TEST.text, TEST.label).to_dict()

    fresh = TEST[9:].assign(old=old.predict(TEST.text[9:]), new=new.predict(TEST.text[9:]))
    gains = (fresh.new == fresh.label).astype(int) - (fresh.old == fresh.label)
    assert (compared["rows"], compared["trained_on"]) == (81, 9)
    assert 0 < compared["low"] < compared["difference"] == gains.mean() < compared["high"]
    by_class = {each["class"]: each["recall"]["difference"] for each in compared["classes"]}
    assert by_class == gains.groupby(fresh.label).mean().to_dict()

    changed = fresh[fresh.old != fresh.new]
    listed = pd.read_csv("new-changed.csv")
    assert compared["changed"] == len(changed)
    columns = ["label", "old", "new", "text"]
    for table in (listed, in_python.changed):
        assert table[columns].to_numpy().tolist() == changed[columns].to_numpy().tolist()
    assert listed.id.tolist() == list(changed.index + 2)
    assert (listed.change == "now right").sum() == compared["now_right"] == (gains > 0).sum()


def test_the_page_and_the_terminal_say_whether_to_switch():
    for first, second, advice in [
        ("new", "old", "Switch to the new model"),
        ("old", "new", "Keep the old model"),
        ("new", "new", "There is no reason to switch"),
    ]:
        said = command(f"evaluate {first}.model test.csv --against {second}.model -o p.html").stdout
        assert said.startswith(advice)
        assert advice in words_on("p.html")
        assert says(said, "finds", "faults") == (first != second)
        page = Path("p.html").read_text(encoding="utf-8")
        assert 'href="p-changed.csv"' in page
        assert [
            word for word in (*TOPICS.values(), "LINEAR", "AUTO ") if word in words_on("p.html")
        ] == []
        assert "parcel" not in page
    assert read_csv(Path("p-changed.csv")) == []


def test_no_file_of_the_users_is_lost():
    line = "evaluate new.model test.csv --against old.model"
    listing = Path("new-changed.csv")
    listing.write_text("my notes")
    with pytest.raises(TermKernelError, match=r"new-changed\.csv exists and is not"):
        command(line)
    assert listing.read_text() == "my notes"

    listing.unlink()
    command(line)
    with pytest.raises(TermKernelError, match="is the input itself"):
        command(line.replace("test.csv", listing.name))
    listing.write_text(edited := listing.read_text() + "my remark\n")
    command(line)
    assert Path("new-changed.kept-1.csv").read_text() == edited


def test_models_that_cannot_be_compared(new):
    with pytest.raises(TermKernelError, match=r"no class in common.*'billing'.*'x_billing'"):
        evaluate(new, TEST.text, TEST.label, against=fitted(TRAIN.text, "x_" + TRAIN.label))
    with pytest.raises(TermKernelError, match="fair test of both"):
        evaluate(new, TEST.text[:9], TEST.label[:9], against="old.model")
    with pytest.raises(TermKernelError, match="against must be a fitted"):
        evaluate(new, TEST.text, TEST.label, against=3)


def test_each_model_reads_its_own_columns(new):
    by_subject = fitted(TRAIN.subject, TRAIN.label.str.upper())
    by_subject.save("subject.model")
    rows = TEST.assign(size=1.0)
    rows.loc[[0, 1], "subject"] = rows.loc[[5], "text"] = ""
    rows.to_csv("test.csv", index=False)
    both = rows.drop([0, 1, 5])
    X = rows.drop(columns="label").set_axis([7] * len(rows))
    for found in (
        against("new.model test.csv --against subject.model"),
        against("new.model test.csv --against subject.model --text text"),
        evaluate(new, X, rows.label.tolist(), against=by_subject)["against"],
    ):
        assert (found["rows"], found["empty"], found["old"]) == (87, 2, 1)
        assert found["new"] == new.score(both.text, both.label) < 1

    table = fitted(TRAIN[["subject"]].assign(size=np.arange(60) % 7 / 2), TRAIN.label)
    table.save("table.model")
    forth = against("new.model test.csv --against table.model")
    back = against("table.model test.csv --against new.model")
    assert forth["difference"] == -back["difference"] < 0
    rows.drop(columns="size").to_csv("test.csv", index=False)
    with pytest.raises(TermKernelError, match=r"old model.*lacks the column 'size'"):
        against("new.model test.csv --against table.model")


def test_the_old_models_classes_are_renamed_merged_and_split(new):
    earlier = {"billing": "money", "delivery": "goods", "faults": "goods"}
    before = fitted(TRAIN.subject, TRAIN.label.map(earlier))
    before.save("before.model")
    Path("classes.csv").write_text("class,was\nbilling,money\ndelivery,goods\nfaults,goods\n")
    TEST.assign(label=TEST.label.replace("billing", "money")).to_csv("test.csv", index=False)
    found = against("new.model test.csv --against before.model --classes classes.csv")
    recall = {each["class"]: each["recall"]["old"] for each in found["classes"]}
    assert recall == {"billing": 1, "delivery": 0, "faults": 0}
    assert sorted(found["unknown_classes"]) == ["delivery", "faults"]

    Path("merged.csv").write_text("class,was\nmoney,billing\ngoods,delivery|faults\n")
    X = TEST[["subject", "text"]]
    found = evaluate(before, X, TEST.label, against=new, classes="merged.csv")["against"]
    merged = pd.Series(new.predict(TEST.text)).map(earlier) == TEST.label.map(earlier)
    assert (found["new"], found["old"]) == (1, merged.mean())

    # A model remembers the earlier names, so the list need not be given again.
    Path("renamed.csv").write_text("class,was\ncash,money\nwares,goods\n")
    after = fitted(TRAIN.subject, TRAIN.label.map(earlier), classes="renamed.csv")
    found = evaluate(after, TEST.subject, TEST.label.map(earlier), against=before)["against"]
    assert (found["old"], found["changed"]) == (1, 0)


@pytest.mark.parametrize("version", ["v1", "v4"])
def test_a_released_model_can_be_the_old_one(version, new):
    stored = TermKernelClassifier.load(RELEASED / version / "linear.model")
    found = evaluate(new, TEST.text, TEST.label, against=stored)
    assert found["against"]["old"] == stored.score(TEST.text, TEST.label)
    assert any("old model does not record" in x for x in found["warnings"]) == (version == "v1")


def test_with_several_labels_false_alarms_count_too(new):
    def tags(rows, *more):
        return [[name, *(more if row else ())] for row, name in enumerate(rows.label)]

    careful = fitted(TRAIN.text, tags(TRAIN), multi_label=True)
    eager = fitted(TRAIN.text, [sorted(set(x)) for x in tags(TRAIN, "faults", "retired")])
    found = evaluate(careful, TEST.text, tags(TEST), against=eager)
    by_class = {each["class"]: each for each in found["against"]["classes"]}
    assert by_class.keys() == TOPICS.keys()
    assert by_class["faults"]["false_alarms"]["high"] < 0
    assert says(repr(found), "favour", "wrongly gives", "faults")
    mixed = evaluate(careful, TEST.text, tags(TEST), against=new)["against"]
    assert mixed["old"] == new.score(TEST.text, TEST.label)


@pytest.mark.slow
def test_the_page_opens_with_what_the_model_does_under_its_promise(new):
    rows = tickets(150, 2)
    promising = fitted(rows.text, rows.label, accuracy=0.75)
    test = pd.concat([TEST, pd.DataFrame({"text": [f"Guten Tag {'x' * n}" for n in range(1, 11)]})])
    test = test.fillna("billing").reset_index()
    answers = pd.Series(promising.answer(test.text))
    answered, wrong = answers.notna().sum(), (answers.notna() & (answers != test.label)).sum()
    assert 0 < wrong < answered < 100

    found = evaluate(promising, test.text, test.label, against=new, report="p.html")
    page = words_on("p.html")
    assert page.startswith(
        f"Of 100 texts, the model answers {answered}, gets {wrong} of those wrong, and sends "
        f"{100 - answered} to a person."
    )
    assert f"{answered} answered, {wrong} wrong" in page
    assert (found["against"]["answered"]["old"], found["against"]["wrong"]["new"]) == (
        1,
        wrong / 100,
    )
    assert (~found.changed.new_answered).sum() == 100 - answered
    assert says(repr(evaluate(new, test.text, test.label, against=promising)), "Against", "75%")

    careful = fitted(rows.text, rows.label, recall={"faults": 0.9})
    evaluate(careful, TEST.text, TEST.label, report="p.html")
    assert says(words_on("p.html"), "at most 10%", "'faults'")
    assert says(repr(evaluate(new, TEST.text, TEST.label, against=careful)), "90%", "'faults'")


@pytest.mark.slow
def test_a_promise_that_the_labels_cannot_support_is_no_merit(new):
    silent = fitted(TRAIN.text, TRAIN.label, accuracy=0.99)
    found = evaluate(silent, TEST.text, TEST.label, against=new, report="p.html")
    assert repr(found).startswith("Keep the old model")
    assert says(words_on("p.html"), "answers none", "all to a person")
    assert says(words_on("p.html"), "cannot support", "99%")
    assert evaluate(new, TEST.text, TEST.label, against=silent)["against"]["promised"] is None


def test_the_page_names_weak_classes_and_those_with_few_rows(old):
    rows = TEST[9:][lambda rows: (rows.label != "delivery") | (rows.index < 21)]
    evaluate(old, rows.text, rows.label, report="p.html")
    section = re.search("are weak.(.*)How much can", words_on("p.html"))[1]
    hits = (old.predict(rows.text[rows.label == "faults"]) == "faults").sum()
    assert says(section, "faults", f"finds {hits} of 27", "billing")
    assert says(section, "fewer than 20", "'delivery' (4)")
    assert not says(section, "fewer than 20", "faults")
