"""R8, R52 and R90, and the choices of documents that look like them."""

import pytest

import termkernel
from internals import load_settings
from messages import says
from synthetic import sgml_record
from termkernel import TermKernelError
from termkernel.config.corpora import each_corpus
from termkernel.config.corpus import REUTERS_SUBSETS
from termkernel.corpora.reuters.bundle import write_bundle
from termkernel.corpora.reuters.parse import parse_source
from termkernel.corpora.reuters.reading import read_copy
from termkernel.experiment.grid import Grid
from termkernel.experiment.overview import describe_design, renamed
from termkernel.experiment.partition import make_design

# Ten large topics, of which `j` is never alone, and three small ones.
TRAINING = [*"abcdefghi" * 3, "aj", "aj", "aj", "k", "l", "am", ""]
TEST = [*"abcdefghi", "aj", "k", "al", "n", ""]


def bundled(copy, folder):
    write_bundle(read_copy(copy), folder / "source.zip")
    return folder / "source.zip"


@pytest.fixture
def copy(pack):
    rows = [(t, "TRAIN") for t in TRAINING] + [(t, "TEST") for t in TEST] + [("a", "NOT-USED")]
    records = (
        sgml_record(number, f"<TEXT>{' '.join(t * 3 for t in topics)}</TEXT>", topics, lewis=part)
        for number, (topics, part) in enumerate(rows, 1)
    )
    return pack.folder({"reut2-000.sgm": "".join(records).encode()})


def overview_of(corpus, categories="all", test_documents="all"):
    choices = {"categories": categories, "test_documents": test_documents}
    return describe_design(corpus, make_design(corpus, pool="all", scheme="test", **choices))


@pytest.mark.parametrize(
    ("split", "training", "test"),
    [
        ("R90", ["aj", "aj", "aj", "k", "l", "a"], ["aj", "k", "al"]),
        ("R52", ["k"], ["k"]),
        ("R8", [], []),
    ],
)
def test_each_subset_keeps_the_documents_of_its_definition(copy, tmp_path, split, training, test):
    corpus = parse_source(bundled(copy, tmp_path), split)
    assert [("".join(each.labels), each.part) for each in corpus.documents()] == [
        *((topics, "train") for topics in [*"abcdefghi" * 3, *training]),
        *((topics, "test") for topics in [*"abcdefghi", *test]),
    ]
    assert corpus.description.single_label == (split != "R90")


@pytest.mark.parametrize(("chosen", "count"), [("all", 14), ("any_topic", 13), ("categorised", 3)])
def test_the_choice_of_test_documents(copy, tmp_path, chosen, count):
    corpus = parse_source(bundled(copy, tmp_path), "ModApte")
    assert overview_of(corpus, ["a"], chosen)["test_documents"] == count


def test_a_caption_counts_the_categories_that_are_averaged(copy, tmp_path):
    corpus = parse_source(bundled(copy, tmp_path), "ModApte")
    assert says(overview_of(corpus)["caption"], "12 categories", "1 without test")


def test_eight_categories_are_not_taken_for_r8(copy, tmp_path):
    source = bundled(copy, tmp_path)
    whole = parse_source(source, "ModApte")
    assert says(overview_of(whole, 8)["warnings"][0], "not R8")
    assert not overview_of(whole, 7)["warnings"]
    assert not overview_of(parse_source(source, "R8"), 8)["warnings"]


def test_a_subset_is_named_once_and_with_its_source(copy, tmp_path):
    overview = overview_of(parse_source(bundled(copy, tmp_path), "R8"))
    assert renamed(overview, "r8")["name"] == "R8 of Reuters-21578"
    assert says(renamed(overview, "small")["caption"], "small", "R8", "Reuters-21578")


@pytest.mark.parametrize(
    "given",
    [
        {"corpus": {"name": "R52"}},
        {"corpus": {"name": "r52", "split": "ModApte"}},
        {"corpus": {"split": "r52"}},
        {"corpora": {"r52": None}},
        {"corpora": {"mine": {"name": "r52"}}},
    ],
)
def test_a_subset_is_taken_whole_and_is_not_the_study(given):
    (settings,) = each_corpus(load_settings(given)).values()
    grid = Grid(settings, survey=None)
    corpus = grid.settings.corpus
    assert (corpus.split, corpus.categories, grid.sizes[-1]) == ("R52", "all", "all")
    assert grid.settings.tokeniser.name == "study"
    assert grid.departures is None


def test_a_subset_has_no_other_split_but_own_texts_may_have_its_name():
    with pytest.raises(TermKernelError, match=r"R8.*ModApte.*ModLewis"):
        load_settings({"corpus": {"name": "r8", "split": "ModLewis"}})
    assert not load_settings({"corpus": {"name": "r8", "path": "a.csv"}}).corpus.is_reuters


@pytest.mark.slow
def test_python_takes_a_subset_by_its_name(copy, monkeypatch):
    monkeypatch.setenv("TERMKERNEL_REUTERS", str(copy))
    found = termkernel.compare("r8", "T", ["all"], repeats=1, corpus={"verify": False})
    assert found.summary[["documents", "accuracy_mean"]].to_numpy().tolist() == [[27, 1]]


@pytest.mark.reuters
@pytest.mark.slow
def test_the_counts_on_the_real_corpus(reuters_path, tmp_path):
    source = bundled(reuters_path, tmp_path)
    whole = parse_source(source, "ModApte")
    if whole.description.edition != "official":
        pytest.skip("TERMKERNEL_REUTERS names the ApteMod edition")
    for split, tested in {"R8": 2190, "R52": 2569, "R90": 3019}.items():
        overview = overview_of(parse_source(source, split))
        found = overview["training_documents"], len(overview["categories"])
        assert (found, overview["test_documents"]) == (REUTERS_SUBSETS[split][:2], tested)
        assert overview["single_label"] == REUTERS_SUBSETS[split].single_label
        assert not overview["warnings"]
    assert overview_of(whole, 10, "any_topic")["test_documents"] == 3019
    assert says(overview_of(whole)["caption"], "90 categories", "25 without")
    for categories in (90, "all"):
        assert says(overview_of(whole, categories)["warnings"][-1], "not R90")


@pytest.mark.reuters
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_linear_svm_reaches_the_published_scores(reuters_path):
    """Joachims's 0.875 is for 90 topics. R90 lacks the documents without one, and scores higher."""
    corpora = {"r8": {}, "r90": {}, "reuters": {"categories": "all"}}
    found = termkernel.compare(corpora, "LINEAR", ["all"], repeats=1).summary.set_index("Corpus")
    assert found.micro_f1_mean["r8"] >= 0.97
    assert found.micro_break_even_mean["r90"] >= 0.875 - 0.01
    if found.documents["reuters"] == 9603:  # ApteMod is R90 already
        assert found.micro_break_even_mean["reuters"] == pytest.approx(0.875, abs=0.01)
