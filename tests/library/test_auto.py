"""AUTO, its mathematics, and the baselines that it is measured against."""

from dataclasses import fields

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
from internals import Block, Encoder
from messages import says
from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.learners.auto import kernel_learning
from termkernel.learners.auto.kernel_learning import (
    Objective,
    learn_hyperparameters,
    starting_point,
)
from termkernel.learners.auto.loss import is_clearly_lower
from termkernel.learners.auto.parameters import Parameters
from termkernel.svm.least_squares import KernelSum, solve_with_leave_one_out
from tiny_encoder import write_tiny_encoder
from topics import topics

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TEXTS, QUEUES = TICKETS.body.to_numpy(object), TICKETS.queue.to_numpy(object)


@pytest.fixture
def encoder(tmp_path):
    write_tiny_encoder(tmp_path)
    return {"encoder": {"models": [str(tmp_path)], "replace_auto": False}}


def auto(base="AUTO", config=None, threads=1, without=(), **params):
    definition = {"base": base, "params": params, "without": list(without)}
    return TermKernelClassifier("X", {"definitions": {"X": definition}, **(config or {})}, threads)


def accuracy(model, decisions, labels):
    return np.mean(np.array(model.classes_)[decisions.argmax(axis=1)] == labels)


@given(st.integers(0, 999), st.integers(2, 12))
def test_leave_one_out_equals_refitting(seed, size):
    rng = np.random.default_rng(seed)
    gram, targets = rbf_kernel(rng.random((size, 3))) + 1, rng.random((size, 2))
    copies = rng.integers(1, 4, size)
    found = solve_with_leave_one_out(gram.copy(), targets, 0.05 / copies)[1]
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
    mixture = KernelSum(blocks, np.array([1.0, 2.0]), threads=2)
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
    start = starting_point(np.array([0.3, 0.7]), Parameters())
    objective = Objective(start, grams, targets, copies, single_label)
    numeric = approx_fprime(point, lambda x: objective(x)[0], 1e-7)
    assert objective(point)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-3)
    assert learn_hyperparameters(objective, Parameters()).kernel_weights[0] > 0.5


@pytest.mark.parametrize("single_label", [True, False])
def test_a_few_steps_come_close_to_the_best_kernel_weights(single_label):
    rng, losses = np.random.default_rng(0), []
    targets = np.eye(10)[np.arange(200) % 10]
    views = [targets + rng.normal(0, spread, targets.shape) for spread in (0.3, 0.6, 3)]
    given = np.array([rbf_kernel(view) + 1 for view in views]), targets, np.ones(200)

    class Recorded(Objective):
        def __call__(self, point):
            found = super().__call__(point)
            losses.append(found[0])
            return found

    start = starting_point(np.ones(3) / 3, Parameters())
    learn_hyperparameters(Recorded(start, *given, single_label), Parameters())
    best = minimize(Objective(start, *given, single_label), start, jac=True).fun
    assert len(losses) <= 10
    assert min(losses) - best < 0.05 * (losses[0] - best)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("length", [0, 1e-300, 1e-42, 1e-30, 1e-20, 1e-10])
def test_a_vanishing_vector_leaves_the_kernel_sound(dtype, length):
    vectors, rows = np.random.default_rng(0).normal(size=(6, 3)), np.arange(6)
    vectors[:2] *= length
    block = Block(vectors, np.ones((1, 3)), normalize=True)
    gram = KernelSum([block], np.ones(1), dtype=dtype).gram(rows, rows)
    units = vectors[2:] / np.linalg.norm(vectors[2:], axis=1, keepdims=True)
    assert gram[2:, 2:] == pytest.approx(rbf_kernel(units, gamma=0.5) + 1, abs=1e-5)
    assert ((gram > 1) & (gram <= 2)).all()


def test_held_out_decisions_are_at_chance_on_shuffled_labels(encoder, monkeypatch):
    """Copies, the weighted view, the encoder, the names and self-training are all in use."""
    monkeypatch.setattr(kernel_learning, "is_clearly_lower", lambda *losses: True)

    def held_out(labels):
        texts, labels = [*TEXTS[:96], *map(str.upper, TEXTS[:96])], np.tile(labels, 2)
        model = auto("AUTO-EMBED", encoder).fit(texts, labels, unlabelled=TEXTS[96:])
        assert model.model_.weight_by_title["words that mark a class"] == 0.5
        assert model.score(texts, labels) > 0.95
        return accuracy(model, model.held_out_decisions(), labels)

    shuffled = [held_out(np.random.default_rng(seed).permutation(QUEUES[:96])) for seed in range(6)]
    assert np.mean(shuffled) == pytest.approx(0.25, abs=0.06)
    assert held_out(QUEUES[:96]) > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("telling", [0.35, 0])
