"""New texts are counted straight into a model's columns."""

import numpy as np
import pytest

from termkernel.views import terms
from termkernel.views.texts import Texts
from termkernel.views.vocabulary import vocabularies
from topics import topics

PLAIN = {"name": "general", "stemmer": "none", "stop_words": "none"}


@pytest.mark.parametrize("representation", ["tfidf", "tf", "binary"])
@pytest.mark.parametrize(("words", "characters"), [(2, []), (0, [2, 3]), (1, [4])])
def test_the_vectors_are_those_that_each_view_makes_alone(representation, words, characters):
    tokeniser = PLAIN | {"word_ngrams": words, "char_ngrams": characters}
    known, other = Texts.of(list(topics(40, 1)[0])), Texts.of(["zebra quartz"])
    widest, narrower, apart = views = [
        terms.fit(known, tokeniser, representation),
        terms.fit(known, tokeniser, representation, max_terms=20),
        terms.fit(other, tokeniser, representation),
    ]
    new = [*topics(30, 2)[0], "", "Größe 👍 unheard", "zebra zebra"]
    batch = Texts.of(new)
    (vocabulary,) = vocabularies(views).values()
    vocabulary.prepare(batch)
    assert {widest.identity, narrower.identity} <= batch.made.keys()
    assert apart.identity not in batch.made
    for view in views:
        expected = view.transform(Texts.of(new)).toarray()
        assert expected.any()
        assert np.array_equal(view.transform(batch).toarray(), expected)
