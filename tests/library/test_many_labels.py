"""AUTO above the switch of solver, which these tests move down."""

import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import beta
from sklearn.datasets import load_digits
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

import termkernel
from command_line import command
from internals import Block, Resources, read_dataset
from orders import orders
from termkernel import TermKernelClassifier, TermKernelError, memory
from termkernel.features import counts, large_samples
from termkernel.learners.auto import primal
from termkernel.svm.descent import Descent, Shard, Stopping
from termkernel.svm.feature_map import FeatureMap, Features
from termkernel.svm.least_squares import KernelSum
from topics import topics

SOONER = {"many_examples": 100, "search_examples": 200, "landmarks": 200, "held_out_fraction": 0.3}
(TEXTS, LABELS), (NEW, TRUTH) = topics(900, 1), topics(1500, 2)


def large(method="AUTO", config=(), **options):
    definitions = {"definitions": {method: {"params": SOONER}}}
    return TermKernelClassifier(method, definitions | dict(config), **options)


def linear():
    return TermKernelClassifier("LINEAR", calibrate=True)


@pytest.fixture(scope="module")
def model():
    return large(accuracy=0.95).fit(TEXTS, LABELS)


class TestTheDescent:
    RNG = np.random.default_rng(0)
    TERMS = sparse.random_array((120, 30), density=0.2, rng=RNG, dtype=np.float32, format="csr")
    DENSE = RNG.normal(0, 0.3, (120, 4)).astype(np.float32)
    X = np.hstack([TERMS.toarray(), DENSE])
    IS_POSITIVE = X @ RNG.normal(size=(34, 3)) + RNG.normal(0, 0.3, (120, 3)) > 0.3

    def start(self, targets, threads=1, dense=DENSE):
        features = Features(self.TERMS, dense)
        shards = [
            Shard(rows, features.take(rows), targets[rows].astype("f4"), np.ones(len(rows), "f4"))
            for rows in np.array_split(np.arange(120), 3)
        ]
        return Descent.start(shards, np.ones(3), Stopping(1e-6, 3000), Resources(threads))

    def test_other_targets_give_ridge_regression(self):
        targets = 0.1 + 0.8 * self.IS_POSITIVE
        expected = np.linalg.solve(self.X.T @ self.X + 0.5 * np.eye(34), self.X.T @ targets)
        assert self.start(targets).solved(0.5).all_weights == pytest.approx(expected, abs=1e-4)

    def test_it_is_liblinears_svm(self):
        # With a large constant feature the intercept is free, and 2f - 1 is the usual margin.
        constant = np.full((120, 1), 4, np.float32)
        descent = self.start(self.IS_POSITIVE, dense=np.hstack([self.DENSE, constant]))
        margins = 2 * np.hstack([self.X, constant]) @ descent.solved(0.5).all_weights - 1
        for ours, is_positive in zip(margins.T, self.IS_POSITIVE.T, strict=True):
            svm = LinearSVC(C=1, intercept_scaling=4, tol=1e-8).fit(self.X, is_positive)
            assert ours == pytest.approx(svm.decision_function(self.X), abs=0.02)

    def test_taking_examples_back_is_like_never_having_had_them(self):
        start, some = self.start(self.IS_POSITIVE), np.arange(0, 120, 4)
        whole = start.solved(0.2)
        never = start.without(some).solved(0.2).all_weights
        assert whole.without(some).solved(0.2).all_weights == pytest.approx(never, abs=1e-3)
        assert np.abs(whole.all_weights - never).max() > 0.05
        on_two = self.start(self.IS_POSITIVE, threads=2).solved(0.2)
        assert np.array_equal(on_two.all_weights, whole.all_weights)


