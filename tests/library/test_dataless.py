"""The learner with class names and no labels, or few, on texts whose topics are known."""

import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from termkernel import (
    TermKernelClassifier,
    TermKernelError,
    estimate,
    explain,
    suggest,
)
from termkernel.claims.abstention import fewest_labels_to_promise, fit_accuracy_cut
from termkernel.labelling.first_rows import covering_rows
from termkernel.learners.auto.class_balancing import balance_by_background
from termkernel.learners.auto.parameters import Parameters

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TOPICS = {
    "wheat": ["wheat", "barley", "harvest", "farmer", "tractor", "silo", "meadow", "plough"],
    "crude": ["crude", "barrel", "refinery", "pipeline", "tanker", "drilling", "petrol", "opec"],
    "money": ["money", "bank", "loan", "interest", "currency", "deposit", "credit", "bond"],
}


def word_vectors(texts):
    """It stands in for an encoder: the words of a topic lie near each other."""

    def vector(word):
        own = np.random.default_rng(list(word.encode())).normal(size=40)
        own[:3] += [3.0 * (word in words) for words in TOPICS.values()]
        return own

    return np.array([sum(map(vector, text.split()), np.zeros(40)) for text in texts])


NAMES = {
    "learner": "auto",
    "class_names": True,
    "views": [{"view": word_vectors, "normalize": True}],
}
CONFIG = {"definitions": {"NAMES": NAMES, "BARE": {"base": "NAMES", "without": ["self_training"]}}}


def texts_on(sizes, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(list(TOPICS), sizes))
    fillers = [f"filler{number}" for number in range(30)]
    words = ([*rng.choice(TOPICS[each], 3, False), *rng.choice(fillers, 3)] for each in labels)
    return np.array(list(map(" ".join, words)), object), labels.astype(object)


def model(classes=tuple(TOPICS), **more):
    return TermKernelClassifier("NAMES", CONFIG, classes=classes, **more)


@pytest.fixture(scope="module")
def from_names():
    with pytest.warns(UserWarning, match="states no expected accuracy"):
        return model().fit(texts_on([40, 40, 40])[0])


def test_unlabelled_texts_refine_the_names(from_names):
    bare = TermKernelClassifier("BARE", CONFIG, classes=list(TOPICS)).fit(texts_on([40, 40, 40])[0])
    new = texts_on([100, 100, 100], seed=1)
    assert from_names.score(*new) > max(0.9, bare.score(*new) + 0.03)


def test_the_classes_need_not_be_equally_common():
    texts, labels = texts_on([140, 40, 20])
    predicted = model().fit(texts).predict(texts)
    assert (predicted == "wheat").mean() == pytest.approx(0.7, abs=0.04)
    assert (predicted == labels).mean() > 0.93


def test_a_background_removes_a_names_bias_and_keeps_the_classes_sizes():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [700, 200, 100])
    decisions = 0.1 * np.eye(3)[truth] + rng.normal(0, 0.02, (1000, 3)) + [0, 0.3, -0.1]
    assert (decisions.argmax(axis=1) == 1).all()
    margins = balance_by_background(decisions, True, Parameters())(decisions)
    assert (margins.argmax(axis=1) == truth).mean() > 0.98
    assert margins.max(axis=1).mean() == pytest.approx(1)


def test_no_labels_no_claims(stand_ins, tmp_path):
    from_names = TermKernelClassifier(classes=list(TOPICS)).fit(texts_on([9, 9, 9])[0])
    from_names.save(tmp_path / "m")
    texts, _ = texts_on([5, 5, 5], seed=2)
    for fitted in (
        from_names,
        TermKernelClassifier.load(tmp_path / "m"),
        pickle.loads(pickle.dumps(from_names)),
    ):
        assert np.array_equal(fitted.decision_function(texts), from_names.decision_function(texts))
        assert fitted.expected_ is None
        assert not hasattr(fitted, "predict_proba")
        for claim in (fitted.answer, lambda texts, fitted=fitted: estimate(fitted, texts)):
            with pytest.raises(TermKernelError, match="at least 10 random labels"):
                claim(texts)
    with pytest.raises(TermKernelError, match=r"95%.* at least 45"):
        model(accuracy=0.95).fit(texts)


@pytest.mark.parametrize("accuracy", [0.8, 0.9, 0.95, 0.99])
def test_the_fewest_labels_for_a_promise_are_just_enough(accuracy):
    def threshold(rows):
        return fit_accuracy_cut(accuracy, np.linspace(1, 0.5, rows), np.ones(rows, bool)).threshold

    assert threshold(fewest_labels_to_promise(accuracy)) is not None
    assert threshold(fewest_labels_to_promise(accuracy) - 1) is None


def test_guesses_never_count_as_labels():
    texts, labels = texts_on([40, 40, 40])
    labels[9:] = None
    assert model().fit(texts, labels).expected_ is None
    labels[:20] = texts_on([40, 40, 40])[1][:20]
    assert model().fit(texts, labels).expected_["rows"] == 20


def test_explain_gives_the_words_of_the_guesses(from_names):
    for name, words in explain(from_names, top=3).groupby("class").word:
        assert set(words) <= set(TOPICS[name])


