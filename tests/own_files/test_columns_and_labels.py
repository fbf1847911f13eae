import pytest

from termkernel.data.reading import read_dataset
from termkernel.errors import TermKernelError


@pytest.fixture
def labelled(save):
    def labelled(cells, **settings):
        quoted = (cell.replace('"', '""') for cell in cells)
        rows = "".join(f'words {number},"{cell}"\n' for number, cell in enumerate(quoted))
        return read_dataset(save("text,label\n" + rows), **settings)

    return labelled


def labels(corpus):
    return ["+".join(document.labels) for document in corpus.documents]


def parts(corpus):
    return [document.part for document in corpus.documents]


def notes(corpus):
    return "\n".join(corpus.description.notes)


def test_text_columns_are_joined_in_the_order_given(save):
    path = save("Body,Subject ,queue\nit broke,help,a\n,refund,b\n")
    corpus = read_dataset(path, text=["subject", "body"])
    assert [document.text for document in corpus.documents] == ["help\nit broke", "refund"]
    assert corpus.schema.text_columns == ["Subject", "Body"]
    assert read_dataset(save("Body,Subject ,queue\np,q,a\nr,s,b\n")).schema.text_columns == ["Body"]


@pytest.mark.parametrize(
    ("header", "settings", "message"),
    [
        ("a,b,label", {}, r"no column is clearly the text.*--text.*'a', 'b', 'label'"),
        ("text,topic,queue", {}, r"any of 'topic', 'queue' could be the label.*--label"),
        ("body,b,label", {"text": ["bdy"]}, r"no column 'bdy'.*Did you mean 'body'"),
        ("text,text,label", {"text": ["text"]}, "columns 1 and 2 are each named 'text'"),
        ("text,b,c", {"label": ["text"]}, "cannot be both the text and the label"),
    ],
)
def test_unclear_columns(save, header, settings, message):
    with pytest.raises(TermKernelError, match=message):
        read_dataset(save(f"{header}\nx,y,z\n"), **settings)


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
    corpus = labelled(cells, separator="|")
    assert labels(corpus) == (expected or cells)
    assert set(parts(corpus)) == {"train"}


def test_merges_are_noted(labelled):
    assert "'Spam' into 'spam'" in notes(labelled(["spam", "Spam", "spam", "ham"]))


@pytest.mark.parametrize("mark", "|;,")
def test_joined_labels_need_a_decision(labelled, mark):
    cells = ["a", f"b{mark} a", "b"]
    with pytest.raises(TermKernelError, match=r"row 3: .* looks like several labels.*--separator"):
        labelled(cells)
    split, whole = labelled(cells, separator=mark), labelled(cells, separator="none")
    assert (labels(split), split.description.single_label) == (["a", "a+b", "b"], False)
    assert (labels(whole), whole.description.single_label) == (cells, True)


def test_a_comma_in_one_class_name_is_only_noted(labelled):
    corpus = labelled(["Arts, crafts", "Sport"])
    assert labels(corpus) == ["Arts, crafts", "Sport"]
    assert "'Arts, crafts' (row 2) were kept whole" in notes(corpus)


def test_zero_one_columns(save):
    path = save("text,a,b\np,1,1.0\nq,0,0\nr,,\ns,TRUE,\n")
    corpus = read_dataset(path, label=["a", "b"])
    assert labels(corpus) == ["a+b", "", "", "a"]
    assert parts(corpus) == ["train", "train", "unlabelled", "train"]
    assert "read as 0: 1 (row 5)" in notes(corpus)
    assert read_dataset(save("text,a,b\np,1,0\nq,0,1\n"), label=["a", "b"]).description.single_label
    with pytest.raises(TermKernelError, match="row 2: 'b' holds '2'"):
        read_dataset(save("text,a,b\np,1,2\n"), label=["a", "b"])


def test_unlabelled_and_empty_rows(save):
    corpus = read_dataset(save("text,label\np,a\nq, \n ,a\n,b\nr,b\ns\n"))
    assert parts(corpus) == ["train", "unlabelled", "train", "unlabelled"]
    assert corpus.description.single_label
    assert "labelled rows with no text, skipped: 2 (row 4, row 5)" in notes(corpus)
    assert "kept as unlabelled text: 2 (row 3, row 7)" in notes(corpus)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["a", "A", ""], "only one class.*'a'"),
        (["", ""], "no training documents with both a text and a label"),
        ([f"T-{number}" for number in range(20)], "'label' looks like an ID column"),
        ([f"well, order {number} came late" for number in range(20)], "looks like free text"),
        (["a", '["a", "b"'], "row 3: .* neither a label nor a list"),
        (["a", '[{"name": "b"}]'], "row 3: .* neither a label nor a list"),
    ],
)
def test_unusable_labels(labelled, cells, message):
    with pytest.raises(TermKernelError, match=message):
        labelled(cells)


def test_many_small_classes_are_not_ids(labelled):
    assert len(set(labels(labelled([str(number // 2) for number in range(200)])))) == 100


def test_test_file_shares_the_class_names(save):
    test = save('{"Label": "A", "Text": "r"}\n{"Text": "s"}\n', "test.jsonl")
    corpus = read_dataset(save("text,label\np,a\nq,b\nr,a\n"), test=test)
    tested = [document[:4] for document in corpus.documents[3:]]
    assert tested == [("test:1", "r", ("a",), "test"), ("test:2", "s", (), "unused")]
    assert "test.jsonl: test documents without a label, not used: 1 (row 2)" in notes(corpus)


def test_split_column(save):
    path = save("text,label,split\np,a,Train\nq,b,dev\nr,a, TEST\ns,,test\nt,,\n")
    corpus = read_dataset(path, split_column="split")
    assert parts(corpus) == ["train", "train", "test", "unused", "unlabelled"]
    assert "validation rows, used for training: 1 (row 3)" in notes(corpus)
    assert "--split-column" in notes(read_dataset(path))
    with pytest.raises(TermKernelError, match="not both"):
        read_dataset(path, split_column="split", test=path)


@pytest.mark.parametrize(
    ("last", "message"), [("fold 1", "row 3: 'set' holds 'fold 1'"), ("train", "no test documents")]
)
def test_unusable_split_column(save, last, message):
    with pytest.raises(TermKernelError, match=message):
        read_dataset(save(f"text,label,set\np,a,train\nq,b,{last}\n"), split_column="set")


def test_id_column(save):
    rows = "key,text,label\nT-1,p,a\n007,q,b\n"
    corpus = read_dataset(save(rows), id_column="key")
    assert [document.id for document in corpus.documents] == ["T-1", "007"]
    with pytest.raises(TermKernelError, match="row 4: 'key' repeats 'T-1' from row 2"):
        read_dataset(save(rows + "T-1,r,a\n"), id_column="key")
