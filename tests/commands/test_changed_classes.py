"""The column `was`: classes are renamed, merged and split, and no file is edited."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import termkernel
from command_line import attempt, command
from internals import load_settings
from messages import says
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.api.in_memory import Experiment
from termkernel.data.class_file import class_list_from
from termkernel.data.reading import read_dataset
from termkernel.data.renaming import OUTDATED, Renaming
from termkernel.errors import TermKernelWarning
from termkernel.features.texts import Texts
from termkernel.methods.definitions import define_method
from termkernel.model.training import Training, train

SPLIT = "class,was\nbilling,\nrefund,billing\npost,\n"
PARTS = "billing | refund"


def table(labels, **more):
    texts = [f"text number {number}" for number in range(len(labels))]
    return pd.DataFrame({"text": texts, "label": labels, **more}).to_csv(index=False)


def tickets(count, seed=0):
    """`refund` is a hard part of what was `billing`."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(["post", "login", "billing", "refund"], count, p=[0.3, 0.3, 0.2, 0.2])

    def text(name):
        topic = "billing" if name == "refund" and rng.random() < 0.8 else name
        words = [topic, *("".join(rng.choice(list("bcdfgklmnp"), 2)) + "ax" for _ in range(5))]
        return " ".join(words)

    old = np.where(truth == "refund", "billing", truth)
    return pd.DataFrame({"text": list(map(text, truth)), "truth": truth, "old": old})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "class,was\npost,mail | parcel\nlogin,\n"),
        ("c.csv", 'Was;Class;description\n"mail\nparcel";post;\n;login;\n'),
        ("c.csv", "class,was\npost,mail\npost,parcel\nlogin,\n"),
        ("c.csv", "code,old name\npost,mail|parcel|\nlogin,\n"),
        ("c.txt", "class,was\npost,mail|parcel\nlogin\n"),
    ],
)
def test_the_column_is_read(save, name, content):
    found = class_list_from(save(content, name))
    assert (found.classes, found.descriptions) == (["post", "login"], [[], []])
    assert found.was == {"post": ["mail", "parcel"]}


@pytest.mark.parametrize(
    ("classes", "cause"),
    [
        ("a,b\nb,c\nc,a", "circle of names"),
        ("post,mial\nlogin,", "'mial' under `was`, which no label has.*Did you mean 'mail'"),
        ("mail,\nlogin,\npost,parcel", "'parcel' under `was`"),
        ("post,mail\n,login\nx,", "an earlier name, but no class"),
        ("a|b,mail\nc,mail\nlogin,", "cannot hold"),
        ("post,mail\nother,", "lacks the label.*'login'"),
    ],
)
def test_a_bad_list_is_refused(save, classes, cause):
    with pytest.raises(TermKernelError, match=cause):
        read_dataset(save(table(["mail", "login"])), classes=save(f"class,was\n{classes}", "c.csv"))


@pytest.mark.parametrize(
    ("was", "label", "told_apart", "classes"),
    [
        ({"c": "a b"}, "A", "", "c"),
        ({"a": "", "b": "a"}, "a", "", "a b"),
        ({"a": "a", "b": "a"}, "a", "A|b", "a"),
        ({"b": "a", "c": "b"}, "a", "", "b c"),  # renamed, and then split
        ({"x": "a", "b": "a"}, "a", "a | b", "x"),  # split, and then renamed
        ({"a": "", "y": "a b"}, "a", "a | b", "a"),
        ({"a": "", "b": "a", "c": "a"}, "a", "a | b", "a c"),  # split twice
        ({"a": "", "b": "a", "c": "b"}, "a", "a | b", "a"),
        ({"a": "", "b": "a", "c": "b"}, "b", "a | b", "b c"),
        ({"a": "", "b": "a", "c": "a b"}, "a", "a | b", "a c"),
        ({"a": "", "b": "a", "c": "a", "d": "c"}, "a", "a | b || c | d", "a c"),
        ({"b": "x a", "c": "a"}, "a", "the parts of x", "b c"),
        ({"a": "b"}, "b", "a | b", "a"),  # merged again
        ({"b": "a", "c": "a"}, "a", "the parts of a", "b c"),  # typed out of habit
    ],
)
def test_what_a_label_may_stand_for(was, label, told_apart, classes):
    renaming = Renaming({name: earlier.split() for name, earlier in was.items()})
    assert sorted(renaming.classes_of(label, told_apart)) == classes.split()


