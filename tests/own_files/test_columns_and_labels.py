import pytest

from command_line import fit
from frames import is_single_label, labels, notes
from internals import read_dataset
from messages import says
from termkernel import TermKernelError, read


@pytest.fixture
def labelled(save):
    def labelled(cells):
        quoted = (cell.replace('"', '""') for cell in cells)
        rows = "".join(f'words {number},"{cell}"\n' for number, cell in enumerate(quoted))
        return save("text,label\n" + rows)

    return labelled


def joined(frame):
    return [None if own is None else "+".join(own) for own in labels(frame)]


def test_text_columns_are_joined_in_the_order_given(save):
    path = save("Body,Subject ,queue\nit broke,help,a\n,refund,b\n")
    found = read(path, text=["subject", "body"])
    assert found.text.tolist() == ["help\nit broke", "refund"]
    assert read_dataset(path, text=["subject", "body"]).schema.text_columns == ["Subject", "Body"]
    assert read(save("Body,Subject ,queue\np,q,a\nr,s,b\n")).text.tolist() == ["p", "r"]


@pytest.mark.parametrize(
    ("header", "flags", "message"),
    [
        ("a,b,label", "", r"no column.* text.*--text.*'a', 'b', 'label'"),
        ("text,topic,queue", "", r"'topic', 'queue'.* label.*--label"),
        ("body,b,label", "--text bdy", r"no column 'bdy'.*mean 'body'"),
        ("text,text,label", "--text text", "columns 1 and 2.*'text'"),
        ("text,b,c", "--label text", "both.* text.* label"),
    ],
)
def test_unclear_columns(save, header, flags, message):
    with pytest.raises(TermKernelError, match=message):
        fit(save(f"{header}\nx,y,z\n"), flags)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "1.0", "+1", "1,0", "1.00e+00", "１", "-1.0"], ["1"] * 6 + ["-1"]),
        (["01", "1", "1.1", "1.10", "1e3", "1,000"], None),
        (["None", "nil", "NAN bread", "[urgent]"], None),
        (["Tech Help", " tech  help", "Tech Help", "Tech help.", "x"], ["Tech Help"] * 4 + ["x"]),
        (['["b", "a", "A"]', "[1, 2.0]", "a", "[]"], ["a+b", "1+2", "a", ""]),
        (["['a', \"b's\"]", "['a' 'c']"], ["a+b's", "a+c"]),
    ],
)
def test_label_spellings(labelled, cells, expected):
    found = read(labelled(cells), separator="|")
    assert joined(found) == (expected or cells)


def test_merges_are_noted(labelled):
    assert says(notes(read(labelled(["spam", "Spam", "spam", "ham"]))), "'Spam'", "'spam'")


@pytest.mark.parametrize("mark", "|;,")
def test_joined_labels_need_a_decision(labelled, mark):
    cells = ["a", f"b{mark} a", "b"]
    with pytest.raises(TermKernelError, match=r"row 3: .*several labels.*--separator"):
        fit(labelled(cells))
    split, whole = (read(labelled(cells), separator=each) for each in (mark, "none"))
    assert (joined(split), is_single_label(split)) == (["a", "a+b", "b"], False)
    assert (joined(whole), is_single_label(whole)) == (cells, True)


def test_a_comma_in_one_class_name_is_only_noted(labelled):
    found = read(labelled(["Arts, crafts", "Sport"]))
    assert joined(found) == ["Arts, crafts", "Sport"]
    assert says(notes(found), "'Arts, crafts'", "row 2", "whole")


def test_zero_one_columns(save):
    path = save("text,a,b\np,1,1.0\nq,0,0\nr,,\ns,TRUE,\n")
    found = read(path, label=["a", "b"])
    assert labels(found) == [["a", "b"], [], None, ["a"]]
    assert says(notes(found), "as 0", "1", "row 5")
    assert is_single_label(read(save("text,a,b\np,1,0\nq,0,1\n"), label=["a", "b"]))
    with pytest.raises(TermKernelError, match=r"row 2: 'b'.*'2'"):
        read(save("text,a,b\np,1,2\n"), label=["a", "b"])


def test_unlabelled_and_empty_rows(save):
    found = read(save("text,label\np,a\nq, \n ,a\n,b\nr,b\ns\n"))
    assert found.label.tolist() == ["a", None, "b", None]
    assert says(notes(found), "no text", "2", "row 4, row 5")
    assert says(notes(found), "unlabelled", "2", "row 3, row 7")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["a", "A", ""], "one class.*'a'"),
        (["", ""], "no training documents"),
        ([f"T-{number}" for number in range(20)], "'label'.* ID column"),
        ([f"well, order {number} came late" for number in range(20)], "free text"),
        (["a", '["a", "b"'], "row 3: .*neither.* list"),
        (["a", '[{"name": "b"}]'], "row 3: .*neither.* list"),
    ],
)
def test_unusable_labels(labelled, cells, message):
    with pytest.raises(TermKernelError, match=message):
        fit(labelled(cells))


def test_many_small_classes_are_not_ids(labelled):
    assert read(labelled([str(number // 2) for number in range(200)])).label.nunique() == 100


def test_test_file_shares_the_class_names(save):
    test = save('{"Label": "A", "Text": "r"}\n{"Text": "s"}\n', "test.jsonl")
    corpus = read_dataset(save("text,label\np,a\nq,b\nr,a\n"), test=test)
    tested = [document[:4] for document in corpus.documents()][3:]
    assert tested == [("test:1", "r", ("a",), "test"), ("test:2", "s", (), "unused")]
    assert says("\n".join(corpus.description.notes), "test.jsonl", "not used", "1", "row 2")


def test_split_column(save):
    path = save("text,label,split\np,a,Train\nq,b,dev\nr,a, TEST\ns,,test\nt,,\n")
    found = read(path, split_column="split")
    assert found.split.tolist() == ["train", "train", "test", "test", "train"]
    assert found.label.tolist() == ["a", "b", "a", None, None]
    assert says(notes(found), "validation", "training", "1", "row 3")
    assert "--split-column" in fit(path)
    with pytest.raises(TermKernelError, match="not both"):
        read(path, split_column="split", test=path)


@pytest.mark.parametrize(
    ("last", "message"), [("fold 1", "row 3: 'set'.*'fold 1'"), ("train", "no test documents")]
)
def test_unusable_split_column(save, last, message):
    with pytest.raises(TermKernelError, match=message):
        read_dataset(save(f"text,label,set\np,a,train\nq,b,{last}\n"), split_column="set")


def test_id_column(save):
    rows = "key,text,label\nT-1,p,a\n007,q,b\n"
    found = read(save(rows), id_column="key")
    assert found.index.tolist() == ["T-1", "007"]
    with pytest.raises(TermKernelError, match=r"row 4: 'key'.*'T-1'.* row 2"):
        read(save(rows + "T-1,r,a\n"), id_column="key")
