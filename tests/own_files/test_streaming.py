"""Tables as `predict` reads them."""

import pytest

from termkernel import TermKernelError
from termkernel.data.columns import USUAL_NAMES, find_text_columns, join_text
from termkernel.io.opening import open_table
from termkernel.io.table import Reading

FILLER = b"plain words,1\n" * 10_000  # longer than any sample that is sniffed


def read(path, **options):
    with open_table(path, Reading(usual=USUAL_NAMES, **options)) as table:
        return table.columns, [row.cells for row in table.rows]


def test_cells_are_untouched_and_empty_texts_kept(save):
    columns, rows = read(save(' ID ;Body\n007;" a\r\nb "\n1.0;\n'))
    assert (columns, rows) == ([" ID ", "Body"], [["007", " a\r\nb "], ["1.0", ""]])
    assert [join_text(cells, [1]) for cells in rows] == ["a\nb", ""]


def test_one_column_keeps_bare_commas_and_blank_lines(save):
    content = 'text\nlate, again\n\n"two\nlines"\nwell, no\n\n'
    assert read(save(content)) == (["text"], [["late, again"], [""], ["two\nlines"], ["well, no"]])


def test_expected_names_find_the_header(save):
    path = save("Stand,Mai\nNr,Inhalt\n1,hallo\n")
    assert read(path, expected=["inhalt"]) == (["Nr", "Inhalt"], [["1", "hallo"]])


def test_plain_text_and_folders_suit_any_model(save, tmp_path):
    path = save('hello, you\n\n"bye, now\n', "new/a.txt")
    assert read(path) == (["text"], [["hello, you"], [""], ['"bye, now']])
    assert read(path.parent) == (["file", "text"], [["a.txt", path.read_text()]])
    with open_table(path.parent, Reading()) as table:
        assert find_text_columns(table, ["subject", "body"]) == [1]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,text\n1,é\n".encode("cp1252"), (["id", "text"], [["1", "é"]])),
        ("id\ttext\n1\té\n".encode("utf-16"), (["id", "text"], [["1", "é"]])),
        (b'{"id": 1, "text": "a"}\n', (["id", "text"], [[1, "a"]])),
        (b"my printer\nmy bill\n", (["text"], [["my printer"], ["my bill"]])),
    ],
)
def test_standard_input(pipe, content, expected):
    pipe(content)
    assert read(None) == expected


@pytest.mark.parametrize(
    "content", [b"text,id\n" + FILLER * 4, b'{"text": "words"}\n' * 30_000], ids=["csv", "jsonl"]
)
def test_a_pipe_is_not_read_ahead(pipe, content):
    stream = pipe(content)
    with open_table(None, Reading(usual=USUAL_NAMES)) as table:
        next(table.rows)
        assert stream.tell() < len(content) / 4


def test_a_late_accent_is_decoded_in_a_file_and_reported_in_a_pipe(save, pipe):
    content = b"text,id\n" + FILLER + b"caf\xe9,2\n"
    assert read(save(content))[1][-1] == ["café", "2"]
    pipe(content)
    with pytest.raises(TermKernelError, match=r"standard input, line 10002: .*--encoding"):
        read(None)


@pytest.mark.parametrize("shift", range(3))
def test_a_character_cut_by_the_sample_is_still_utf8(save, shift):
    text = "x" * shift + "語" * 30_000
    assert read(save(f"text\n{text}\n"))[1] == [[text]]


def test_a_late_key_is_a_column_in_a_file_and_reported_in_a_pipe(save, pipe):
    content = b'{"text": "a"}\n' * 1_500 + b'{"text": "b", "more": [1]}\n'
    columns, rows = read(save(content, "t.jsonl"))
    assert (columns, rows[0], rows[-1]) == (["text", "more"], ["a", None], ["b", [1]])
    pipe(content)
    with pytest.raises(TermKernelError, match=r"line 1501: .*no key 'more'"):
        read(None)