@given(st.lists(st.tuples(st.sampled_from("rmsk"), st.integers(0, 9)), max_size=5))
def test_no_history_gives_a_row_a_wrong_class(steps):
    """Classes are sets of subjects. Each step renames, merges or splits, and all are labelled."""
    subjects = {"a": set(range(8)), "b": set(range(8, 16)), "c": {16}}
    was = {name: [] for name in subjects}
    labelled = []
    for number, (step, which) in enumerate([*steps, ("", 0)]):
        cell = Renaming(was).told_apart
        labelled += [(each, name, cell) for name, own in subjects.items() for each in own]
        old, other = (sorted(subjects)[(which + shift) % len(subjects)] for shift in (0, 1))
        new, of_old = f"n{number}", was[old]
        if step in ("s", "k"):
            subjects[new] = set(sorted(subjects[old])[1::2])
            subjects[old] -= subjects[new]
            was[new] = [old]
        if step in ("r", "s"):
            subjects[new + "x"], was[new + "x"] = subjects.pop(old), [old]
            del was[old]
        # A list cannot tell a merge of two parts of a class from a renaming, as the manual says.
        are_parts = any({old, other} <= set(each) for each in Renaming(was).splits.values())
        if step == "m" and old != other and not are_parts:
            subjects[other] |= subjects.pop(old)
            was[other] = [*was[other], old]
            del was[old]
        for name in was if old not in was else ():  # as the manual says of a row that goes
            if old in was[name]:
                was[name] = [*was[name], *of_old]
        if Renaming(was).circle:
            return
    renaming = Renaming(was)
    for subject, label, cell in labelled:
        assert any(subject in subjects[name] for name in renaming.classes_of(label, cell))


def test_all_that_names_a_class_is_renamed(save):
    classes = {"post": {"was": "mail|parcel|letters"}, "login": "a password"}
    data = save(table(["Mail", "parcel", "login", None], gpt=["login", "", "Parcel.", "letters"]))
    checked = table(
        ["parcel", "login"], label_was=["mail", "parcel"], likelier_label=["parcel", "login"]
    )
    found = read_dataset([data, save(checked, "s.csv")], classes=classes, machine_label="gpt")
    assert found.labels == [("post",), ("login",), ("login",), ()]
    assert found.before_check == [None, "post", None, None]
    assert found.machine_labels == [("login",), None, ("post",), ("post",)]


def test_merged_classes_pool_their_coders_votes(save):
    votes = pd.DataFrame([["x", "y", "z", "login", "login"], ["login"] * 5], columns=list("abcde"))
    classes = {"post": {"was": ["x", "y", "z"]}, "login": None}
    path = save(votes.assign(text=["one text", "another"]).to_csv(index=False))
    found = read_dataset(path, classes=classes, coders=True, label=list("abcde"))
    assert found.labels == [("post",), ("login",)]
    assert dict(found.votes[0])["b"] == ("post",)
    model = TermKernelClassifier("LINEAR", classes=classes).fit(["late", "reset"], coders=votes)
    assert model.predict(["late", "reset"]).tolist() == ["post", "login"]


def test_numbers_and_matrices_in_python():
    texts = ["late parcel", "lost letter", "wrong invoice"]
    classes = pd.DataFrame({"class": [1, 2], "was": [[7, 8], None]})
    model = TermKernelClassifier("LINEAR", classes={1: {"was": [7, 8]}, 2: None})
    assert model.fit(texts, [7, 8, 2]).predict(texts).tolist() == [1, 1, 2]
    assert model.score(texts, [7, 1, 2]) == 1
    ticks = pd.DataFrame(np.eye(3, dtype=int), columns=["7", "8", "2"])
    assert list(model.set_params(classes=classes).fit(texts, ticks).classes_) == ["2", "1"]


def test_a_kept_name_is_new_only_where_the_row_says_so(save):
    labels = ["billing", "billing", "refund", "post"]
    path = save(table(labels, told_apart=["", PARTS, "", ""]))
    found = read_dataset(path, classes=save(SPLIT, "c.csv"))
    assert found.labels == [(), ("billing",), ("refund",), ("post",)]
    assert found.is_remnant.tolist() == [False, True, True, True]
    assert "'told_apart' has 'billing | refund'" in " ".join(found.description.warnings)
    with pytest.warns(TermKernelWarning):
        frame = termkernel.read(path, classes=path.with_name("c.csv"))
    assert frame.label.tolist() == ["billing" + OUTDATED, *labels[1:]]


