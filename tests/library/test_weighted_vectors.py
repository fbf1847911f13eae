"""Term selection, kNN, Rocchio and a user's classifier, against scikit-learn."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from internals import Resources, Texts, define_method, load_settings
from oracles import kernels, libsvm_decisions
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.features.sample import Sample
from termkernel.methods.definitions import check_definitions, sweep_of
from termkernel.methods.describing import describe
from termkernel.model.fitting import cross_validate, fit_model
from termkernel.weighting.diagonal import fit_diagonal
from termkernel.weighting.registry import weighting_by

TRAINING = 150
WORDS = np.array([a + b + c for a in "bdf" for b in "aeiou" for c in "kmnp"])


def corpus(seed, documents=190, classes=3):
    """Long enough that no two scores or cosines tie."""
    rng = np.random.default_rng(seed)
    rates = rng.gamma(1.5, size=(classes, len(WORDS)))
    y = rng.integers(classes, size=documents)
    drawn = [rng.choice(WORDS, 40, p=rates[each] / rates[each].sum()) for each in y]
    return list(map(" ".join, drawn)), y[:, None] == np.arange(classes)


TEXTS, ALL_LABELS = corpus(0)
SINGLE = ALL_LABELS[:TRAINING]
SEVERAL = SINGLE | np.roll(SINGLE, 1, axis=1) & (np.arange(TRAINING) % 4 == 0)[:, None]
COUNTS = CountVectorizer().fit_transform(TEXTS).toarray()
PRESENT = COUNTS[:TRAINING] > 0
TFIDF = TfidfTransformer(sublinear_tf=True).fit(COUNTS[:TRAINING]).transform(COUNTS).toarray()
each_task = pytest.mark.parametrize("labels", [SINGLE, SEVERAL], ids=["single", "several"])


def settings(**definition):
    return load_settings({"definitions": {"X": definition}})


def sample(texts, labels):
    labelled = Texts.of(texts[: len(labels)])
    names = [f"c{column}" for column in range(labels.shape[1])]
    is_single = bool((labels.sum(axis=1) == 1).all())
    return Sample(labelled, labels, names, is_single, labelled, labelled.take(np.arange(0)))


def decisions(labels=SINGLE, texts=TEXTS[TRAINING:], **definition):
    method = define_method("X", settings(**definition))
    return fit_model(method, sample(TEXTS, labels), Resources()).decide(Texts.of(texts))


def split(vectors):
    return np.split(normalize(vectors), [TRAINING])


def rf(y):
    return np.log2(2 + PRESENT[y].sum(axis=0) / np.maximum(1, PRESENT[~y].sum(axis=0)))


def chi2(y):
    tables = ([[sum(x & y), sum(x & ~y)], [sum(~x & y), sum(~x & ~y)]] for x in PRESENT.T)
    return np.array([chi2_contingency(table, correction=False).statistic for table in tables])


def information(y):
    return mutual_info_classif(PRESENT, y, discrete_features=True)


def best(scores, k):
    return SelectKBest(lambda X, y: scores, k=k).fit(PRESENT, SINGLE[:, 0]).get_support()


@pytest.mark.parametrize(("by", "score"), [("chi2", chi2), ("ig", information)])
@pytest.mark.parametrize("pool", ["max", "mean", "none"])
def test_selection_under_a_weighting_is_scikit_learns(by, score, pool):
    scores = np.array([score(y) for y in SINGLE.T])
    kept = best(
        {"max": scores.max(axis=0), "mean": scores.mean(axis=0), "none": scores[1]}[pool], 20
    )
    y = SINGLE[:, 1]
    train, test = split((COUNTS * rf(y))[:, kept])
    select = {"by": by, "keep": 20, "pool": pool}
    found = decisions(weighting="rf", select=select, learner="linear", C=1)
    assert found[:, 1] == pytest.approx(LinearSVC().fit(train, y).decision_function(test), abs=1e-3)


def test_vectors_are_normalised_after_selection_unless_as_in_ts():
    kept = best(np.max([chi2(y) for y in SINGLE.T], axis=0), 20)
    gram = kernels(TFIDF[:TRAINING], TFIDF[TRAINING:], kept, normalize=True)
    expected = libsvm_decisions(*gram, SINGLE[:, 0])
    assert decisions(select={"keep": 20})[:, 0] == pytest.approx(expected, abs=0.005)
    as_in_ts = decisions(select={"keep": 20}, normalize=False)
    assert np.array_equal(as_in_ts, decisions(base="TS", keep=20))


def test_naive_bayes_smooths_only_over_the_selected_terms():
    train, test = split(TFIDF[:, best(np.max([chi2(y) for y in SINGLE.T], axis=0), 20)])
    scores = ComplementNB().fit(train, SINGLE.argmax(axis=1)).predict_joint_log_proba(test)
    expected = scores - scores.mean(axis=1, keepdims=True)
    assert decisions(learner="cnb", select={"keep": 20}) == pytest.approx(expected)


def test_a_sweep_can_end_with_every_term():
    swept = settings(base="RF", sweep={"select.keep": [1, "20", "all"], "select.by": ["ig", "bns"]})
    check_definitions(swept)
    assert list(sweep_of("X", swept).points)[-1] == "X+select.by=bns+select.keep=all"
    sentence = describe(define_method("X+select.by=ig+select.keep=20", swept), chooses=False)
    assert all(part in sentence for part in ("best 20", "information gain", "relevance frequency"))
    assert np.array_equal(decisions(base="RF", select={"keep": "all"}), decisions(base="RF"))


def test_each_fold_selects_again():
    """Terms that were selected with a row's own label would foretell a random one."""
    rng = np.random.default_rng(0)
    words = [a + b for a in WORDS for b in WORDS[:30]]
    texts = [" ".join(rng.choice(words, 100)) for _ in range(200)]
    labels = np.eye(2, dtype=bool)[np.arange(200) % 2]
    method = define_method("X", settings(select={"keep": 100}, learner="rocchio"))
    noise = sample(texts, labels)
    held_out = cross_validate(method, noise, Resources(), folds=5)
    on_itself = fit_model(method, noise, Resources()).decide(noise.texts)
    accuracy = [
        labels[np.arange(200), each.argmax(axis=1)].mean() for each in (held_out, on_itself)
    ]
    assert accuracy[0] < 0.62 < 0.85 < accuracy[1]


