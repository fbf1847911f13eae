"""AUTO, its mathematics, and the baselines that it is measured against."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import approx_fprime, minimize
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from command_line import command
from project import CHECKOUT
from termkernel import TermKernelError, TextClassifier
from termkernel.learners import mix
from termkernel.model import rehearsal
from termkernel.svm import shares
from termkernel.svm.blocks import Block
from termkernel.svm.least_squares import Mixture, leave_one_out
from termkernel.svm.shares import learn_shares, objective
from termkernel.views.encoder import Encoder
from tiny_encoder import write_tiny_encoder

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TEXTS, QUEUES = TICKETS.body.to_numpy(object), TICKETS.queue.to_numpy(object)


@pytest.fixture
def encoder(tmp_path):
    write_tiny_encoder(tmp_path)
    return {"encoder": {"model": str(tmp_path)}}


def accuracy(model, decisions, labels):
    return np.mean(np.array(model.classes_)[decisions.argmax(axis=1)] == labels)


@given(st.integers(0, 999), st.integers(2, 12))
def test_leave_one_out_equals_refitting(seed, size):
    rng = np.random.default_rng(seed)
    gram, targets = rbf_kernel(rng.random((size, 3))) + 1, rng.random((size, 2))
    copies = rng.integers(1, 4, size)
    found = leave_one_out(gram.copy(), targets, 0.05 / copies)[1]
    for row in range(size):
        rest = np.repeat(np.delete(np.arange(size), row), np.delete(copies, row))
        oracle = KernelRidge(0.05, kernel="precomputed")
        oracle.fit(gram[np.ix_(rest, rest)], targets[rest])
        assert found[row] == pytest.approx(oracle.predict(gram[[row]][:, rest])[0])


def test_the_mixture_is_its_formula_and_the_machine_agrees():
    rng = np.random.default_rng(0)
    terms = sparse.random_array((300, 40), density=0.04, format="csr", rng=rng)
    dense, m, rows = rng.normal(size=(300, 5)), rng.random((1, 40)), np.arange(300)
    blocks = [Block(terms, m, True, 0.7), Block(dense, np.ones((1, 5)), False, 0.3)]
    mixture = Mixture(blocks, np.array([1.0, 2.0]), threads=2)
    expected = 1 + 0.7 * rbf_kernel(normalize(terms.toarray() * m), gamma=1 / 2)
    expected += 0.3 * rbf_kernel(dense, gamma=1 / 8)
    assert mixture.gram(rows, rows[::2]) == pytest.approx(expected[:, ::2])
    dual = rng.normal(size=(300, 2))
    assert mixture.decide(rows[::2], rows, dual) == pytest.approx(expected[::2] @ dual)
    decisions = mixture.machine(dual, np.zeros(2)).decide([terms, dense])
    assert decisions == pytest.approx(expected @ dual)


@pytest.mark.parametrize("single_label", [False, True])
def test_the_gradient_is_right_and_the_telling_view_wins(single_label):
    rng = np.random.default_rng(0)
    targets, copies = np.eye(3)[rng.integers(3, size=60)], rng.integers(1, 3, 60)
    views = (targets + rng.normal(0, 0.4, (60, 3)), rng.normal(size=(60, 3)))
    grams, point = np.array([rbf_kernel(view) + 1 for view in views]), rng.normal(size=5)
    rest = (np.zeros(5), grams, targets, copies, single_label)
    numeric = approx_fprime(point, lambda x: objective(x, *rest)[0], 1e-7)
    assert objective(point, *rest)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-3)
    assert learn_shares(grams, targets, copies, np.array([0.3, 0.7]), single_label)[0][0] > 0.5


@pytest.mark.parametrize("single_label", [True, False])
def test_a_few_steps_come_close_to_the_best_shares(single_label, monkeypatch):
    rng, losses = np.random.default_rng(0), []
    targets = np.eye(10)[np.arange(200) % 10]
    views = [targets + rng.normal(0, spread, targets.shape) for spread in (0.3, 0.6, 3)]
    given = np.array([rbf_kernel(view) + 1 for view in views]), targets, np.ones(200)

    def recorded(*arguments):
        found = objective(*arguments)
        losses.append(found[0])
        return found

    monkeypatch.setattr(shares, "objective", recorded)
    learn_shares(*given, np.ones(3) / 3, single_label)
    start = np.r_[np.log([1 / 3] * 3 + [shares.USUAL_NOISE, shares.USUAL_SHARPNESS]), 0.5]
    best = minimize(objective, start, (start, *given, single_label), jac=True).fun
    assert len(losses) <= 10
    assert min(losses) - best < 0.05 * (losses[0] - best)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("length", [0, 1e-300, 1e-42, 1e-30, 1e-20, 1e-10])
def test_a_vanishing_vector_leaves_the_kernel_sound(dtype, length):
    vectors, rows = np.random.default_rng(0).normal(size=(6, 3)), np.arange(6)
    vectors[:2] *= length
    block = Block(vectors, np.ones((1, 3)), normalize=True)
    gram = Mixture([block], np.ones(1), dtype=dtype).gram(rows, rows)
    units = vectors[2:] / np.linalg.norm(vectors[2:], axis=1, keepdims=True)
    assert gram[2:, 2:] == pytest.approx(rbf_kernel(units, gamma=0.5) + 1, abs=1e-5)
    assert ((gram > 1) & (gram <= 2)).all()


def test_held_out_decisions_are_at_chance_on_shuffled_labels(encoder, monkeypatch):
    """Copies, the weighted view, the encoder, the names and self-training are all in use."""
    monkeypatch.setattr(mix, "WEIGHTED_SHARES", {0.5: -np.inf})

    def held_out(labels):
        texts, labels = [*TEXTS[:96], *map(str.upper, TEXTS[:96])], np.tile(labels, 2)
        model = TextClassifier("AUTO-EMBED", encoder).fit(texts, labels, TEXTS[96:])
        assert model.score(texts, labels) > 0.95
        return accuracy(model, model.held_out_decisions(), labels)

    shuffled = [held_out(np.random.default_rng(seed).permutation(QUEUES[:96])) for seed in range(6)]
    assert np.mean(shuffled) == pytest.approx(0.25, abs=0.06)
    assert held_out(QUEUES[:96]) > 0.7


def sift_sooner(monkeypatch):
    monkeypatch.setattr(mix, "MANY", 400)
    monkeypatch.setattr(mix, "MOST_FOR_SHARES", 150)
    monkeypatch.setattr(rehearsal, "MOST_ROWS", 500)


def topics(count, seed, classes=12, telling=0.45):
    """Eight words a text, a `telling` share of them from its class's own ten."""
    rng, terms = np.random.default_rng(seed), 10 * classes
    labels = rng.integers(classes, size=count)
    own = 10 * labels[:, None] + rng.integers(10, size=(count, 8))
    words = np.where(rng.random((count, 8)) < telling, own, rng.integers(terms, size=(count, 8)))
    spelt = list(map("".join, np.random.default_rng(0).choice(list("bcdfgkmnprt"), (terms, 5))))
    return [" ".join(spelt[word] for word in row) for row in words], labels