def test_only_batches_that_were_drawn_since_bear_claims(save):
    sheet = table(
        ["billing", "post", "post", "post", "billing"],
        picked_as="random",
        picked_in_batch=[1, 1, 2, 3, 3],
        told_apart=["", "", "", PARTS, PARTS],
    )
    found = read_dataset(save(sheet), classes=save(SPLIT, "c.csv"))
    assert (found.is_labelled & ~found.is_selected).tolist() == [False, False, False, True, True]


def test_a_name_that_only_one_part_has_is_pointed_out(save):
    classes = {"fees": {"was": "invoice|billing"}, "refund": {"was": "billing"}, "post": None}
    found = read_dataset(save(table(["invoice", "billing", "post"])), classes=classes)
    assert found.labels == [("fees",), (), ("post",)]
    assert "'invoice' counts as 'fees'" in found.description.warnings[0]


def test_coders_are_asked_again(save):
    files = [save(table(["billing", "post"]), name) for name in ("ann.csv", "bob.csv")]
    files.append(save(table(["refund"], picked_as="", told_apart=PARTS), "sheet.csv"))
    found = read_dataset(files, classes=save(SPLIT, "c.csv"), coders=True)
    assert found.labels == [("refund",), ("post",)]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_split_withdraws_the_claims_until_its_rows_are_labelled_again(save, tmp_path, suffix):
    rows = tickets(90)
    rows["label"] = rows.old.where(rows.index < 60)
    data = save(rows[["text", "label"]].to_csv(index=False))
    before = data.read_bytes()
    flags = ["--classes", save(SPLIT + "access,login\n", "c.csv"), "--method", "LINEAR"]
    model, sheet = tmp_path / "m", tmp_path / f"s.{suffix}"
    assert "Expect" not in command("fit", data, *flags, "-o", model).output

    outdated = (rows.label == "billing").sum()
    command("suggest -n", outdated + 2, data, *flags, "-o", sheet)
    offered = pd.read_csv(sheet) if suffix == "csv" else pd.read_excel(sheet)
    assert set(offered.text[:outdated]) == set(rows.text[rows.label == "billing"])
    assert offered.label_before_split.count() == outdated
    offered["label"] = offered.text.map(rows.set_index("text").truth)
    (offered.to_csv if suffix == "csv" else offered.to_excel)(sheet, index=False)
    said = command("fit", data, sheet, *flags, "-o", model).output
    assert "from 60 held-out texts" in " ".join(said.split())

    command("check", data, sheet, *flags, "-o", tmp_path / "check.csv")
    found = read_dataset([data, sheet, tmp_path / "check.csv"], classes=flags[1])
    assert [x for (x,) in found.labels[:60]] == rows.truth[:60].replace("login", "access").tolist()
    assert (found.corrections, data.read_bytes()) == (0, before)


def test_random_rows_are_not_drawn_from_the_split_class():
    rows = tickets(60)
    classes = {"post": None, "login": None, "billing": None, "refund": {"was": "billing"}}
    labels = rows.old.where(rows.index < 40)
    with pytest.warns(TermKernelWarning):
        batch = termkernel.suggest(
            rows.text, labels, 0, random=20, classes=classes, method="LINEAR"
        )
    assert sorted(batch.index) == list(range(40, 60))
    assert set(batch.told_apart) == {PARTS}


def test_a_machines_audit_is_drawn_from_all_of_a_broken_sample():
    rows = tickets(40)
    classes = {"post": None, "login": None, "billing": None, "refund": {"was": "billing"}}
    given = {"classes": classes, "method": "LINEAR", "machine_labels": ["post"] * 40}
    with pytest.warns(TermKernelWarning):
        batch = termkernel.suggest(
            rows.text, rows.old.where(rows.index < 30), 0, random=40, **given
        )
    assert sorted(batch.index) == list(range(40))


