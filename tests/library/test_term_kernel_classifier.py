"""`TermKernelClassifier`, as scikit-learn expects an estimator."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_classifiers_train, parametrize_with_checks

from command_line import command, rows_of
from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.data import frames

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TEXTS, QUEUES = TICKETS.body, TICKETS.queue
IS_BILLING = QUEUES.where(QUEUES == "billing", "other")
FOUR = ["late parcel", "parcel lost", "wrong invoice", "invoice twice"]

VALIDATES_NUMBERS = "It checks how a numeric matrix is validated, and X holds texts."
NOT_APPLICABLE = {
    "check_complex_data": VALIDATES_NUMBERS,
    "check_estimators_empty_data_messages": VALIDATES_NUMBERS,
    "check_fit1d": "A list of texts has one dimension.",
    "check_fit2d_predict1d": "A list of texts has one dimension.",
    "check_n_features_in": "Texts have no number of features.",
    "check_n_features_in_after_fitting": "Texts have no number of features.",
}
NOT_FOR_TEXTS = {
    "check_classifiers_train": "Texts have no number of features. The rest of it runs below.",
}


@pytest.fixture
def numbers_as_words(monkeypatch):
    """scikit-learn's checks pass numbers. Each becomes words that say roughly how large it is."""
    read_texts = frames.read_texts

    def words(column, value):
        if not np.isfinite(value):
            return ""
        steps = (0.25, 0.5, 1, 2, 4)
        return " ".join(f"c{column}s{n}v{int(1000 + value // x)}" for n, x in enumerate(steps))

    def spelled_out(X, columns=()):
        if hasattr(X, "toarray"):
            return read_texts(X)
        rows = np.asarray(X, float).reshape(len(np.asarray(X)), -1)
        return read_texts([" ".join(words(*cell) for cell in enumerate(row)) for row in rows])

    monkeypatch.setattr(frames, "read_texts", spelled_out)


def not_applicable(estimator):
    return NOT_APPLICABLE | (NOT_FOR_TEXTS if estimator.kinds == "joined" else {})


@parametrize_with_checks(
    [TermKernelClassifier(), TermKernelClassifier("EW", kinds="joined")],
    expected_failed_checks=not_applicable,
)
def test_scikit_learns_checks(estimator, check, numbers_as_words):
    check(estimator)


@pytest.mark.parametrize("method", ["AUTO", "EW"])
def test_scikit_learns_check_of_training_but_for_the_number_of_features(method, numbers_as_words):
    class Unvalidated(TermKernelClassifier):
        def __sklearn_tags__(self):
            return replace(super().__sklearn_tags__(), no_validation=True)

    check_classifiers_train("Unvalidated", Unvalidated(method, kinds="joined"))


@pytest.mark.parametrize("method", ["AUTO", "EW", "CNB"])
def test_two_classes_have_one_decision_that_agrees_with_the_prediction(method):
    model = TermKernelClassifier(method).fit(TEXTS[::2], IS_BILLING[::2])
    decisions, predicted = model.decision_function(TEXTS), model.predict(TEXTS)
    assert isinstance(predicted, np.ndarray)
    assert np.array_equal(model.classes_[(decisions > 0).astype(int)], predicted)
    assert model.held_out_decisions().shape == (60,)


def test_roc_auc_by_cross_validation_equals_a_loop():
    expected = []
    for train, test in StratifiedKFold(3).split(TEXTS, IS_BILLING):
        model = TermKernelClassifier().fit(TEXTS[train], IS_BILLING[train])
        expected.append(roc_auc_score(IS_BILLING[test], model.decision_function(TEXTS[test])))
    found = cross_val_score(TermKernelClassifier(), TEXTS, IS_BILLING, scoring="roc_auc", cv=3)
    assert found == pytest.approx(expected)
    assert min(found) > 0.85


@pytest.mark.parametrize("method", ["AUTO", "T"])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: CalibratedClassifierCV(model, cv=3),
        lambda model: TunedThresholdClassifierCV(model, cv=3),
        lambda model: make_pipeline(FunctionTransformer(lambda frame: frame.body), model),
        lambda model: GridSearchCV(model, {"threads": [1]}, scoring="roc_auc", cv=2),
    ],
)
def test_scikit_learns_tools_take_it(method, wrap):
    X = TICKETS[["body"]]
    model = wrap(TermKernelClassifier(method)).fit(X[:90], IS_BILLING[:90])
    assert set(model.predict(X)) == {"billing", "other"}
    assert get_scorer("roc_auc")(model, X[90:], IS_BILLING[90:]) > 0.7


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, ""])
def test_a_missing_label_is_an_unlabelled_row(missing):
    y = np.array([*QUEUES[:40], *[missing] * 80], object)
    found = TermKernelClassifier().fit(TEXTS, y)
    expected = TermKernelClassifier().fit(TEXTS[:40], QUEUES[:40], unlabelled=TEXTS[40:])
    alone = TermKernelClassifier().fit(TEXTS[:40], QUEUES[:40])
    assert np.array_equal(found.decision_function(TEXTS), expected.decision_function(TEXTS))
    assert not np.allclose(found.decision_function(TEXTS), alone.decision_function(TEXTS))
    assert found.score(TEXTS, y) == found.score(TEXTS[:40], QUEUES[:40])


