"""New texts are counted straight into a model's columns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termkernel.views import terms
from termkernel.views.counts import count_known_terms, count_terms
from termkernel.views.ngram_index import NgramIndex
from termkernel.views.texts import Texts
from termkernel.views.tokeniser import Tokeniser
from termkernel.views.vocabulary import vocabularies
from topics import topics

PLAIN = {"name": "general", "stemmer": "none", "stop_words": "none"}


@pytest.mark.parametrize("representation", ["tfidf", "tf", "binary"])
@pytest.mark.parametrize(("words", "characters"), [(2, []), (0, [2, 3]), (1, [4])])
@pytest.mark.parametrize("size", [30, 120])
def test_the_vectors_are_those_that_each_view_makes_alone(representation, words, characters, size):
    tokeniser = PLAIN | {"word_ngrams": words, "char_ngrams": characters}
    known, other = Texts.of(list(topics(40, 1)[0])), Texts.of(["zebra quartz"])
    widest, narrower, apart = views = [
        terms.fit(known, tokeniser, representation),
        terms.fit(known, tokeniser, representation, max_terms=20),
        terms.fit(other, tokeniser, representation),
    ]
    new = [*topics(size, 2)[0], "", "Größe 👍 unheard", "zebra zebra"]
    batch = Texts.of(new)
    (vocabulary,) = vocabularies(views).values()
    vocabulary.prepare(batch)
    assert {widest.identity, narrower.identity} <= batch.made.keys()
    assert apart.identity not in batch.made
    for view in views:
        expected = view.transform(Texts.of(new)).toarray()
        assert expected.any()
        assert np.array_equal(view.transform(batch).toarray(), expected)


ODD_TEXTS = st.lists(st.text(list("ab _#\n\0é👍字\ud800"), max_size=12), max_size=6)


@given(ODD_TEXTS, ODD_TEXTS, st.sampled_from(["general", "scikit-learn"]))
def test_the_index_counts_what_the_dictionary_does(known, new, name):
    tokeniser = Tokeniser(name, "none", "none", word_ngrams=0, char_ngrams=(1, 2, 5))
    listed = count_terms(known, tokeniser).terms[::2] or [""]
    column_of = {term: column for column, term in enumerate(listed)}
    expected = count_known_terms([*new, *known], tokeniser, column_of).toarray()[:, :-1]
    assert np.array_equal(NgramIndex(tokeniser, listed).count([*new, *known]).toarray(), expected)
