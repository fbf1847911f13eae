"""Reading a machine's labels: whose column is whose, and which answers are classes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import termkernel
from mails import TEAMS, mails
from messages import says
from termkernel import TermKernelError
from termkernel.data.from_python import Given, dataset_of
from termkernel.data.reading import read_dataset
from termkernel.data.settling import check_can_be_learned
from termkernel.options import ReadOptions

ROWS = mails(60)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**tables):
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(f"{name}.csv", index=False)
    return [f"{name}.csv" for name in tables]


def of(y, answers, **options):
    count = answers.shape[0] if hasattr(answers, "shape") else len(answers)
    y = y if y is None or hasattr(y, "shape") else [*y, *[None] * (count - len(y))]
    texts = [f"text {number}" for number in range(count)]
    return dataset_of(Given(texts, y, machine_labels=answers), ReadOptions(**options))


@pytest.mark.parametrize("name", ["gpt", "label", "category", "summary"])
def test_a_file_may_have_only_a_machines_labels_under_any_name(name):
    paths = write(a={"title": ROWS.text, name: ROWS.label})
    dataset = read_dataset(paths, machine_label=name)
    assert dataset.texts == ROWS.text.tolist()
    assert not dataset.is_labelled.any()
    assert dataset.machine_labels == [(label,) for label in ROWS.label]
    assert dataset.schema.classes == TEAMS
    assert dataset.description.single_label
    assert not dataset.schema.label_columns


def test_the_machines_column_is_no_other():
    paths = write(a=ROWS.assign(gpt=ROWS.label))
    for clash in ({"label": ["gpt"]}, {"text": ["text", "GPT"]}, {"column": ["gpt"]}):
        with pytest.raises(TermKernelError, match="'gpt'"):
            read_dataset(paths, machine_label="gpt", **clash)
    with pytest.raises(TermKernelError, match="no column 'gtp'"):
        read_dataset(paths, machine_label="gtp")
    assert "might help" not in str(read_dataset(paths, machine_label="gpt").description.notes)
    with pytest.raises(TermKernelError, match="Leave it out"):
        Given(ROWS, machine_labels=ROWS.label)


@pytest.mark.parametrize(
    ("key", "options"), [("text", {}), ("id", {}), ("id", {"id_column": "id"})]
)
@pytest.mark.parametrize("order", [1, -1])
def test_answers_in_a_file_of_their_own(key, options, order):
    rows = ROWS.assign(id=range(100, 160), gpt=ROWS.label, label=ROWS.label[:40])
    some = rows.sample(45, random_state=0)
    paths = write(a=rows.drop(columns="gpt"), b=some[[key, "gpt"]])
    table = termkernel.read(*paths[::order], machine_label="gpt", **options).set_index("text")
    assert len(table) == 60
    assert table.label.count() == 40
    assert table.machine_label.dropna().to_dict() == some.set_index("text").gpt.to_dict()


def test_an_answer_holds_for_each_copy_of_its_text():
    rows = {"text": ["late", "late", "bill"], "shop": list("xyz"), "label": ["a", None, "b"]}
    paths = write(a=rows, b={"text": ["late", "bill"], "gpt": ["b", "a"]})
    assert termkernel.read(*paths, machine_label="gpt").machine_label.tolist() == list("bba")


def test_answers_that_fit_no_row_are_not_lost_in_silence():
    a, b, c = write(a=ROWS.assign(id=range(60)), b={"id": [1, 77], "m": TEAMS[:2]}, c={"m": TEAMS})
    (warning,) = read_dataset([a, b], machine_label="m").description.warnings
    assert says(warning, "ID", "1", "row 3")
    (blank,) = write(d=ROWS.assign(m=None))
    assert says(read_dataset(blank, machine_label="m").description.warnings[0], "'m'", "no answer")
    with pytest.raises(TermKernelError, match="id-column"):
        read_dataset([a, c], machine_label="m")


@settings(max_examples=40)
@given(
    st.sampled_from(["card_lost", "Top up", "7"]),
    st.sampled_from([str, str.upper, str.title, lambda name: name.replace("_", " ")]),
    st.sampled_from(["{}", " {}\n", '"{}"', "'{}'.", "“{}.”", "**{}**", "[{}]", '["{}"]', "`{}`"]),
)
def test_the_form_of_an_answer_makes_no_other_class(name, case, form):
    dataset = of(["card_lost", "Top up", "7"], [form.format(case(name))] * 3)
    assert dataset.machine_labels == [(name,)] * 3
    assert len(dataset.schema.classes) == 3


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=60)
@given(st.text(alphabet="ab[]{}\"', :.\n1_", max_size=12) | st.text())
def test_no_answer_is_an_error(answer):
    assert of(["a", "b"], [answer, "b"]).machine_labels[0] in (None, ("a",), ("b",))


def test_a_refusal_is_no_class_where_people_would_have_seen_it():
    answers = ["yes", "no"] * 485 + ["I cannot tell"] * 28 + ["yes, no", "x" * 999]
    dataset = of(["yes", "no"] * 50, answers)
    assert dataset.schema.classes == ["no", "yes"]
    assert dataset.has_machine_label.sum() == 970
    assert says(dataset.description.notes[0], "30", "1,000", "no class")
    assert "'I cannot tell' (28)" in dataset.description.notes[0]


@pytest.mark.parametrize("classes", [64, 150])
@pytest.mark.parametrize("seed", range(3))
def test_the_classes_that_a_hundred_labels_miss_are_learned(classes, seed):
    truth = [f"intent_{x}" for x in np.random.default_rng(seed).integers(classes, size=2000)]
    dataset = of(truth[:100], [*truth, "a slip", *["Sorry"] * 170, *["N/A"] * 9])
    assert dataset.schema.classes == sorted(set(truth))
    missed = set(truth) - set(truth[:100])
    assert says(dataset.description.notes[0], str(len(missed)), min(missed))


def test_without_peoples_labels_what_recurs_is_a_class():
    prose = ["This text is about a parcel, or maybe about a bill"] * 2 + ["hard to say", "a, b"] * 1
    dataset = of(None, ["a", "B", "b.", "b", "unsure"] * 30 + ["a, b", *prose], unlabelled=["x"])
    check_can_be_learned(dataset)
    assert dataset.schema.classes == ["a", "b", "unsure"]
    assert dataset.description.single_label
    assert dataset.has_machine_label.sum() == 150
    with pytest.warns(UserWarning, match="33%"):
        assert of(None, list("abc") * 2, unlabelled=["c"]).schema.classes == ["a", "b"]
    with pytest.raises(TermKernelError, match="one class"):
        check_can_be_learned(of(None, ["a"] * 5))


def test_a_list_decides_what_is_a_class():
    with pytest.warns(UserWarning, match="no class"):
        dataset = of(None, ["BILLING", "other", "other"], classes=TEAMS)
    assert dataset.machine_labels == [("billing",), None, None]
    assert dataset.schema.classes == TEAMS


@pytest.mark.parametrize(
    ("y", "answers", "classes"),
    [
        ([1, 2], [1.0, "2", 3, 3, np.nan], [1, 2, 3]),
        (None, pd.Series([1, 2, 1, 2, None]), [1, 2]),
        ([True, False], ["true", 0, 1, False, None], [False, True]),
        (None, np.array([True, False] * 2), [False, True]),
    ],
)
def test_labels_keep_their_type(y, answers, classes):
    dataset = of(y, answers)
    assert list(map(repr, dataset.schema.classes)) == list(map(repr, classes))
    assert dataset.has_machine_label[:4].all()
    assert {x for (x,) in dataset.machine_labels[:4]} == set(map(str, classes))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_several_labels_to_a_text():
    answers = ['["a", "b"]', "B, a", "none", "[]", '["a", "what?"]', "what?!", None]
    expected = [("a", "b"), ("a", "b"), (), (), ("a",), None, None]
    assert of([["a"], ["a", "b"]], answers).machine_labels == expected
    paths = write(a={"text": list("tuvw"), "m": ["a;b", "a", "b", "none"]})
    table = termkernel.read(*paths, machine_label="m", separator=";")
    assert table.machine_label.tolist() == [["a", "b"], ["a"], ["b"], []]


def test_a_matrix_of_ticks():
    ticks = pd.DataFrame({"b": [1, 0, 1], "a": [1, 0, 0]})
    expected = [("a", "b"), (), ("b",)]
    for y, answers in [(ticks, ticks.to_numpy()), (ticks, ticks[["a", "b"]]), (None, ticks)]:
        dataset = of(y, answers)
        assert dataset.machine_labels == expected
        assert dataset.schema.classes == ["b", "a"]
        assert not dataset.description.single_label