def test_the_accuracy_to_expect_is_fair_with_four_labels_a_class(telling):
    gaps = []
    for seed in range(25):
        model = TermKernelClassifier().fit(*topics(120, seed, 30, telling))
        found = model.score(*topics(1000, 100 + seed, 30, telling))
        gaps.append(model.expected_["accuracy"]["value"] - found)
    assert np.mean(gaps) == pytest.approx(0, abs=0.018)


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
        TermKernelClassifier(method, encoder).fit(texts[:4], [1, 1, 2, 2])
        for method in ("AUTO", "AUTO-EMBED")
    )
    assert plain.predict(texts[4:]).tolist() == [1, 2]
    assert embed.decision_function(texts) == pytest.approx(plain.decision_function(texts), abs=0.02)


def test_codes_that_all_differ_are_told_apart_by_their_parts():
    codes = [f"{prefix}{number}" for number in range(1000, 1040) for prefix in ("ab", "xy")]
    model = TermKernelClassifier().fit(codes[:60], [code[0] for code in codes[:60]])
    assert model.predict(codes[60:]).tolist() == ["a", "x"] * 10


def test_names_count_unless_they_are_codes(encoder):
    texts, new = ["aa bb", "aa cc", "dd ee", "dd ff"], ["lost parcel", "wrong invoice"]

    def margins(first, second, method="AUTO-EMBED"):
        model = TermKernelClassifier(method, encoder).fit(
            texts, [first] * 2 + [second] * 2, unlabelled=new
        )
        return model.decision_function(new)

    assert (margins("lostParcel", "wrong_invoice") > 0).tolist() == [False, True]
    assert np.array_equal(margins("C01", "C02"), margins("X7", "Y8"))
    assert np.array_equal(margins("C01", "C02", "AUTO"), margins("lost", "wrong", "AUTO"))


def test_rare_tags_are_found_and_margins_keep_their_scale():
    tags = np.column_stack([QUEUES == "billing", ["parcel" in text.lower() for text in TEXTS]])
    model = TermKernelClassifier().fit(TEXTS[::2], tags[::2], unlabelled=TEXTS[1::2])
    assert f1_score(tags[1::2], model.predict(TEXTS[1::2]), average=None).min() > 0.6
    margins = TermKernelClassifier().fit(TEXTS, QUEUES).decision_function(TEXTS)
    assert np.median(np.sort(margins), axis=0) == pytest.approx([-1, -1, -1, 1], abs=0.3)


def test_fit_names_the_shares_and_mentions_auto_max_in_one_line(tmp_path):
    data = CHECKOUT / "examples" / "tickets.csv"
    said = command("fit --text body --label queue -o", tmp_path / "m", data).stdout
    assert says(said, "AUTO", "by parts of words (")
    assert said.count("AUTO-MAX") == 1


@pytest.mark.parametrize(("kernel", "tolerance"), [(None, 2e-3), ("rbf", 1e-5)])
def test_without_any_step_auto_is_kernel_ridge_regression(kernel, tolerance):
    """Its weights are rounded to 16 bits, which the RBF kernel's support vectors are not."""
    texts = TICKETS.body.str.replace(r"[\W_]+", " ", regex=True).tolist()
    trigrams = {"view": "characters", "tokeniser": {"char_ngrams": [3]}}
    definition = {
        "learner": "auto",
        "views": [{"view": "words", "share": 0.2}, {**trigrams, "share": 0.6}, "lsi"],
        "without": ["kernel_learning", "class_balancing", "self_training", "lsi"],
        "params": {"ridge": 0.3},
    } | ({"kernel": kernel} if kernel else {})
    model = TermKernelClassifier("X", {"definitions": {"X": definition}})
    model.fit(texts[:60], QUEUES[:60], unlabelled=texts[60:])
    gram = 1
    words = " ".join(texts[:60]).lower().split()
    kept = {word for word in words if word.isalpha() or words.count(word) > 1}
    for weight, options in (
        (0.25, {"token_pattern": r"\w+", "vocabulary": kept}),
        (0.75, {"analyzer": "char_wb", "ngram_range": (3, 3), "min_df": 2}),
    ):
        x = TfidfVectorizer(sublinear_tf=True, **options).fit(texts[:60]).transform(texts)
        gram += weight * (rbf_kernel(x, x[:60], gamma=0.5) if kernel else (x @ x[:60].T).toarray())
    oracle = KernelRidge(0.3, kernel="precomputed").fit(gram[:60], pd.get_dummies(QUEUES[:60]))
    expected = 2 * oracle.predict(gram[60:]) - 1
    assert model.decision_function(texts[60:]) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("step", "same"),
    [
        ("self_training", {"pseudo_label_fraction": 0}),
        ("class_balancing", {"mean_shrinkage": 0, "spread_power": 0}),
        ("class_names", None),
        ("kernel_learning", None),
        ("embedding", None),
    ],
)
def test_each_step_has_an_effect_and_can_be_turned_off(encoder, step, same, monkeypatch):
    monkeypatch.setattr("termkernel.features.embedding.LEAST_TRUST", 1)  # it knows no language

    def fitted(**changes):
        without_dataless = auto("AUTO-EMBED", encoder, handover=[0, 1], **changes)
        return without_dataless.fit(TEXTS[:40], QUEUES[:40], unlabelled=TEXTS[40:])

    whole, reduced = fitted(), fitted(without=[step])
    decisions = reduced.decision_function(TEXTS)
    assert np.abs(whole.decision_function(TEXTS) - decisions).max() > 0.01
    if same:
        assert fitted(**same).decision_function(TEXTS) == pytest.approx(decisions)
    assert ("meaning" in reduced.model_.weight_by_title) == (step != "embedding")


