"""Labels as labelling tools and programs write them."""

import csv
import io
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frames import is_single_label, labels, notes
from messages import says
from termkernel import TermKernelError, read

CLASSES = ["billing", "delivery", "refund"]
TAGS = [["delivery"], ["delivery", "billing"], ["billing"], ["billing", "refund"], ["refund"]] * 2


def table(cells):
    lines = io.StringIO()
    csv.writer(lines).writerows(
        [["text", "label"], *((f"text {n}", c) for n, c in enumerate(cells))]
    )
    return lines.getvalue()


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


CELLS = {
    "json": json.dumps,
    "python": str,
    "tuple": lambda tags: str(tuple(tags)),
    "numpy": lambda tags: str(np.array(tags)),
    "bare brackets": lambda tags: f"[{', '.join(tags)}]",
    "postgres": lambda tags: f"{{{','.join(tags)}}}",
    "label studio": lambda tags: json.dumps({"choices": tags}) if tags[1:] else tags[0],
    "spacy": lambda tags: json.dumps({name: float(name in tags) for name in CLASSES}),
    "spacy through pandas": lambda tags: str({name: name in tags for name in CLASSES}),
    "fasttext": lambda tags: " ".join(f"__label__{tag}" for tag in tags),
}


@pytest.mark.parametrize("separator", [None, ","])
@pytest.mark.parametrize("form", CELLS)
def test_lists_in_a_cell(save, form, separator):
    found = read(save(table(map(CELLS[form], TAGS))), separator=separator)
    assert labels(found) == list(map(sorted, TAGS))


@pytest.mark.parametrize("mark", ["|", "; ", ",", "#", "\n", "\r\n"])
def test_the_advised_separator_gives_the_classes(save, mark):
    path = save(table(map(mark.join, TAGS)))
    with pytest.raises(TermKernelError, match="several labels") as refusal:
        read(path)
    advised = re.search(r"separator[^']*'(.+?)'", str(refusal.value))[1]
    assert labels(read(path, separator=advised)) == list(map(sorted, TAGS))


@pytest.mark.parametrize(
    "names", [["C#", "F#", "C"], ["#fun", "#news"], ["bug#1", "bug#2"], ["[urgent]", "[later]"]]
)
def test_signs_that_belong_to_a_name(save, names):
    assert labels(read(save(table(names)))) == [[name] for name in names]


def test_a_test_file_with_single_labels_in_brackets(save):
    test = save(table(["[delivery]"] * 20), "test.csv")
    found = read(save(table(map(CELLS["bare brackets"], TAGS))), test=test)
    assert labels(found)[-1] == ["delivery"]


@given(st.lists(st.lists(st.booleans(), min_size=3, max_size=3), max_size=5), st.integers(0, 3))
def test_vectors_give_the_places_of_their_ones(tmp_path_factory, rows, form):
    rows = np.array([[1, 0, 0], [0, 1, 1], *rows], int)
    write = [
        lambda row: str(row.tolist()),
        str,
        lambda row: str(row / 1),
        lambda row: json.dumps((row > 0).tolist()),
    ][form]
    path = tmp_path_factory.getbasetemp() / "vectors.csv"
    path.write_text(table(map(write, [*rows] * 4)))
    expected = [[str(place) for place in np.flatnonzero(row)] for row in rows]
    assert labels(read(path)) == expected * 4


def test_lists_of_ids_are_no_vectors_and_ragged_vectors_are_refused(save):
    assert labels(read(save(table(["[0, 1]", "[1]", "[0]"])))) == [["0", "1"], ["1"], ["0"]]
    with pytest.raises(TermKernelError, match=r"vectors.* 2 to 3 "):
        read(save(table(["[0, 1]", "[1, 0, 0]"])))


def test_fasttext(save):
    content = "__label__a late, again\nwrong __label__b __label__a\n\nno label yet\n"
    found = read(save(content, "t.txt"))
    assert found.text.tolist() == ["late, again", "wrong", "no label yet"]
    assert labels(found) == [["a"], ["a", "b"], None]


def test_spacy(save):
    cats = [{"a": 1.0, "b": 0.0}, {"a": 0, "b": 1}, {}]
    found = read(save(lines({"text": "t", "cats": each} for each in cats), "t.jsonl"))
    assert (labels(found), is_single_label(found)) == ([["a"], ["b"], None], True)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("p a accept, p b reject, q a reject, q b accept", [["a"], ["b"]]),
        (
            "p a accept, p b accept, q b accept, r a reject, s a ignore",
            [["a", "b"], ["b"], None, None],
        ),
        ("p a accept, q b accept, r a reject, r b reject", [["a"], ["b"], []]),
        ("p spam accept, q spam reject, r spam ignore", [["spam"], [], None]),
    ],
)
def test_prodigys_yes_and_no(save, answers, expected):
    keys = ("text", "label", "answer")
    records = (dict(zip(keys, each.split(), strict=True)) for each in answers.split(","))
    assert labels(read(save(lines(records), "t.jsonl"))) == expected


def test_prodigys_choices(save):
    rows = [("p", ["a"], "accept"), ("q", ["b"], "accept"), ("r", ["a"], "ignore")]
    path = save(lines({"text": t, "accept": c, "answer": a} for t, c, a in rows), "t.jsonl")
    assert labels(read(path)) == [["a"], ["b"], None]
    assert labels(read(path, label=["answer"])) == [["accept"], ["accept"], ["ignore"]]


def test_empty_lists_say_what_they_do_and_the_advice_works(save):
    content = lines({"text": f"t{n}", "label": x} for n, x in enumerate([["a"], ["b"], []]))
    found = read(save(content, "t.jsonl"))
    assert not is_single_label(found)
    assert re.search("multi-label.*as unlabelled.*null", found.attrs["notes"][-1])
    mended = read(save(content.replace("[]", "null"), "t.jsonl"))
    assert (labels(mended), is_single_label(mended)) == ([["a"], ["b"], None], True)


def test_error_cells_are_no_class(save, save_workbook):
    cells = ["a", "b", "#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NV", "#WERT!", "Err:502"]
    for path in (
        save(table(cells)),
        save_workbook(D=[["label", "text"], *([c, "t"] for c in cells)]),
    ):
        found = read(path)
        assert labels(found) == [["a"], ["b"], *[None] * 7]
        assert says(notes(found), "#N/A", "empty", "7")