@pytest.mark.slow
@pytest.mark.parametrize("telling", [0.35, 0])
def test_the_accuracy_to_expect_is_fair_with_four_labels_a_class(telling):
    gaps = []
    for seed in range(25):
        model = TextClassifier().fit(*topics(120, seed, 30, telling))
        found = model.score(*topics(1000, 100 + seed, 30, telling))
        gaps.append(model.expected_["accuracy"]["value"] - found)
    assert np.mean(gaps) == pytest.approx(0, abs=0.018)


def vectors_kept(model):
    return model._model.machine.coefficients.shape[1]


@pytest.mark.parametrize("at_once", [9999, 400])
def test_sifting_drops_known_texts_and_keeps_the_accuracy_and_its_estimate(at_once, monkeypatch):
    (texts, labels), (new, truth) = topics(1200, 1), topics(2000, 2)
    monkeypatch.setattr(mix, "MOST_AT_ONCE", at_once)
    whole = TextClassifier().fit(texts, labels)
    sift_sooner(monkeypatch)
    sifted = TextClassifier().fit(texts, labels)
    assert vectors_kept(sifted) < 0.8 * vectors_kept(whole)
    assert (right := sifted.score(new, truth)) > whole.score(new, truth) - 0.015
    assert sifted.expected_["accuracy"]["low"] < right < sifted.expected_["accuracy"]["high"]
    assert accuracy(sifted, sifted.held_out_decisions(), labels) == pytest.approx(right, abs=0.04)


def test_sifting_keeps_what_it_cannot_foresee(monkeypatch):
    sift_sooner(monkeypatch)
    texts, labels = topics(900, 1)
    shuffled = np.random.default_rng(0).permutation(labels)
    model = TextClassifier().fit(texts, shuffled)
    assert vectors_kept(model) == 900
    assert model.expected_["accuracy"]["value"] == pytest.approx(1 / 12, abs=0.04)

    rare = ["zebra quagga one", "zebra quagga two", "zebra quagga three"]
    model = TextClassifier().fit([*texts, *rare], [*labels, 99, 99, 99])
    assert model.predict(["zebra quagga"]) == [99]