def test_auto_selects_in_one_of_its_views():
    views = ["characters", {"view": "words", "select": {"keep": 20}}]
    found = decisions(learner="auto", views=views)
    assert (found.argmax(axis=1) == ALL_LABELS[TRAINING:].argmax(axis=1)).mean() > 0.9


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ({"select": {"by": "chi"}}, "Did you mean 'chi2'"),
        ({"select": {"by": "none"}}, "ranks no terms"),
        ({"select": {"keep": 0}}, "select.keep"),
        ({"select": 500}, "by, keep"),
        ({"base": "TS", "select": {"keep": 5}}, "form: select"),
        ({"base": "LSI", "select": {"keep": 5}}, "no terms"),
        ({"base": "RF", "keep": 5}, "select.keep"),
        (
            {"learner": "auto", "views": ["lsi", {"view": "words", "select": {"pool": "none"}}]},
            "set pool",
        ),
        ({"learner": "knn", "params": {"k": 0}}, "params.k"),
        ({"learner": "knn", "C": 1}, "has no C"),
        ({"learner": "nowhere.py:make"}, "nowhere.py does not exist"),
        ({"learner": lambda: None, "params": {"depth": 2}}, "params.depth"),
    ],
)
def test_faults_are_named(definition, cause):
    with pytest.raises(TermKernelError, match=cause):
        define_method("X", settings(**definition))


def neighbours_shares(vectors, y, k):
    train, test = split(vectors)
    knn = KNeighborsClassifier(k, metric="cosine", weights=lambda distances: 1 - distances)
    return knn.fit(train, y).predict_proba(test)[:, 1]


@each_task
@pytest.mark.parametrize("weighting", ["none", "rf"])
def test_knn_is_scikit_learns(labels, weighting):
    found = decisions(labels, learner="knn", weighting=weighting, params={"k": 7})
    for column, y in enumerate(labels.T):
        expected = neighbours_shares(COUNTS * rf(y) if weighting == "rf" else TFIDF, y, 7)
        assert (found[:, column] + 1) / 2 == pytest.approx(expected, abs=1e-5)


def test_knn_adds_the_views_cosines_by_their_shares():
    def first_counts(texts):
        return CountVectorizer(vocabulary=WORDS[:20]).transform(texts).toarray()

    views = [{"view": first_counts, "share": 0.2}, {"view": "words", "weighting": "rf"}]
    y = SINGLE[:, 2]
    parts = [0.2**0.5 * normalize(COUNTS[:, :20]), 0.8**0.5 * normalize(COUNTS * rf(y))]
    found = decisions(learner="knn", views=views)[:, 2]
    assert (found + 1) / 2 == pytest.approx(neighbours_shares(np.hstack(parts), y, 30), abs=1e-5)


def test_knn_with_ties_with_few_texts_and_with_no_neighbour():
    labels = np.eye(2, dtype=bool)[[0, 1, 1, 0, 0]]
    few = sample(["oil", "oil", "oil", "corn", "wheat"], labels)
    for k in (1, 99):
        method = define_method("X", settings(learner="knn", params={"k": k}))
        margins = fit_model(method, few, Resources()).decide(Texts.of(["oil", "zinc"]))
        assert (margins + 1) / 2 == pytest.approx(np.array([[1 / 3, 2 / 3], [3 / 5, 2 / 5]]))


def rocchio_cosines(vectors, y, negative_weight):
    train, test = split(vectors)
    others, own = NearestCentroid().fit(train, y).centroids_
    return test @ normalize([own - negative_weight * others])[0]


