"""`TermKernelClassifier` among scikit-learn's tools and pandas' containers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from oracles import kernels, libsvm_decisions
from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")[:90]
TEXTS, QUEUES = TICKETS.body.tolist(), TICKETS.queue.tolist()
TAGS = [[queue, "long"][: 1 + (len(text) > 45)] for text, queue in zip(TEXTS, QUEUES, strict=True)]
FOUR = ["late parcel", "parcel lost", "wrong invoice", "invoice twice"]


def defined(**definition):
    return TermKernelClassifier("X", {"definitions": {"X": definition}})


@pytest.mark.parametrize("labels", [QUEUES, pd.factorize(TICKETS.queue)[0] * 7 - 3])
def test_cross_validation_equals_a_loop(labels):
    model, folds, labels = TermKernelClassifier("EW"), KFold(3), np.array(labels)
    parts = [
        (clone(model).fit(TICKETS.body[train], labels[train]), test)
        for train, test in folds.split(TEXTS)
    ]
    predicted = np.concatenate([fitted.predict(TICKETS.body[test]) for fitted, test in parts])
    assert np.array_equal(cross_val_predict(model, TEXTS, labels, cv=folds), predicted)
    scores = [accuracy_score(labels[test], predicted[test]) for _, test in parts]
    for scoring in (None, "accuracy"):
        found = cross_val_score(model, TEXTS, labels, cv=folds, scoring=scoring)
        assert found == pytest.approx(scores)
    margins = cross_val_predict(model, TEXTS, labels, cv=folds, method="decision_function")
    assert np.array_equal(np.unique(labels)[margins.argmax(axis=1)], predicted)
    assert min(scores) > 0.4


@pytest.mark.parametrize(
    ("labels", "scoring"),
    [
        (QUEUES, "f1_macro"),
        (TICKETS.queue == "billing", "f1"),
        (MultiLabelBinarizer().fit_transform(TAGS), "f1_micro"),
    ],
)
def test_a_grid_search_avoids_a_useless_cost(labels, scoring):
    grid = {"config": [{"svm": {"sigma": 1e-3}}, None]}
    search = GridSearchCV(
        TermKernelClassifier("T"), grid, scoring=scoring, cv=3, error_score="raise"
    )
    assert search.fit(TICKETS[["body"]], labels).best_params_ == {"config": None}


def test_scikit_learn_calibrates_it():
    model = CalibratedClassifierCV(TermKernelClassifier("T"), cv=3).fit(TEXTS, QUEUES)
    assert accuracy_score(QUEUES, model.classes_[model.predict_proba(TEXTS).argmax(axis=1)]) > 0.9


@settings(max_examples=25)
@given(
    st.sampled_from(
        [st.integers(), st.booleans(), st.integers(0, 9).map(float), st.text("aB", min_size=1)]
    ).flatmap(lambda kind: st.lists(kind, min_size=2, max_size=2, unique=True))
)
def test_labels_keep_their_type_and_classes_are_sorted(tmp_path_factory, pair):
    texts, labels = [*FOUR, "invoice"], [pair[0]] * 2 + [pair[1]] * 3
    path = tmp_path_factory.mktemp("typed") / "model"
    TermKernelClassifier("T").fit(texts, pd.Series(labels)).save(path)
    model = TermKernelClassifier.load(path)
    assert repr((model.classes_.tolist(), model.predict(texts).tolist())) == repr(
        (sorted(pair), labels)
    )
    assert model.score(texts, labels) == 1
    assert model.classes_[1 * (model.decision_function(texts) > 0)].tolist() == labels


@pytest.mark.parametrize(
    "hold",
    [
        np.array,
        pd.Series,
        pd.DataFrame,
        pd.Categorical,
        tuple,
        lambda x: pd.Series(x, [9, 3, 5, 1]),
    ],
)
def test_any_container_gives_the_same(hold):
    model = TermKernelClassifier("T").fit(hold(FOUR), hold(list("ddbb")), unlabelled=hold(FOUR))
    assert repr(model.predict(hold(FOUR)).tolist()) == repr(list("ddbb"))


def test_a_tables_columns_are_joined():
    table = pd.DataFrame([text.split() for text in FOUR])
    table.iloc[3, 1] = None
    model = TermKernelClassifier("T", kinds="joined").fit(table, list("ddbb"))
    expected = model.decision_function([*FOUR[:3], "invoice"])
    assert np.array_equal(model.decision_function(table), expected)


def test_id_lists_and_matrices():
    ids, matrix = [[0, 1], [1], [10], []], np.array([[1, 1, 0], [0, 1, 0], [1, 0, 0], [0, 0, 0]])
    model = TermKernelClassifier("T").fit(FOUR, ids)
    assert (model.classes_.tolist(), model.predict(FOUR).tolist()) == ([0, 1, 10], ids)
    assert model.score(FOUR, ids) == 1
    assert model.score(FOUR[:1], [[1, 0]]) == 1
    for y in (matrix, matrix.tolist(), matrix > 0, sparse.csr_array(matrix)):
        model = TermKernelClassifier("T").fit(FOUR, y)
        assert ([*model.classes_], model.predict(FOUR).tolist()) == ([0, 1, 2], matrix.tolist())
    named = pd.DataFrame(matrix, columns=["z", "a", "never"])
    model = TermKernelClassifier("T").fit(FOUR, named)
    assert ([*model.classes_], model.score(FOUR, named)) == (["z", "a", "never"], 1)
    assert model.score(FOUR, named.iloc[:, ::-1]) == model.score(FOUR, matrix) == 1
    assert (
        TermKernelClassifier("T").fit(FOUR, [0, 0, 1, 1]).score(FOUR, [0.0, 0.0, 1.0, 0.0]) == 0.75
    )


def test_an_unfitted_model_raises_both_libraries_errors():
    for error in (NotFittedError, TermKernelError):
        with pytest.raises(error):
            TermKernelClassifier().held_out_decisions()


def test_a_weighting_may_be_any_function(tmp_path):
    model = clone(defined(weighting=lambda counts: 0 * counts.total, form="one_plus"))
    model.fit(TEXTS, QUEUES).save(tmp_path / "m")
    expected = TermKernelClassifier("T").fit(TEXTS, QUEUES).decision_function(FOUR)
    assert TermKernelClassifier.load(tmp_path / "m").decision_function(FOUR) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    "definition",
    [{"base": name} for name in ("CW", "HYBRID", "LINEAR", "TSVM")]
    + [{"base": "EW", "tune": {"C": [1, 10]}}],
)
def test_held_out_decisions_give_nothing_away_through_a_copy(definition):
    shuffled = np.random.default_rng(0).permutation(QUEUES).tolist() * 2
    texts = [*TEXTS, *map(str.upper, TEXTS)]

    def accuracy(labels):
        model = defined(**definition).fit(texts, labels)
        best = model.held_out_decisions(folds=3).argmax(axis=1)
        return accuracy_score(labels, np.array(model.classes_)[best])

    assert accuracy(shuffled) < 0.4 < 0.5 < accuracy(QUEUES * 2)


def test_with_a_fold_for_each_text_held_out_is_refitting_without_it():
    texts, labels = TEXTS[:12], list("abc") * 4
    found = TermKernelClassifier("EW").fit(texts, labels).held_out_decisions(folds=12)
    for row in (0, 7):
        model = TermKernelClassifier("EW").fit(np.delete(texts, row), np.delete(labels, row))
        assert found[row] == pytest.approx(model.decision_function([texts[row]])[0])


def test_a_pickle_predicts_and_holds_no_training_text():
    model = TermKernelClassifier().fit(TEXTS, QUEUES)
    pickled = pickle.dumps(model)
    assert TEXTS[0].encode() not in pickled
    assert np.array_equal(pickle.loads(pickled).predict(TEXTS), model.predict(TEXTS))
    with pytest.raises(TermKernelError, match="no training rows"):
        pickle.loads(pickled).held_out_decisions(folds=3)


@pytest.fixture
def oracle_views():
    """The training and test matrices of words, characters and LSI, from scikit-learn alone."""
    texts = TICKETS.body.str.replace(r"[\W_]+", " ", regex=True).tolist()
    words, characters = (
        TfidfVectorizer(sublinear_tf=True, **options).fit(texts[:60]).transform(texts)
        for options in ({"token_pattern": r"\w+"}, {"analyzer": "char_wb", "ngram_range": (3, 3)})
    )
    lsi = TruncatedSVD(7, algorithm="arpack").fit(words[:60]).transform(words)
    lsi /= np.linalg.norm(lsi, axis=1, keepdims=True).clip(1e-12)
    return texts, [words.toarray(), characters.toarray(), lsi]


def test_each_view_has_its_own_terms_weighting_and_kernel(oracle_views):
    texts, (words, characters, lsi) = oracle_views
    y = np.array(QUEUES[:60]) == "billing"
    trigrams = {"tokeniser": {"char_ngrams": [3]}, "form": "one_plus"}
    views = [
        {"view": "lsi", "dimensions": 7, "share": 0.2},
        {"view": "characters", "weighting": lambda counts: counts.inside_with, **trigrams},
        "words",
    ]
    found = defined(views=views).fit(texts[:60], QUEUES[:60]).decision_function(texts[60:])
    m = 1 + (characters[:60][y] > 0).sum(axis=0)
    parts = [(0.2, lsi, 1), (0.4, characters, m), (0.4, words, 1)]
    pairs = [[share * k for k in kernels(x[:60], x[60:], m)] for share, x, m in parts]
    expected = libsvm_decisions(*map(sum, zip(*pairs, strict=True)), y)
    assert found[:, sorted(set(QUEUES)).index("billing")] == pytest.approx(expected, abs=0.005)


def test_a_linear_learner_sees_the_views_side_by_side(oracle_views):
    texts, matrices = oracle_views
    views = ["words", {"view": "characters", "tokeniser": {"char_ngrams": [3]}}]
    model = defined(views=[*views, {"view": "lsi", "dimensions": 7}], learner="linear", C=1)
    x = np.hstack(matrices)
    expected = LinearSVC().fit(x[:60], QUEUES[:60]).decision_function(x[60:])
    found = model.fit(texts[:60], QUEUES[:60]).decision_function(texts[60:])
    assert found == pytest.approx(expected, abs=1e-3)
