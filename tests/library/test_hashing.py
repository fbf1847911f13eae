"""Hashed terms are the tokeniser's own, as numbers."""

import unicodedata
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from internals import Texts, Tokeniser, count_terms
from termkernel.features import hashing, terms, vocabulary
from topics import topics

PLAIN = {"name": "general", "stemmer": "none", "stop_words": "none"}
PIECES = [
    *"ab7 _-?!¿\n\t\0\x1c\xa0:;=()DéßİıΣ字の，²٣क़ि한ก้👍\u0301\ud800",
    *[":-)", " :D ", "the", "running ", "x" * 61],
]
ODD_TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), max_size=6)
TOKENISERS = [
    PLAIN | {"word_ngrams": 1, "char_ngrams": []},
    PLAIN | {"word_ngrams": 3, "char_ngrams": [], "punctuation": True},
    PLAIN | {"word_ngrams": 0, "char_ngrams": [1, 2, 5]},
    PLAIN | {"word_ngrams": 0, "char_ngrams": [3], "punctuation": True},
    PLAIN | {"word_ngrams": 2, "char_ngrams": [2, 4], "name": "scikit-learn"},
    PLAIN | {"word_ngrams": 2, "char_ngrams": [], "stemmer": "turkish", "punctuation": True},
    PLAIN | {"word_ngrams": 2, "char_ngrams": [3], "name": "study", "stop_words": "english"},
]


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"], scope="module")
def either_way(request):
    with pytest.MonkeyPatch.context() as patch:
        for module in (hashing, vocabulary):
            patch.setattr(module, "has_compiler", lambda: request.param)
        yield


def columns(counts):
    """Each term's count in every text, whatever the term is called."""
    return Counter(map(tuple, counts.matrix.toarray().T.tolist()))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("options", TOKENISERS)
@given(texts=ODD_TEXTS)
def test_the_counts_are_those_of_the_spelled_terms(options, texts):
    spelled, hashed = (count_terms(texts, Tokeniser.of(**options, hashed=x)) for x in (False, True))
    assert columns(hashed) == columns(spelled)


@pytest.mark.usefixtures("either_way")
def test_the_numbers_that_stored_models_hold_never_change():
    def hashed(text, **options):
        return count_terms([text], Tokeniser.of(**PLAIN, **options, hashed=True)).terms.tolist()

    words = hashed("Parcel 42 字?", word_ngrams=2, char_ngrams=[], punctuation=True)
    assert words == [131708178, 143293443, 1504474115, 1666142724, 2551605768, 3528829709]
    ngrams = hashed("né", word_ngrams=0, char_ngrams=[2, 4])
    assert ngrams == [176137220, 2556845832, 2972059652, 4166102788]


@pytest.mark.usefixtures("either_way")
def test_a_term_tells_its_length_and_whether_one_text_is_enough():
    tokeniser = Tokeniser.of(**PLAIN, word_ngrams=2, char_ngrams=[], hashed=True)
    found = count_terms(["swordfish b4"], tokeniser).vocabulary
    assert dict(zip(found.lengths, found.fewest_texts, strict=True)) == {9: 1, 2: 2, 12: 2}


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("characters_at_once", [200, 20_000])
def test_new_texts_get_scikit_learns_tf_idf(characters_at_once, monkeypatch):
    monkeypatch.setattr(hashing, "CHARACTERS_AT_ONCE", characters_at_once)
    known, new = list(topics(60, 1)[0]), [*topics(40, 2)[0], "", "unheard"]
    options = PLAIN | {"word_ngrams": 0, "char_ngrams": [2, 3, 4, 5], "hashed": True}
    ours = terms.fit(Texts.of(known), Tokeniser.of(**options)).transform(Texts.of(new))
    oracle = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5), min_df=2)
    expected = oracle.fit(known).transform(new)
    assert ours.shape == expected.shape
    assert (ours @ ours.T).toarray() == pytest.approx((expected @ expected.T).toarray(), abs=1e-5)


@given(st.sets(st.integers(1, 40) | st.integers(2**32 - 40, 2**32 - 1), max_size=30))
def test_terms_that_crowd_either_end_of_the_table_are_found(listed):
    hashing.load_compiler()
    asked = np.r_[1:41, 2**32 - 40 : 2**32].astype(np.uint32)
    known = vocabulary.Hashed(np.array(sorted(listed), np.uint32))
    counts = known.count([hashing.Occurrences(np.tile(asked, 2), np.array([0, 160]))])
    assert counts.toarray().tolist() == [[2] * len(listed)]


@given(st.text(st.characters(exclude_characters="İıiI")))
def test_folding_is_nfkc(text):
    normal = unicodedata.normalize("NFKC", text)
    tokeniser = Tokeniser.of(**TOKENISERS[0], revision=1)
    assert tokeniser.fold(text) == normal.casefold()
