from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer

from internals import Texts, Tokeniser, count_terms
from termkernel.config.automatic import complete_tokeniser
from termkernel.config.schema import TokeniserSettings
from termkernel.features import lsi
from termkernel.features import terms as term_view
from termkernel.features.counts import readable_words


def tokeniser(**settings):
    return Tokeniser.of(**complete_tokeniser(TokeniserSettings(**settings)))


@pytest.mark.parametrize(
    ("settings", "text", "terms"),
    [
        (
            {"name": "study"},
            "The INTEREST rates rose 5 pct, U.S. co-op",
            "interest|rate|rose|pct|op",
        ),
        ({}, "I did NOT get bill 42_b", "i|did|not|get|bill|42|b"),
        ({}, "Café cafe\u0301 cafe Straße ＡＢ１", "café|café|cafe|strasse|ab1"),
        ({}, "Счёт не пришёл 👍", "счёт|не|пришёл|👍"),
        ({}, "हिन्दी भाषा", "हिन्दी|भाषा"),
        ({}, "包裹 iPhone没到", "包|裹|iphone|没|到"),
        ({"stemmer": "german", "stop_words": ["Die"]}, "die Rechnungen", "rechnung"),
        ({"word_ngrams": 2}, "not at all", "not|at|all|not at|at all"),
        ({"word_ngrams": 0, "char_ngrams": [2]}, "請求書", "#_請|#請求|#求書|#書_"),
        ({}, "İPTAL İptal i̇ptal IŞIK ışık", "iptal|iptal|iptal|işik|işik"),
        ({"stemmer": "turkish"}, "KAPILAR kapılar İPTAL", "kapı|kapı|iptal"),
        ({}, "ok:) late :-( ;) :D :'( :/ =)", "ok|:)|late|:(|;)|:d|:'(|:/|=)"),
        ({}, "see:(a) http://x.y to:Dan :done", "see|a|http|x|y|to|dan|done"),
        ({}, "x" * 1000, "x" * 60),
    ],
)
def test_terms(settings, text, terms):
    counts, found, _ = count_terms([text], tokeniser(**settings))
    assert dict(zip(found, counts.toarray()[0], strict=True)) == Counter(terms.split("|"))


def test_the_stop_list_is_scikit_learns_less_interest():
    listed = " ".join(ENGLISH_STOP_WORDS)
    assert tokeniser(name="study").words(f"{listed} wheat") == ["interest", "wheat"]


@given(st.text(st.characters(codec="ascii")) | st.text(":;=-'()/dP "))
def test_the_quick_path_for_ascii_gives_the_same_words(text):
    assert tokeniser().word_terms(text + " é") == [*tokeniser().word_terms(text), "é"]


@given(st.lists(st.text("abc é", max_size=30), min_size=1).map(lambda texts: [*texts, "ab"]))
def test_counts_match_scikit_learn(texts):
    counts, terms, _ = count_terms(texts, tokeniser())
    oracle = CountVectorizer(analyzer=str.split)
    assert np.array_equal(counts.toarray(), oracle.fit_transform(texts).toarray())
    assert terms == oracle.get_feature_names_out().tolist()


@given(st.lists(st.text("ab c", max_size=12), min_size=1, max_size=4))
def test_matrices_that_skip_scipys_checks_pass_them(texts):
    view = term_view.fit(Texts.of(["a ab c"]), tokeniser(name="general"))
    for matrix in (count_terms(texts, view.tokeniser).matrix, view.transform(Texts.of(texts))):
        matrix.check_format(full_check=True)
        assert matrix.has_canonical_format
        assert matrix.shape[0] == len(texts)


def test_stems_are_spelled_as_their_commonest_words():
    study = tokeniser(name="study")
    texts = ["companies company companies shipping"]
    assert readable_words(texts, study, count_terms(texts, study)[1]) == ["companies", "shipping"]


GENERAL = tokeniser()


def random_texts(documents, terms):
    counts = np.random.default_rng(0).poisson(0.3, (documents, terms))
    names = [f"w{term:03}" for term in range(terms)]
    return Texts.of([" ".join(np.repeat(names, row)) for row in counts]), counts


def test_vectors_use_the_samples_vocabulary_and_idf():
    texts, counts = random_texts(30, 50)
    seen = counts[:, counts[:4].any(axis=0)]
    expected = TfidfTransformer(sublinear_tf=True).fit(seen[:4]).transform(seen).toarray()
    assert seen.shape[1] < 50
    view = term_view.fit(texts.take(np.arange(4)), GENERAL)
    assert view.transform(texts).toarray() == pytest.approx(expected)
    assert view.transform(Texts.of(texts.strings()[-2:])).toarray() == pytest.approx(expected[-2:])


@pytest.mark.parametrize(
    ("kind", "expected"), [("tf", [3, 1]), ("logtf", [1 + np.log(3), 1]), ("binary", [1, 1])]
)
def test_other_term_vectors(kind, expected):
    texts = Texts.of(["a c a a"])
    vectors = term_view.fit(texts, GENERAL, kind).transform(texts)
    assert vectors.toarray()[0] == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
@pytest.mark.parametrize("most_for_dense", [0, 1000])
def test_lsi_projects_on_the_top_singular_vectors(shape, most_for_dense, monkeypatch):
    monkeypatch.setattr(lsi, "MOST_FOR_DENSE", most_for_dense)
    texts, counts = random_texts(*shape)
    tfidf = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    _, values, axes = np.linalg.svd(tfidf)
    # Davis and Kahan: an iterated axis is off by its residual over the gap to the next eigenvalue.
    iterated = 1e-5 * (values[:5] ** 2 / -np.diff(values[:6] ** 2)).max()
    assert iterated < 1e-3
    projected = lsi.Options(GENERAL, 5).fit(texts).transform(texts)
    expected = pytest.approx(np.abs(tfidf @ axes[:5].T), abs=1e-6 if most_for_dense else iterated)
    assert np.abs(projected) == expected


@pytest.mark.parametrize("most_for_dense", [0, 1000])
def test_lsi_is_capped_at_the_rank(most_for_dense, monkeypatch):
    monkeypatch.setattr(lsi, "MOST_FOR_DENSE", most_for_dense)
    texts = random_texts(3, 80)[0].take([0, 1, 2] * 20)
    assert lsi.Options(GENERAL, 8).fit(texts).transform(texts).shape == (60, 3)