def test_an_older_models_predictions_are_renamed(save, tmp_path):
    rows, test = tickets(60), tickets(80, seed=1)
    model = TermKernelClassifier("LINEAR").fit(rows.text, rows.old)
    model.save(tmp_path / "m")
    today = {"post": "other", "login": "other"}
    expected = (
        pd.Series(model.predict(test.text)).replace(today) == test.truth.replace(today)
    ).mean()
    classes = save("class,was\nother,post|login\nbilling,\nrefund,billing\n", "c.csv")
    with pytest.warns(TermKernelWarning, match="lacks the class"):
        found = termkernel.evaluate(model, test.text, test.truth, classes=classes, told_apart=True)
    assert found["accuracy"]["value"] == pytest.approx(expected)
    assert set(found.classes.index) == {"other", "billing", "refund"}

    test = test.assign(label=test.truth)[["text", "label"]]
    words = "evaluate --json --classes", classes, tmp_path / "m"
    said = command(*words, save(test.assign(told_apart=PARTS).to_csv(index=False))).stdout
    assert json.loads(said)["accuracy"] == found["accuracy"]
    refused = attempt(*words, save(test.to_csv(index=False)))
    assert says(str(refused.exception or refused.output), "fair test", "split")


def test_a_model_remembers_the_earlier_names(tmp_path):
    rows, test = tickets(40), tickets(30, seed=1)
    classes = {"other": {"was": "post|login"}, "billing": None}
    TermKernelClassifier("LINEAR", classes=classes).fit(rows.text, rows.old).save(tmp_path / "m")
    assert termkernel.evaluate(tmp_path / "m", test.text, test.old)["unknown_classes"] == {}


@pytest.mark.filterwarnings("ignore::termkernel.errors.TermKernelWarning")
@pytest.mark.parametrize(
    ("old", "today"), [("post", "'delivery'"), ("Billing", "'fees', 'refund'")]
)
def test_an_earlier_name_in_an_option_is_answered_with_todays(old, today):
    rows = tickets(30)
    was = {"delivery": "post", "fees": "billing", "refund": "billing", "lost": "login"}
    given = {"classes": {name: {"was": was[name]} for name in was}, "method": "LINEAR"}
    cause = f"'{old}'.* earlier name of {today}"
    with pytest.raises(TermKernelError, match=cause):
        TermKernelClassifier(recall={old: 0.9}, **given).fit(rows.text, rows.old)
    with pytest.raises(TermKernelError, match=cause):
        termkernel.suggest(rows.text, rows.old.where(rows.index < 9), 12, find=old, **given)


def test_a_config_renames_in_an_experiment(save):
    rows = tickets(60)
    path = save(rows.assign(label=rows.old)[["text", "label"]].to_csv(index=False))
    classes = {"other": {"was": ["post", "login"]}, "billing": "invoices"}
    settings = load_settings({"corpus": {"path": str(path), "classes": classes}, "methods": ["T"]})
    assert sorted(Experiment(settings, "").design.categories) == ["billing", "other"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::termkernel.errors.TermKernelWarning")
def test_no_claim_after_a_split_is_flattered(save):
    """A random sheet from before the split is partly labelled again, and a new one is drawn."""
    population = tickets(1000, seed=100)
    classes = save(SPLIT + "login,\n", "c.csv")
    method = define_method("LINEAR", settings := load_settings({}))

    def claim_and_truth(rows):
        dataset = read_dataset(save(rows.to_csv(index=False)), classes=classes)
        model = train(Training.of(dataset, method, settings, 1), expect=True)
        guesses = np.take(model.categories, model.decide(Texts.of(population.text)).argmax(axis=1))
        expected = model.claims.expected
        return expected and expected["accuracy"], (guesses == population.truth).mean()

    flattered = {"dropped": 0, "fresh": 0}
    for seed in range(DRAWS := 12):
        rows = tickets(200, seed)
        is_fresh = rows.index >= 150
        is_new = is_fresh | (rows.index < 15)
        sheet = rows[["text"]].assign(
            label=rows.truth.where(is_new, rows.old),
            picked_as="random",
            picked_in_batch=1 + is_fresh,
            told_apart=np.where(is_new, PARTS, ""),
        )
        assert not claim_and_truth(sheet[~is_fresh])[0]
        dropped = sheet[is_new | (sheet.label != "billing")].assign(told_apart=PARTS)
        for name, some in {"dropped": dropped, "fresh": sheet}.items():
            claim, truth = claim_and_truth(some)
            flattered[name] += claim["low"] > truth
    assert flattered["fresh"] <= 1 < DRAWS / 4 < flattered["dropped"]
