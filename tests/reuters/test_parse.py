import pytest

from internals import Document
from synthetic import sgml_record
from termkernel import TermKernelError
from termkernel.corpora.reuters.parse import parse_source

STORY = "<TEXT><TITLE>UP</TITLE><BODY>Tin rose.</BODY></TEXT>"
FIRST, SECOND = sgml_record(1, STORY), sgml_record(2, STORY)


@pytest.fixture
def parse(get, pack, target):
    def parse(files, split="ModApte", encoding="latin-1"):
        if isinstance(files, str):
            files = {"reut2-000.sgm": files.encode(encoding)}
        get(named=pack.folder(files), verify=False)
        return parse_source(target, split)

    return parse


@pytest.mark.parametrize(
    ("element", "text"),
    [
        (
            "<TEXT>&#2;<AUTHOR>By Me</AUTHOR><TITLE>A &lt;B> DEAL</TITLE>\n"
            "<DATELINE>OSLO - </DATELINE><BODY>One\ntwo&#127;three.\n&#3;</BODY></TEXT>",
            "A <B> DEAL\nOne\ntwo three.",
        ),
        ('<TEXT TYPE="BRIEF">&#2;**<TITLE>FLASH\n</TITLE>filler&#3;</TEXT>', "FLASH\n"),
        ('<TEXT TYPE="UNPROC">&#2;\nA TABLE\n 1 &amp; 2&#3;</TEXT>', "A TABLE\n 1 & 2"),
        ("<TEXT><BODY>&amp;lt; dollars&cents</BODY></TEXT>", "\n&lt; dollars&cents"),
    ],
)
def test_text_is_title_and_body(parse, element, text):
    assert list(parse(sgml_record(7, element)).documents()) == [Document("7", text, (), "train")]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_accents_survive(parse, encoding):
    [document] = parse(FIRST.replace("Tin", "Zürich"), encoding=encoding).documents()
    assert document.text == "UP\nZürich rose."


def test_labels_are_the_distinct_topics_and_no_places(parse):
    corpus = parse(sgml_record(1, STORY, ["tin", "gold", "tin"]))
    assert corpus.labels[0] == ("tin", "gold")
    assert not corpus.description.single_label


@pytest.mark.parametrize(
    ("split", "parts"),
    [
        ("ModApte", "train test unused unused unused unused"),
        ("ModLewis", "train test train test unused unused"),
        ("ModHayes", "train train train train train test"),
    ],
)
def test_splits(parse, split, parts):
    placements = [
        ("YES", "TRAIN"),
        ("YES", "TEST"),
        ("NO", "TRAIN"),
        ("NO", "TEST"),
        ("BYPASS", "TRAIN"),
        ("YES", "NOT-USED", "PUBLISHED-TESTSET"),
    ]
    markup = "".join(sgml_record(n, STORY, [], *place) for n, place in enumerate(placements))
    corpus = parse(markup, split)
    assert corpus.parts == parts.split()
    assert (corpus.description.edition, corpus.description.split) == ("official", split)


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("", "first <REUTERS> tag is missing"),
        (FIRST[20:] + SECOND, "first <REUTERS> tag is missing"),
        (FIRST + SECOND[:-30], "reut2-000.sgm .*damaged.* document 2 .*not end"),
        (FIRST + SECOND[20:], "document 1 .*not end"),
        (FIRST.replace("</BODY>", ""), "has no </BODY>"),
        (FIRST.replace("NEWID", "ID"), "has no NEWID"),
        (FIRST + FIRST, "more than one.* numbered 1"),
    ],
)
def test_damaged_markup_is_refused(parse, markup, reason):
    with pytest.raises(TermKernelError, match=reason):
        parse(markup)


def test_aptemod_documents_come_in_numerical_order(parse, aptemod):
    corpus = parse(aptemod)
    assert list(corpus.documents()) == [
        Document("9", "PROFIT UP\n  By a lot.", ("earn",), "train"),
        Document("10", "SILOS FULL\n  Says <Acme> of Zürich.", ("grain", "corn"), "train"),
        Document("30", "TUGS IDLE\n  Fog again.", ("ship",), "test"),
    ]
    assert (corpus.description.edition, corpus.description.verified) == ("aptemod", True)


def test_the_aptemod_index_must_match_the_files(parse, aptemod):
    with pytest.raises(TermKernelError, match="lists test/31"):
        parse(aptemod | {"cats.txt": aptemod["cats.txt"] + b"test/31 tin\n"})
    with pytest.raises(TermKernelError, match=r"no line.* test/32"):
        parse(aptemod | {"test/32": b"STRAY"})


@pytest.mark.parametrize(
    ("split", "reason"), [("ModHayes", "only ModApte"), ("modapte", "Did you mean 'ModApte'")]
)
def test_a_split_that_is_not_on_offer_is_refused(parse, aptemod, split, reason):
    with pytest.raises(TermKernelError, match=reason):
        parse(aptemod, split)


def test_a_damaged_bundle_says_what_to_do(pack):
    with pytest.raises(TermKernelError, match="Delete it"):
        parse_source(pack.file(b"PK"), "ModApte")
