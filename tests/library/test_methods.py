"""Whole methods, from texts to decisions."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

from internals import (
    Dataset,
    Resources,
    Texts,
    Tokeniser,
    catalogue,
    count_terms,
    define_method,
    load_settings,
)
from oracles import kernels, libsvm_decisions, unit
from synthetic import write_sgml_corpus
from termkernel import TermKernelError
from termkernel.corpora.reuters.parse import parse_source
from termkernel.corpora.reuters.sources import obtain
from termkernel.experiment.cells import train_cell
from termkernel.experiment.partition import make_design
from termkernel.experiment.samples import draw_samples
from termkernel.features.encoder_choice import settle_encoders
from termkernel.model.thresholds import adaptive_thresholds, best_threshold
from tiny_encoder import write_tiny_encoder

VARIANTS = {
    "TUNED": {"base": "EW", "tune": {"C": [0.01, 10], "sigma_factor": [1, 2], "threshold": True}},
    "VIEWS": {"views": [{"view": "words", "weighting": "rf"}, "characters", "lsi"]},
    "NBSVM": {"base": "NB", "learner": "linear", "C": 1},
    "RIGGED": {"base": "TSVM", "positive_fraction": {"eran": 0.1}},
}


@pytest.fixture(autouse=True)
def encoder(tmp_path, monkeypatch):
    write_tiny_encoder(tmp_path / "encoder")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    sources = {"edition": "auto", "began_with": None, "urls": [], "conda_fallback": False}
    obtain(folder / "s", named=write_sgml_corpus(folder), split="ModApte", verify=False, **sources)
    return parse_source(folder / "s", "ModApte")


class Trained:
    """One method on one sample, through the code that the train rule runs."""

    def __init__(self, corpus, name, size=40, single_label=False):
        design = make_design(
            corpus, categories=4, pool="categorised", test_documents="all", scheme="test"
        )
        if single_label:
            design = replace(
                design,
                single_label=True,
                labels=np.eye(4, dtype=bool)[design.labels.argmax(axis=1)],
            )
        texts = corpus.texts
        config = {"definitions": VARIANTS, "tokeniser": {"name": "study"}}
        method = define_method(
            name, load_settings(config, {"encoder": {"models": ["encoder"], "replace_auto": False}})
        )
        method = settle_encoders(method, [texts[row] for row in design.language_rows])
        draws = draw_samples(design, size, "balanced", 1, 0)
        self.decisions = train_cell(method, design, draws, Texts.of(texts), Resources()).values[0]
        counts = count_terms(texts, Tokeniser.by(method.tokeniser)).matrix
        seen = np.unique(counts[draws[0].rows].indices)
        self.train, self.test = (
            counts[rows][:, seen].toarray() for rows in (draws[0].rows, design.test_rows)
        )
        self.labels, self.truth = design.labels[draws[0].rows], design.labels[design.test_rows]

    def tfidf(self):
        transformer = TfidfTransformer(sublinear_tf=True).fit(self.train)
        return transformer.transform(self.train), transformer.transform(self.test)


def changed(corpus, is_changed, **changes):
    rows = zip(corpus.documents(), is_changed, strict=True)
    documents = (each._replace(**changes) if marked else each for each, marked in rows)
    return Dataset.of(documents, description=corpus.description)


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize("name", [*catalogue(), "TUNED", "VIEWS"])
def test_nothing_is_learned_from_the_test_set(corpus, name):
    original, is_test = Trained(corpus, name), corpus.is_in("test")
    relabelled = Trained(changed(corpus, is_test, labels=("ship", "acq")), name)
    assert np.array_equal(relabelled.decisions, original.decisions)

    # If the other test texts had any part in training, the first one's decisions would change.
    is_test[is_test.argmax()] = False
    rewritten = Trained(changed(corpus, is_test, text="aardvark zebra " + corpus.texts[0]), name)
    assert np.array_equal(rewritten.decisions[0], original.decisions[0]) == (name != "TSVM-test")


def test_the_studys_methods_ignore_training_documents_outside_the_sample(corpus):
    rows = corpus.documents()
    texts = [d.text if d.labels or d.part == "test" else f"zebra {d.text}" for d in rows]
    for name, same in (("CW", True), ("TS", True), ("LSI-sample", True), ("LSI", False)):
        first, second = (Trained(c, name) for c in (corpus, replace(corpus, texts=texts)))
        assert np.array_equal(first.decisions, second.decisions) == same


def test_rf_multiplies_term_frequency_and_normalises(corpus):
    run = Trained(corpus, "RF")
    y, present = run.labels[:, 0], run.train > 0
    m = np.log2(2 + present[y].sum(axis=0) / np.maximum(1, present[~y].sum(axis=0)))
    expected = libsvm_decisions(*kernels(run.train, run.test, m, normalize=True), y)
    assert run.decisions[:, 0] == pytest.approx(expected, abs=0.005)


def test_lsi_at_full_rank_keeps_the_samples_kernel(corpus):
    run = Trained(corpus, "LSI-sample")
    train, test = (matrix.toarray() for matrix in run.tfidf())
    axes = np.linalg.svd(train, full_matrices=False)[2].T
    expected = libsvm_decisions(*kernels(train @ axes, test @ axes, 1), run.labels[:, 0])
    assert run.decisions[:, 0] == pytest.approx(expected, abs=0.005)


def test_linear_is_scikit_learns(corpus):
    run = Trained(corpus, "LINEAR")
    train, test = run.tfidf()
    expected = LinearSVC().fit(train, run.labels[:, 1]).decision_function(test)
    assert run.decisions[:, 1] == pytest.approx(expected, abs=1e-3)


def test_a_weighted_linear_svm_is_scikit_learns_on_mx(corpus):
    run = Trained(corpus, "NBSVM")
    y = run.labels[:, 1]
    p, q = (1 + (run.train[rows] > 0).sum(axis=0) for rows in (y, ~y))
    train, test = (
        unit((x > 0) * np.log(p / p.sum() / (q / q.sum()))) for x in (run.train, run.test)
    )
    expected = LinearSVC().fit(train, y).decision_function(test)
    assert run.decisions[:, 1] == pytest.approx(expected, abs=1e-3)


def test_cnb_is_scikit_learns(corpus):
    run = Trained(corpus, "CNB")
    train, test = run.tfidf()
    assert np.array_equal(
        run.decisions[:, 0] > 0, ComplementNB().fit(train, run.labels[:, 0]).predict(test)
    )
    run = Trained(corpus, "CNB", single_label=True)
    train, test = run.tfidf()
    expected = ComplementNB().fit(train, run.labels.argmax(axis=1)).predict(test)
    assert np.array_equal(run.decisions.argmax(axis=1), expected)


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize("name", [*catalogue(), "TUNED", "VIEWS"])
def test_categories_missing_from_the_sample_are_predicted_only_by_their_names(corpus, name):
    run = Trained(corpus, name, size=2)
    missing = ~run.labels.any(axis=0)
    assert missing.any()
    assert np.isfinite(run.decisions).all()
    reads_names = name in ("AUTO-EMBED", "AUTO-MAX", "AUTO-LARGE")
    assert ((run.decisions[:, missing] > -1000) == reads_names).all()


def test_a_fraction_for_an_unknown_category_is_refused(corpus):
    with pytest.raises(TermKernelError, match="Did you mean 'earn'"):
        Trained(corpus, "RIGGED")


def test_tuning_refits_the_weights_in_each_fold_and_avoids_a_bad_cost(corpus, monkeypatch):
    sizes = []

    def score(counts):
        sizes.append(counts.total[0, 0])
        return counts.inside_with / (1 + counts.with_term)

    monkeypatch.setitem(VARIANTS, "MINE", {"weighting": score, "form": "one_plus"})
    monkeypatch.setitem(VARIANTS, "TUNED", {"base": "MINE", "C": 0.001, "tune": {"C": [0.001, 10]}})
    tuned = Trained(corpus, "TUNED", size=90)
    assert sizes == pytest.approx([60] * 6 + [90], abs=2)
    assert np.array_equal(tuned.decisions, Trained(corpus, "MINE", size=90).decisions)


def test_tuning_falls_back_when_positives_are_too_few(corpus):
    assert np.array_equal(Trained(corpus, "TUNED", 4).decisions, Trained(corpus, "EW", 4).decisions)


@pytest.mark.parametrize("seed", range(20))
def test_the_best_threshold_beats_every_other_cut(seed):
    rng = np.random.default_rng(seed)
    positive = np.arange(30) < 8
    decisions = (positive + rng.normal(size=30)).round(1)
    best = max(f1_score(positive, decisions > cut) for cut in np.unique(decisions))
    assert f1_score(positive, decisions > best_threshold(decisions, positive)) == pytest.approx(
        best
    )


def test_adaptive_thresholds_follow_their_formula():
    labels = np.array([[True, False]] * 4 + [[False, True]] * 16)
    half_unassigned = np.array([[1, -1], [-1, -1]])
    expected = [-0.6 / 2 + 1.4 * 0.5 * 4 / 24, -0.6 / 4 + 1.4 * 0.5 * 16 / 36]
    assert adaptive_thresholds(labels, half_unassigned) == pytest.approx(expected)
    assert adaptive_thresholds(labels, np.empty((0, 2))) == pytest.approx([-0.3, -0.15])