def test_parts_are_averaged_and_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(mix, "MOST_AT_ONCE", 50)
    one, two = (TextClassifier(threads=n).fit(TEXTS[:90], QUEUES[:90]) for n in (1, 2))
    assert np.array_equal(one.decision_function(TEXTS), two.decision_function(TEXTS))
    assert one.score(TEXTS[90:], QUEUES[90:]) > 0.7
    assert accuracy(one, one.held_out_decisions(), QUEUES[:90]) > 0.5


@pytest.mark.parametrize(
    "texts",
    [
        ["包裹还没到", "包裹丢了", "发票金额不对", "发票开错了", "我的包裹呢", "请重开发票"],
        ["พัสดุยังไม่มา", "พัสดุหาย", "ใบแจ้งหนี้ผิด", "ขอใบแจ้งหนี้", "พัสดุอยู่ไหน", "ใบแจ้งหนี้ซ้ำ"],
        ["посылка потеряна", "нет посылки", "счёт неверный", "ошибка в счёте", "посылку", "счёта"],
        ["👍", "👍 🎉", "👎", "👎 😡", "🎉", "😡"],
    ],
)
def test_two_labels_a_class_in_any_script_and_a_foreign_encoder_does_no_harm(texts, encoder):
    plain, embed = (
        TextClassifier(method, encoder).fit(texts[:4], [1, 1, 2, 2])
        for method in ("AUTO", "AUTO-EMBED")
    )
    assert plain.predict(texts[4:]) == [1, 2]
    assert embed.decision_function(texts) == pytest.approx(plain.decision_function(texts), abs=0.02)


def test_names_count_unless_they_are_codes(encoder):
    texts, new = ["aa bb", "aa cc", "dd ee", "dd ff"], ["lost parcel", "wrong invoice"]

    def margins(first, second, method="AUTO-EMBED"):
        model = TextClassifier(method, encoder).fit(texts, [first] * 2 + [second] * 2, new)
        return model.decision_function(new)

    assert margins("lostParcel", "wrong_invoice").argmax(axis=1).tolist() == [0, 1]
    assert np.array_equal(margins("C01", "C02"), margins("X7", "Y8"))
    assert np.array_equal(margins("C01", "C02", "AUTO"), margins("lost", "wrong", "AUTO"))


def test_rare_tags_are_found_and_margins_keep_their_scale():
    tags = np.column_stack([QUEUES == "billing", ["parcel" in text.lower() for text in TEXTS]])
    model = TextClassifier().fit(TEXTS[::2], tags[::2], TEXTS[1::2])
    assert f1_score(tags[1::2], model.predict(TEXTS[1::2]), average=None).min() > 0.6
    margins = TextClassifier().fit(TEXTS, QUEUES).decision_function(TEXTS)
    assert np.median(np.sort(margins), axis=0) == pytest.approx([-1, -1, -1, 1], abs=0.3)


def test_fit_names_the_shares_and_the_encoder(tmp_path):
    data = CHECKOUT / "examples" / "tickets.csv"
    said = command("fit --text body --label queue --outdir none -o", tmp_path / "m", data).stdout
    assert "AUTO compares texts by parts of words (" in said
    assert said.count("AUTO-EMBED") == 1


def test_linear_char_is_ten_lines_of_scikit_learn():
    texts = [*TEXTS[:80], "Größe_1 İs a :-) 请求"]
    words = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2))
    parts = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5))
    oracle = make_pipeline(make_union(words, parts), LinearSVC()).fit(texts, QUEUES[:81])
    found = TextClassifier("LINEAR-CHAR").fit(texts, QUEUES[:81]).decision_function(TEXTS[80:])
    assert found == pytest.approx(oracle.decision_function(TEXTS[80:]), abs=1e-3)


@pytest.mark.parametrize("labels", [QUEUES, QUEUES == "billing"])
def test_embed_linear_is_logistic_regression(labels, encoder):
    vectors = np.array(list(Encoder(**encoder["encoder"], max_tokens=128).encode(TEXTS)), float)
    oracle = (
        LogisticRegression(C=30).fit(vectors[:, :-1], labels).decision_function(vectors[:, :-1])
    )
    found = TextClassifier("EMBED-LINEAR", encoder).fit(TEXTS, labels).decision_function(TEXTS)
    assert (found if oracle.ndim == 2 else found[:, 1]) == pytest.approx(oracle, abs=0.02)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_kernel_that_is_not_finite_is_refused():
    extreme = {"learner": "mix", "views": [{"view": "words", "sigma_factor": 1e-200}]}
    with pytest.raises(TermKernelError, match="not finite"):
        TextClassifier("X", {"definitions": {"X": extreme}}).fit(TEXTS, QUEUES)