@pytest.mark.parametrize("labelled", [1, 6, 40, 150])
def test_a_class_without_a_labelled_row_stays_predictable(labelled):
    texts, labels = texts_on([100, 100, 40])
    given = np.full(len(texts), None)
    known = np.flatnonzero(labels != "money")[:labelled]
    given[known] = labels[known]
    fitted = model({**dict.fromkeys(TOPICS), "money": "bank loan"}).fit(texts, given)
    new, truth = texts_on([30, 30, 30], seed=1)
    assert (fitted.predict(new[truth == "money"]) == "money").mean() > 0.7
    assert fitted.score(new, truth) > 0.85


def test_labels_overrule_misleading_names():
    texts, labels = texts_on([60, 60, 60])
    swapped = np.array([{"wheat": "crude", "crude": "wheat"}.get(each, each) for each in labels])
    assert (
        model().fit(texts[:90], swapped[:90], unlabelled=texts[90:]).score(texts[90:], swapped[90:])
        > 0.95
    )


def test_descriptions_help_codes_that_have_labels_too():
    texts, labels = texts_on([40, 40, 40])
    codes = np.array([list(TOPICS).index(label) for label in labels])
    first = [list(codes).index(code) for code in range(3)]
    classes = {code: " ".join(words) for code, words in enumerate(TOPICS.values())}
    plain = TermKernelClassifier().fit(texts[first], codes[first])
    described = model(classes).fit(texts[first], codes[first])
    assert described.classes_.tolist() == [0, 1, 2]
    assert plain.score(texts, codes) < 0.95
    assert described.score(texts, codes) == 1


def test_several_labels_to_a_text():
    fitted = model(multi_label=True).fit(texts_on([40, 40, 40])[0])
    both = " ".join([*TOPICS["wheat"], *TOPICS["money"]])
    predicted = fitted.predict([both, "crude barrel tanker"]).tolist()
    assert predicted == [["money", "wheat"], ["crude"]]


def test_labels_take_the_lists_spelling_and_one_that_it_lacks_is_named():
    texts = ["wheat barley", "crude barrel", "bank loan"]
    assert model().fit(texts, ["Wheat", None, None]).classes_.tolist() == sorted(TOPICS)
    with pytest.raises(TermKernelError, match=r"lacks the label 'whaet'.*mean 'wheat'"):
        model().fit(texts, ["whaet", None, None])


@pytest.mark.parametrize(("entry", "is_doubted"), [(None, True), ({"was": "money"}, False)])
def test_the_part_of_a_split_is_to_be_labelled_and_not_dropped(entry, is_doubted):
    texts, labels = texts_on([20, 20, 20])
    some = [label if row % 4 == 0 else None for row, label in enumerate(labels)]
    classes = dict.fromkeys(TOPICS) | {"pension": entry}
    with pytest.warns(UserWarning, match="'pension'") as caught:
        model().set_params(classes=classes).fit(texts, some)
    said = " ".join(str(each.message) for each in caught)
    assert bool(re.search(r"resembles.* 'pension'.* off the list", said)) == is_doubted
    assert bool(re.search(r"split.* 'pension'\. Label", said)) != is_doubted


def test_a_method_that_reads_no_names_says_so():
    texts = ["wheat barley", "crude barrel", "bank loan"]
    with pytest.raises(TermKernelError, match=r"T needs.* two classes"):
        TermKernelClassifier("T", classes=list(TOPICS)).fit(texts)
    with pytest.warns(UserWarning, match="never predicts 'money'"):
        TermKernelClassifier("T", classes=list(TOPICS)).fit(texts, ["wheat", "crude", None])


@pytest.mark.parametrize("texts", [["wheat"], ["wheat", "wheat"], ["wheat", "", "crude"]])
def test_a_handful_of_texts_will_do(texts):
    assert clone(model()).fit(texts).predict(["wheat"])[0] == "wheat"


class TestTheFirstSheet:
    def test_it_covers_a_rare_class(self):
        texts, labels = texts_on([150, 100, 6])
        batch = suggest(texts, n=6, classes=list(TOPICS), method="NAMES", config=CONFIG)
        assert labels[batch.index[:3]].tolist() == list(TOPICS) == batch.model_guess[:3].tolist()
        assert batch.index.is_unique
        assert batch.model_guess.notna().all()

    def test_a_class_can_be_found_by_its_name(self):
        texts, labels = texts_on([100, 100, 10])
        batch = suggest(
            texts, n=5, find="Money", classes=list(TOPICS), method="NAMES", config=CONFIG
        )
        assert set(labels[batch.index]) == {"money"}

    @given(st.integers(1, 30), st.integers(2, 8), st.integers(1, 40), st.integers(0, 99))
    def test_covering_rows_are_distinct_and_leave_room(self, rows, classes, count, seed):
        margins = np.random.default_rng(seed).normal(size=(rows, classes))
        picks = covering_rows(margins, np.arange(classes), count)
        assert len(set(picks)) == len(picks) <= min(count, max(classes, count // 2))
        assert len(picks) >= min(rows, classes, count)

    def test_without_a_list_it_shows_the_main_groups(self):
        texts, labels = texts_on([40, 20, 15])
        found = suggest(texts, n=3).attrs
        assert sum(group["size"] for group in found["groups"]) == 75
        assert {labels[group["rows"][0]] for group in found["groups"]} == set(TOPICS)
        for group in found["groups"]:
            (topic,) = set(labels[group["rows"]])
            assert group["words"][0] in TOPICS[topic]
            assert group["texts"][0] in "\n".join(found["summary"])