def test_the_features_give_the_kernel_up_to_a_constant_and_the_machine_their_decisions():
    rng = np.random.default_rng(0)
    terms = sparse.random_array((150, 2000), density=0.02, rng=rng, format="csr")
    matrices = terms, rng.normal(size=(150, 3))
    blocks = [Block(each, np.ones((1, each.shape[1])), True, 0.5) for each in matrices]
    kernel, rows = KernelSum(blocks, np.ones(2)), np.arange(150)
    feature_map = FeatureMap.of(kernel, rows[:100], most_features=100)
    features = feature_map.features(rows)
    whole = features.times(np.eye(features.width))

    def distances(gram):
        return (np.diag(gram) + np.diag(gram)[:, None] - 2 * gram)[np.triu_indices(150, 1)]

    gaps = distances(kernel.gram(rows, rows)) - distances(whole @ whole.T)
    assert np.ptp(gaps) < 0.01
    weights = rng.normal(size=(features.width, 2))
    decisions = feature_map.machine(weights, np.array([1, 2])).decide(matrices)
    assert decisions == pytest.approx(features.times(weights) + np.array([1, 2]), abs=2e-3)


def test_there_is_no_step_at_the_switch_and_the_claims_hold(model):
    accuracy = model.score(NEW, TRUTH)
    assert accuracy > TermKernelClassifier().fit(TEXTS, LABELS).score(NEW, TRUTH) - 0.02
    assert model.expected_["accuracy"]["low"] < accuracy < model.expected_["accuracy"]["high"]
    answers = model.answer(NEW)
    is_answered = np.array([each is not None for each in answers])
    assert is_answered.mean() > 0.4
    assert (answers[is_answered] == TRUTH[is_answered]).mean() > 0.94
    shares = termkernel.estimate(model, NEW).sort_index()
    assert shares.share.to_numpy() == pytest.approx(np.bincount(TRUTH) / len(TRUTH), abs=0.025)


@pytest.mark.parametrize(
    ("build", "left_out"), [(large, 1 / 4), (TermKernelClassifier, 0), (linear, 1 / 10)]
)
def test_an_interval_is_clopper_and_pearsons_with_nadeau_and_bengios_variance(build, left_out):
    expected = build().fit(TEXTS, LABELS).expected_
    assert expected.get("left_out", 0) == pytest.approx(left_out, abs=0.002)
    accuracy = expected["accuracy"]
    rows = 1 / (1 / expected["rows"] + 1 / (len(TEXTS) * (1 - expected.get("left_out", 0))))
    right = accuracy["value"] * rows
    assert accuracy["low"] == pytest.approx(beta.ppf(0.025, right, rows - right + 1))
    high = beta.ppf(0.975, right + 1, rows - right)
    assert accuracy["high"] == pytest.approx(high)


def test_shuffled_labels_are_not_flattered():
    shuffled = np.random.default_rng(0).permutation(LABELS)
    accuracy = large().fit(TEXTS, shuffled).expected_["accuracy"]
    assert accuracy["value"] == pytest.approx(1 / 12, abs=0.03)


def test_the_machine_does_not_grow_and_is_saved_whole(model, tmp_path):
    def size(fitted):
        assert fitted.model_.predictor.landmarks is None
        _, of_characters = fitted.model_.predictor.linear  # the pairs of words do grow
        return of_characters.coefficients.size

    assert size(large().fit(TEXTS[:450], LABELS[:450])) == size(model)
    model.save(tmp_path / "m")
    loaded = TermKernelClassifier.load(tmp_path / "m")
    assert np.array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))
    on_two = large(threads=2).fit(TEXTS, LABELS)
    assert np.array_equal(on_two.decision_function(NEW), model.decision_function(NEW))


def test_of_very_many_texts_only_the_words_are_all_counted(model, monkeypatch):
    monkeypatch.setattr(large_samples, "MOST_COUNTED", 400)
    monkeypatch.setattr(large_samples, "MOST_KEPT", 250)
    monkeypatch.setattr(primal, "EXAMPLES_PER_SHARD", 250)
    counted = []
    count_terms = counts.count_terms

    def counting(texts, tokeniser, verbose):
        counted.append((len(texts), tokeniser.char_ngrams))
        return count_terms(texts, tokeniser, verbose)

    monkeypatch.setattr(counts, "count_terms", counting)
    monkeypatch.setattr("termkernel.model.folds.MOST_CALIBRATION_ROWS", 300)
    fitted = large(config={"tokeniser": {"stemmer": "english"}}).fit(TEXTS, LABELS)
    assert max(size for size, characters in counted if characters) == 400
    assert fitted.model_.views[0].tokeniser.stemmed_by
    assert fitted.score(NEW, TRUTH) > model.score(NEW, TRUTH) - 0.03