@pytest.mark.parametrize("weight", [0, 0.25])
def test_rocchio_compares_cosines_with_scikit_learns_centroids(weight):
    cosines = np.column_stack([rocchio_cosines(TFIDF, y, weight) for y in SINGLE.T])
    found = decisions(learner="rocchio", params={"negative_weight": weight})
    assert np.corrcoef(found.ravel(), cosines.ravel())[0, 1] == pytest.approx(1, abs=1e-10)


@each_task
def test_rocchio_gives_each_category_its_own_m_and_cut(labels):
    found = decisions(labels, learner="rocchio", weighting="rf")
    for column, y in enumerate(labels.T):
        cosines = rocchio_cosines(COUNTS * rf(y), y, 0.25)
        assert np.corrcoef(found[:, column], cosines)[0, 1] == pytest.approx(1, abs=1e-10)
    assert (found > 0).sum(axis=1).mean() == pytest.approx(labels.sum(axis=1).mean(), abs=0.2)
    assert (found > 0)[ALL_LABELS[TRAINING:]].mean() > 0.9


@pytest.mark.parametrize("learner", ["knn", "rocchio", MultinomialNB])
def test_a_category_without_examples_is_never_predicted(learner):
    found = decisions(np.c_[SINGLE, np.zeros(TRAINING, bool)], learner=learner)
    assert found[:, 3].max() < found[:, :3].min() - 1000


def bayes(alpha=1.0):
    return MultinomialNB(alpha=alpha)


def test_a_users_classifier_gets_the_selected_terms_and_all_classes():
    train, test = split(TFIDF[:, best(np.max([chi2(y) for y in SINGLE.T], axis=0), 20)])
    expected = bayes(3).fit(train, SINGLE.argmax(axis=1)).predict_proba(test)
    found = decisions(learner=bayes, params={"alpha": 3}, select={"keep": 20})
    assert 1 / (1 + np.exp(-found)) == pytest.approx(expected, abs=1e-4)


@each_task
def test_a_users_classifier_gets_each_categorys_own_vectors(labels):
    found = decisions(labels, learner=bayes, weighting="rf")
    for column, y in enumerate(labels.T):
        train, test = split(COUNTS * rf(y))
        expected = bayes().fit(train, y).predict_proba(test)[:, 1]
        assert 1 / (1 + np.exp(-found[:, column])) == pytest.approx(expected, abs=1e-4)


def test_a_users_classifier_gets_dense_views_dense():
    found = decisions(base="LSI", dimensions=5, learner=GaussianNB)
    assert (found.argmax(axis=1) == ALL_LABELS[TRAINING:].argmax(axis=1)).mean() > 0.9


@pytest.mark.parametrize("learner", ["rocchio", "knn", bayes])
def test_a_model_is_saved_or_else_pickled(learner, tmp_path):
    definition = {"learner": learner, "representation": "sqrttf", "select": {"keep": 20}}
    model = TermKernelClassifier("X", {"definitions": {"X": definition}})
    model.fit(TEXTS[:TRAINING], SINGLE.argmax(axis=1))
    if learner == "rocchio":
        model.save(tmp_path / "model")
        again = TermKernelClassifier.load(tmp_path / "model")
    else:
        with pytest.raises(TermKernelError, match="pickle"):
            model.save(tmp_path / "model")
        again = pickle.loads(pickle.dumps(model))
    assert np.array_equal(again.decision_function(TEXTS), model.decision_function(TEXTS))


@pytest.mark.parametrize(
    ("documents", "igm"),
    [
        ([10, 0, 0, 0, 0], 1),
        ([4, 4, 4, 4, 4], 1 / 15),
        ([0, 2, 8, 0, 3], 8 / (8 + 2 * 3 + 3 * 2)),
        ([0, 0, 0, 0, 0], 0),
        ([2, 6], 6 / (6 + 2 * 2)),
    ],
)
def test_igm_of_a_term_with_these_documents_in_each_class(documents, igm):
    labels = np.eye(len(documents), dtype=bool).repeat(10, axis=0)
    matrix = sparse.csr_array(3.0 * (np.arange(10) < np.c_[documents]).reshape(-1, 1))
    assert fit_diagonal(matrix, labels, weighting_by("igm")) == pytest.approx(
        np.array([[1 + 7 * igm]])
    )
    if len(documents) == 2:  # as the estimators on matrices give two classes
        assert fit_diagonal(matrix, labels[:, 1:], weighting_by("igm")).item() == pytest.approx(
            1 + 7 * igm
        )


def test_rtf_igm_multiplies_the_root_of_tf():
    ranked = -np.sort(-(SINGLE.T.astype(int) @ PRESENT), axis=0)
    train, test = split(np.sqrt(COUNTS) * (1 + 7 * ranked[0] / ([1, 2, 3] @ ranked)))
    expected = LinearSVC().fit(train, SINGLE[:, 0]).decision_function(test)
    found = decisions(base="LINEAR", weighting="igm", representation="sqrttf")
    assert found[:, 0] == pytest.approx(expected, abs=1e-3)
