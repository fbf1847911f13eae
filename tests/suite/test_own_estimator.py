import importlib
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import ClassifierMixin, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier, OutputCodeClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from command_line import command
from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.plugins import load_plugin
from termkernel.workflow import digest

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv").sample(frac=1, random_state=0)
TEXTS, NEW = list(TICKETS.body[:80]), list(TICKETS.body[80:])
QUEUES = TICKETS.queue[:80].to_numpy(str)
TAGS = np.c_[QUEUES == "billing", [len(text) > 45 for text in TEXTS], QUEUES < "c"].astype(int)
FOREST = RandomForestClassifier(5, random_state=0)
STRICT = FixedThresholdClassifier(LogisticRegression(), threshold=0.27)


def own(estimator):
    return TermKernelClassifier("MINE", {"definitions": {"MINE": {"estimator": lambda: estimator}}})


@pytest.mark.parametrize(
    ("last", "labels"),
    [
        (LinearSVC(random_state=0), QUEUES),
        (MultinomialNB(), QUEUES),
        (SVC(decision_function_shape="ovo"), QUEUES),
        (OutputCodeClassifier(RidgeClassifier(), random_state=0), QUEUES),
        (FOREST, QUEUES),
        (STRICT, np.where(QUEUES == "billing", "yes", "no")),
        (FOREST, TAGS),
        (OneVsRestClassifier(MultinomialNB()), TAGS),
        (MultiOutputClassifier(LogisticRegression()), TAGS),
        (RidgeClassifier(), TAGS),
    ],
    ids=lambda each: type(each).__name__,
)
def test_its_own_predictions_stand(last, labels):
    pipeline = make_pipeline(TfidfVectorizer(), last)
    expected = clone(pipeline).fit(TEXTS, labels).predict(NEW)
    assert len(np.unique(expected)) > 1
    assert np.array_equal(own(pipeline).fit(TEXTS, labels).predict(NEW), expected)


def test_a_binary_estimator_takes_each_label_in_turn_and_ranks_by_its_margins():
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    expected = [clone(pipeline).fit(TEXTS, tag).decision_function(NEW) for tag in TAGS.T]
    assert np.allclose(own(pipeline).fit(TEXTS, TAGS).decision_function(NEW).T, expected, atol=1e-4)


def test_each_file_gets_the_modules_beside_it(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "its_helper.py").write_text(f"def build():\n    return '{name}'")
        (tmp_path / name / "mine.py").write_text("from its_helper import build")
    assert [load_plugin(f"{tmp_path}/{n}/mine.py:build", "estimator")() for n in "aba"] == list(
        "aba"
    )


def test_an_unseeded_estimator_gives_the_same_twice():
    grid = {"sgdclassifier": [SGDClassifier(), SGDClassifier(alpha=0.01)]}
    pipeline = make_pipeline(TfidfVectorizer(), SGDClassifier())
    model = own(GridSearchCV(pipeline, grid, cv=KFold(2, shuffle=True)))
    assert np.array_equal(*(model.fit(TEXTS, QUEUES).decision_function(NEW) for _ in range(2)))


class Guesser(ClassifierMixin):
    def fit(self, texts, labels):
        self.favourites = random.choices(list(labels), k=20)

    def predict(self, texts):
        return [random.choice(self.favourites) for _ in texts]


@pytest.mark.parametrize("labels", [QUEUES, TAGS], ids=["one", "several"])
def test_a_bare_class_that_draws_from_pythons_generator_gives_the_same_twice(labels):
    state, guesses = random.getstate(), own(Guesser()).fit(TEXTS, labels).predict(NEW)
    assert random.getstate() == state
    random.random()
    assert len(np.unique(guesses)) > 1
    assert np.array_equal(own(Guesser()).fit(TEXTS, labels).predict(NEW), guesses)


def test_pickle_finds_what_the_file_defines_and_no_module_is_hidden(tmp_path):
    for name in ("pickled", "tabnanny", "two.parts"):
        for text in ("first", "again"):
            (tmp_path / f"{name}.py").write_text(f"def build():\n    return '{text}'")
            build = load_plugin(f"{tmp_path}/{name}.py:build", "estimator")
            assert (pickle.loads(pickle.dumps(build)) if name == "pickled" else build)() == text
    assert hasattr(importlib.import_module("tabnanny"), "check")


@pytest.mark.parametrize("edited", ["a/__init__.py", "a/b/__init__.py", "a/b/c.py", "a/d.py"])
def test_its_digest_covers_every_file_that_an_import_runs(tmp_path, edited):
    files = {"mine.py": "import a.b.c", "a/b/c.py": "from ..d import x", "a/d.py": "x = 1"}
    for folder, addition in (("before", ""), ("after", "\ny = 2")):
        (tmp_path / folder / "a/b").mkdir(parents=True)
        for name in (*files, "a/__init__.py", "a/b/__init__.py"):
            (tmp_path / folder / name).write_text(files.get(name, "") + addition * (name == edited))
    assert len({digest.plugin_digest(tmp_path / f / "mine.py") for f in ("before", "after")}) == 2


def test_its_digest_covers_a_library_that_is_installed_under_another_name(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("import yaml")
    uncached, installed = digest.plugin_digest.__wrapped__, digest.version
    before = uncached(tmp_path / "mine.py")
    monkeypatch.setattr(digest, "version", lambda n: "99" if n == "PyYAML" else installed(n))
    assert uncached(tmp_path / "mine.py") != before


def test_it_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TermKernelError, match="without pickle"):
        own(make_pipeline(TfidfVectorizer(), LinearSVC())).fit(TEXTS, QUEUES).save("model")
    (tmp_path / "mine.py").touch()
    (tmp_path / "config.yaml").write_text("definitions: {MINE: {estimator: 'mine.py:build'}}")
    with pytest.raises(TermKernelError, match=r"MINE: .* without pickle"):
        command("fit unread.csv --method MINE -o model")
    assert not (tmp_path / "model").exists()
