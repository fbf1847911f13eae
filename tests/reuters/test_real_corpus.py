from collections import Counter

import pytest

from termkernel.corpora.reuters.bundle import read_bundle, write_bundle
from termkernel.corpora.reuters.parse import parse_source
from termkernel.corpora.reuters.reading import read_copy

pytestmark = pytest.mark.reuters

TOP_TEN = [
    "earn",
    "acq",
    "money-fx",
    "grain",
    "crude",
    "trade",
    "interest",
    "ship",
    "wheat",
    "corn",
]


@pytest.fixture(scope="module")
def source(reuters_path, tmp_path_factory):
    path = tmp_path_factory.mktemp("real") / "source.zip"
    write_bundle(read_copy(reuters_path), path)
    return path


@pytest.fixture(scope="module")
def corpus(source):
    return parse_source(source, "ModApte")


@pytest.fixture
def documents(corpus):
    if corpus.description.edition != "official":
        pytest.skip("TERMKERNEL_REUTERS names the ApteMod edition")
    return list(corpus.documents())


def count_parts(corpus):
    parts = Counter(corpus.parts)
    return parts["train"], parts["test"]


def test_the_copy_is_a_known_edition_with_its_modapte_counts(corpus):
    expected = {"official": (9603, 3299), "aptemod": (7769, 3019)}
    assert corpus.description.verified
    assert count_parts(corpus) == expected[corpus.description.edition]


def test_every_document_is_kept_in_order(documents):
    assert [document.id for document in documents] == [str(n) for n in range(1, 21_579)]


def test_each_type_of_document_has_its_text(documents, source):
    markup = b"".join(read_bundle(source).files.values())
    tags = [rest.partition(b">")[0] for rest in markup.split(b"<TEXT")[1:]]
    shapes = Counter(
        (tag, "title only" if document.text.endswith("\n") else bool(document.text))
        for tag, document in zip(tags, documents, strict=True)
    )
    assert shapes == {
        (b"", True): 19_043,
        (b' TYPE="BRIEF"', "title only"): 1798,
        (b' TYPE="UNPROC"', True): 736,
        (b' TYPE="UNPROC"', False): 1,  # NEWID 12793 has only control characters.
    }


@pytest.mark.usefixtures("documents")
@pytest.mark.parametrize(
    ("split", "counts"), [("ModLewis", (13_625, 6188)), ("ModHayes", (20_856, 722))]
)
def test_the_other_splits(source, split, counts):
    assert count_parts(parse_source(source, split)) == counts


@pytest.mark.parametrize(
    ("part", "counts", "with_any"),
    [
        ("train", [2877, 1650, 538, 433, 389, 369, 347, 197, 212, 181], 6490),
        ("test", [1087, 719, 179, 149, 189, 117, 131, 89, 71, 56], 2545),
    ],
)
def test_the_ten_largest_topics(documents, part, counts, with_any):
    labels = [document.labels for document in documents if document.part == part]
    sizes = Counter(topic for topics in labels for topic in topics)
    assert [sizes[topic] for topic in TOP_TEN] == counts
    assert sum(not set(TOP_TEN).isdisjoint(topics) for topics in labels) == with_any


def test_the_known_oddities(documents):
    assert "ü" in documents[17_980 - 1].text
    assert all(len(set(document.labels)) == len(document.labels) for document in documents)
    assert not any("&#" in document.text or "&lt;" in document.text for document in documents)