def test_columns_vectors_and_several_labels():
    assert large().fit(*orders(400)).score(*orders(300, seed=1)) > 0.9
    digits, labels = load_digits(return_X_y=True)
    assert large().fit(digits[::2], labels[::2]).score(digits[1::2], labels[1::2]) > 0.95
    tags = [[label, f"group {label % 3}"] for label in LABELS]
    predicted = large().fit(TEXTS, tags).predict(NEW)
    assert np.mean([str(label) in row for label, row in zip(TRUTH, predicted, strict=True)]) > 0.7


def test_thresholds_suit_decisions_that_a_large_ridge_has_shrunk():
    marks, truth = (np.eye(12, dtype=int)[each] for each in (LABELS, TRUTH))
    config = {"definitions": {"AUTO": {"params": SOONER | {"ridge_path": [15]}}}}
    fitted = TermKernelClassifier(config=config, multi_label=True).fit(TEXTS, marks)
    margins = fitted.decision_function(NEW)
    by_cut = {cut: f1_score(truth, margins > cut, average="macro") for cut in np.arange(-6, 7) / 20}
    assert by_cut[0] > max(by_cut.values()) - 0.05


@pytest.mark.usefixtures("stand_ins")
def test_encoders_and_the_functions():
    names = np.array([f"{letter}topic" for letter in "abcdefghijkl"], object)
    fitted = large("AUTO-MAX").fit(TEXTS[:400], names[LABELS[:400]])
    assert fitted.score(NEW[:300], names[TRUTH[:300]]) > 0.7
    config = {"definitions": {"AUTO": {"params": SOONER}}}
    some = [*LABELS[:200], *[None] * 100]
    assert len(termkernel.suggest(TEXTS[:300], some, n=5, config=config)) == 5
    assert len(termkernel.check(TEXTS[:300], some, n=5, config=config)) == 5
    assert large().fit(TEXTS[:150], LABELS[:150]).held_out_decisions(2).shape == (150, 12)


def test_a_job_that_cannot_fit_is_refused_before_any_text_is_counted(monkeypatch):
    monkeypatch.setattr(memory, "_available", lambda: 1e9)
    monkeypatch.setattr(counts, "count_terms", None)
    with pytest.raises(TermKernelError, match=r"3,000 classes with 9,000 documents .* 1.0 GB"):
        TermKernelClassifier().fit(TEXTS * 10, np.arange(9000) % 3000)


def test_a_file_that_cannot_fit_is_not_read_to_its_end(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(memory, "_available", lambda: 4e8)
    table = pd.DataFrame({"text": list(TEXTS) * 50, "label": np.tile(LABELS, 50)})
    table.to_csv("big.csv", index=False)
    with pytest.raises(TermKernelError, match=r"first 20,000 labelled documents .* 0.4 GB are"):
        command("fit big.csv -o m")
    table.label = table.label.where(table.index < 50)  # rows without a label do not count
    table.to_csv("big.csv", index=False)
    corpus = read_dataset("big.csv", check_size=lambda *size: pytest.fail(f"checked at {size}"))
    assert len(corpus) == len(table)


@pytest.mark.slow
def test_a_long_fit_shows_progress_and_ctrl_c_leaves_the_earlier_model(model, tmp_path):
    model.save(tmp_path / "m")
    before = (tmp_path / "m").read_bytes()
    texts, labels = topics(150_000, 3)
    pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "big.csv", index=False)
    screen, terminal = os.openpty()
    # On a fast machine, no step would last long enough for a bar.
    program = "import termkernel.progress as p; p.DELAY = 0; import termkernel.__main__"
    command = [sys.executable, "-c", program, "fit", "big.csv", "-o", "m"]
    size = {"TQDM_NCOLS": "80", "TQDM_NROWS": "20"}  # a new terminal has none
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=terminal,
        env=os.environ | size,
        # A shell's background jobs would inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    os.close(terminal)
    shown = b""
    while b"%|" not in shown:
        shown += os.read(screen, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) != 0
    assert (tmp_path / "m").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["big.csv", "m"]