def test_a_classs_only_text_stands_for_the_classes_that_the_sample_missed(encoder):
    texts = [*TEXTS[:40], "parcel refund", "password invoice"]
    model = auto("AUTO-EMBED", encoder, name_strengths=4)
    model.fit(texts, [*QUEUES[:40], *texts[40:]])
    f_of = {each["class"]: each["f1"] for each in model.expected_["classes"]}
    assert [f_of[name] for name in texts[40:]] == [0, 0]
    assert model.predict(texts[40:]).tolist() == texts[40:]


def test_a_choice_needs_a_gain_of_one_standard_error():
    usual, noise = np.ones(100), np.tile([-1, 1], 50)
    assert is_clearly_lower(usual - 0.11 + noise, usual)
    assert not is_clearly_lower(usual - 0.09 + noise, usual)
    assert not is_clearly_lower(usual, usual)


def test_a_former_parameter_keeps_what_meaning_it_can():
    def decisions(**params):
        return auto(**params).fit(TEXTS[:50], QUEUES[:50]).decision_function(TEXTS)

    with pytest.warns(UserWarning, match="runaway_factor has no effect"):
        assert np.array_equal(decisions(runaway_factor=2), decisions())
    with pytest.warns(UserWarning, match="is now mean_shrinkage"):
        assert np.array_equal(decisions(mean_shrinkages=[0.75, 0]), decisions(mean_shrinkage=0.75))
    assert not np.allclose(decisions(mean_shrinkage=0.75), decisions())


def test_every_parameter_is_used():
    package = CHECKOUT / "workflow_scripts" / "termkernel" / "learners" / "auto"
    code = "".join(path.read_text() for path in package.glob("*.py"))
    names = [each.name for each in fields(Parameters) if "meaning" in each.metadata]
    assert len(names) > 30
    assert [name for name in names if f"params.{name}" not in code] == []


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({"params": {"rigde": 1}}, "params.rigde: unknown.*'ridge'"),
        ({"params": {"ridge": 0}}, "params.ridge: 0 .*above 0"),
        ({"params": {"ridge": float("inf")}}, "params.ridge: inf .*above 0"),
        ({"params": {"search_steps": 1.5}}, "1.5 .*whole number"),
        ({"params": {"search_steps": True}}, "True .*whole number"),
        ({"params": {"ridge_path": []}}, "ridge_path.* list of numbers"),
        ({"params": {"handover": [5, 1]}}, "handover.* lower"),
        ({"without": ["self-training"]}, "no step.*'self_training'"),
        ({"without": ["words", "characters", "lsi"]}, "view without.* weighting"),
        ({"without": ["words", "characters", "lsi", "weighted_words"]}, "leaves no view"),
        ({"base": "T", "params": {"ridge": 1}}, "svm.* no params"),
        ({"base": "T", "without": "self_training"}, "no step.* from words"),
    ],
)
def test_faults_in_params_and_without_are_named(definition, message):
    with pytest.raises(TermKernelError, match=f"definitions.X: .*{message}"):
        TermKernelClassifier("X", {"definitions": {"X": {"base": "AUTO", **definition}}}).fit(
            TEXTS, QUEUES
        )


def test_linear_char_is_ten_lines_of_scikit_learn():
    texts = [*TEXTS[:80], "Größe_1 İs a :-) 请求"]
    words = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2))
    parts = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 5))
    oracle = make_pipeline(make_union(words, parts), LinearSVC()).fit(texts, QUEUES[:81])
    found = (
        TermKernelClassifier("LINEAR-CHAR").fit(texts, QUEUES[:81]).decision_function(TEXTS[80:])
    )
    assert found == pytest.approx(oracle.decision_function(TEXTS[80:]), abs=1e-3)


@pytest.mark.parametrize("labels", [QUEUES, QUEUES == "billing"])
def test_embed_linear_is_logistic_regression(labels, encoder):
    vectors = np.array(
        list(Encoder(*encoder["encoder"]["models"], max_tokens=128).encode(TEXTS)), float
    )
    oracle = (
        LogisticRegression(C=30).fit(vectors[:, :-1], labels).decision_function(vectors[:, :-1])
    )
    found = (
        TermKernelClassifier("EMBED-LINEAR", encoder).fit(TEXTS, labels).decision_function(TEXTS)
    )
    assert found == pytest.approx(oracle, abs=0.02)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_kernel_that_is_not_finite_is_refused():
    extreme = {"learner": "auto", "views": [{"view": "words", "sigma_factor": 1e-200}]}
    with pytest.raises(TermKernelError, match="not finite"):
        TermKernelClassifier("X", {"definitions": {"X": extreme}}).fit(TEXTS, QUEUES)