@pytest.mark.parametrize(
    ("y", "predicted"),
    [
        (pd.array([1, 1, 2, 2, None], "Int64"), [1, 1, 2, 2]),
        ([1, 1, -1, -1, np.nan], [1, 1, -1, -1]),
        (pd.Categorical([*"aabb", None]), [*"aabb"]),
        ([True, True, False, False, None], [True, True, False, False]),
        ([["a"], ["a", "b"], ["b"], [], None], [["a"], ["a", "b"], ["b"], []]),
        ([[1, 0], [1, 1], [0, 1], [0, 0], [np.nan, np.nan]], [[1, 0], [1, 1], [0, 1], [0, 0]]),
    ],
)
def test_labels_of_any_kind_come_back_as_an_array_of_that_kind(y, predicted):
    found = TermKernelClassifier("T").fit([*FOUR, "hello"], y).predict(FOUR)
    assert repr(found.tolist()) == repr(predicted)


def test_groups_and_selected_rows_change_the_claims_as_in_the_command(tmp_path):
    picked = np.where(TICKETS.index % 3 == 0, "unsure", "")
    table = TICKETS.assign(who=TICKETS.index // 4, picked_as=picked)
    table.to_csv(tmp_path / "t.csv", index=False)
    command("fit --group-column who -o", tmp_path / "m", tmp_path / "t.csv")
    model = TermKernelClassifier().fit(TEXTS, QUEUES, groups=table.who, selected=picked != "")
    assert model.expected_ == TermKernelClassifier.load(tmp_path / "m").expected_
    assert model.expected_["rows"] == 80
    assert model.expected_ != clone(model).fit(TEXTS, QUEUES, selected=picked != "").expected_


def test_out_of_fold_margins_keep_a_group_together():
    texts = [
        f"{name * 5} wrote {word * 2}" for name in "abcdefghijklmnopqrstuvwx" for word in "vwxyz"
    ]
    groups, y = np.arange(120) // 5, np.arange(120) // 5 % 2

    def accuracy(groups):
        return np.mean((TermKernelClassifier().fit(texts, y, groups).held_out_decisions() > 0) == y)

    assert accuracy(groups) < 0.7 < 0.9 < accuracy(None)


def test_a_pickle_a_clone_and_a_file_give_the_same(tmp_path):
    model = TermKernelClassifier(accuracy=0.8).fit(TICKETS[["body"]], QUEUES)
    model.save(tmp_path / "m")
    new = TICKETS[:9].assign(body=[*FOUR, *FOUR, "Qwrtz"])  # its other columns are passed over
    again = clone(model).fit(TEXTS, QUEUES)
    for other in (pickle.loads(pickle.dumps(model)), model.load(tmp_path / "m"), again):
        assert np.array_equal(other.predict_proba(new), model.predict_proba(new))
        assert other.answer(new)[[0, -1]].tolist() == ["delivery", None]
    new.assign(text="hello").to_csv(tmp_path / "new.csv")
    assert rows_of(command("predict", tmp_path / "m", tmp_path / "new.csv"))[0]["predicted"] == (
        "delivery"
    )
    with pytest.raises(TermKernelError, match="lacks the column"):
        model.predict(new.rename(columns={"body": "words"}))


@pytest.mark.parametrize(
    ("X", "y", "more", "message"),
    [
        ([1, 2, 3, 4], [*"aabb"], {}, "Text 0 is 1,.* string"),
        (TICKETS[["body", "queue"]], QUEUES, {}, "'queue'.* labels"),
        (FOUR, [*"aab"], {}, "4 texts.* 3 labels"),
        (FOUR, [None] * 4, {}, "one class, or none"),
        (FOUR, [0.5, 0.5, 1.0, 1.0], {}, "continuous"),
        (FOUR, [*"aabb"], {"groups": [1]}, "groups has 1 values"),
        (FOUR, [*"aabb"], {"selected": ["yes"] * 4}, "True or False.* not 'yes'"),
    ],
)
def test_bad_input_names_its_cause(X, y, more, message):
    with pytest.raises(TermKernelError, match=message):
        TermKernelClassifier().fit(X, y, **more)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.eye(120), "column 0 .* 1.0.* string"),
        (TICKETS[["ticket", "body"]], "'ticket'.* 1001"),
    ],
)
def test_only_text_can_be_joined(X, message):
    with pytest.raises(TermKernelError, match=message):
        TermKernelClassifier(kinds="joined").fit(X, QUEUES)


def test_score_needs_a_weight_for_each_text():
    texts = ["late parcel", "wrong invoice", "lost parcel"]
    model = TermKernelClassifier("LINEAR").fit(texts[:2], ["a", "b"])
    assert model.score(texts, ["a", "b", "b"], sample_weight=[1, 1, 2]) == 0.5
    with pytest.raises(TermKernelError, match=r"number.* 3 texts"):
        model.score(texts, ["a", "b", "b"], sample_weight=[1, 1])


def test_labels_of_mixed_types_are_read_as_a_files_are():
    texts, model = ["late parcel", "wrong invoice", "lost parcel"], TermKernelClassifier("LINEAR")
    assert model.fit(texts, [1, 2, 1.0]).classes_.tolist() == ["1", "2"]
    assert model.fit(texts, np.array(["a", "b", np.nan])).classes_.tolist() == ["a", "b"]
