"""The kernels `rbf` and `linear`, and a user's own kernel, view and `params`."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from command_line import command, rows_of
from internals import Block, Resources, Texts, define_method, load_settings
from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError, compare
from termkernel.svm.training import train_svm

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
TRAIN, TEST = TICKETS[:80], TICKETS[80:]
MINE = """
from pathlib import Path

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

Path("has_run").touch()

def rbf(X, Y, sigma):
    return rbf_kernel(X, Y, gamma=1 / (2 * sigma**2))

def poly(X, Y, degree=2):
    return polynomial_kernel(X, Y, degree=degree, gamma=1)

def dot(X, Y):
    return X @ Y.T

def short(X, Y):
    return (X @ Y.T)[:1]

def nan(X, Y):
    return np.full((X.shape[0], Y.shape[0]), np.nan)

def lopsided(X, Y):
    return np.add.outer(X.sum(axis=1), 2 * Y.sum(axis=1))

def negative(X, Y):
    return rbf_kernel(X, Y) - 5

def distance(X, Y):
    return 1 - rbf_kernel(X, Y)

def refitted(texts):
    return TfidfVectorizer(max_features=9).fit_transform(texts)

def untrained(texts):
    return TfidfVectorizer()

def widening(texts):
    return np.ones((len(texts), 3 if len(texts) == 40 else 2))

def words(X, Y):
    return "alike"

def letters(texts, of="aeiou"):
    return [[text.count(letter) for letter in of] for text in texts]

def topics(texts, count=5):
    return make_pipeline(TfidfVectorizer(), TruncatedSVD(count, random_state=0)).fit(texts)

def flat(texts):
    return [len(text) for text in texts]

def score(counts, floor=1):
    return floor + counts.inside_with

def bayes(alpha=1.0):
    return make_pipeline(TfidfVectorizer(), MultinomialNB(alpha=alpha))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


def fitted(**definition):
    model = TermKernelClassifier("X", {"definitions": {"X": definition}})
    return model.fit(TRAIN.body, TRAIN.queue, unlabelled=TEST.body)


def decisions(**definition):
    return fitted(**definition).decision_function(TEST.body)


def by_scikit_learn(model, **svc):
    """An SVC for each class, on the model's own Mx."""
    (train,), (test,) = (model.model_.matrices(Texts.of(list(x.body))) for x in (TRAIN, TEST))
    (block,) = model.model_.predictor.blocks
    columns = []
    for name, place in zip(model.classes_, model.model_.class_columns, strict=True):
        weights = block.term_weights[model.model_.predictor.kernel_of[place]]
        x, new = (sparse.csr_array(each).toarray() * weights for each in (train, test))
        columns.append(
            SVC(C=10, tol=1e-6, **svc).fit(x, TRAIN.queue == name).decision_function(new)
        )
    return np.column_stack(columns)


@pytest.mark.parametrize("base", ["T", "CW", "RF", "HYBRID", "TSVM", "AUTO"])
def test_a_users_rbf_kernel_gives_the_built_in_ones_decisions(base):
    assert decisions(base=base, kernel="mine.py:rbf") == pytest.approx(
        decisions(base=base, kernel="rbf"), abs=0.004
    )


@pytest.mark.parametrize("base", ["T", "CW", "EW", "TS", "LSI"])
def test_linear_agrees_with_scikit_learn(base):
    model = fitted(base=base, kernel="linear")
    expected = by_scikit_learn(model, kernel="linear")
    assert model.decision_function(TEST.body) == pytest.approx(expected, abs=0.005)


@given(st.integers(0, 999), st.sampled_from([0.1, 1, 30]), st.booleans())
def test_the_solver_takes_vectors_of_any_length(seed, C, is_sparse):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((30, 4)) * rng.choice([0, 0.1, 1, 5], (30, 1))
    labels = np.r_[True, False, rng.random(28) < 0.5]
    matrix = sparse.csr_array(x) if is_sparse else x
    block = Block(matrix, np.ones((1, 4)), kernel="linear")
    machine = train_svm([block], labels[:, None], Resources(), C, tol=1e-6)
    oracle = SVC(C=C, kernel="linear", tol=1e-6).fit(x, labels)
    ours = machine.decide([matrix])[:, 0] - machine.intercepts
    assert ours == pytest.approx(x @ oracle.coef_[0], abs=0.02)


@pytest.mark.parametrize("base", ["HYBRID", "AUTO"])
def test_linear_kernels_of_several_views_add_up_by_their_shares(base):
    assert decisions(base=base, kernel="linear") == pytest.approx(
        decisions(base=base, kernel="mine.py:dot"), abs=0.004
    )


@pytest.mark.parametrize("degree", [3, "3"])
def test_params_reach_the_kernel_also_as_text(degree):
    model = fitted(base="EW", kernel="mine.py:poly", params={"degree": degree})
    expected = by_scikit_learn(model, kernel="poly", degree=3, gamma=1, coef0=1)
    assert model.decision_function(TEST.body) == pytest.approx(expected, abs=0.005)


def test_each_part_gets_the_params_that_it_has_arguments_for():
    words = {"view": "words", "weighting": "mine.py:score", "pool": "max"}
    definition = {
        "learner": "auto",
        "views": [words, {"view": "mine.py:letters", "params": {"of": "12"}}, "mine.py:letters"],
        "kernel": "mine.py:poly",
        "params": {"floor": 2, "degree": 3, "of": "xy", "ridge": 0.2},
    }
    method = define_method("X", load_settings({"definitions": {"X": definition}}))
    assert [view.options.function.params for view in method.views[1:]] == [
        {"of": "12"},
        {"of": "xy"},
    ]
    assert method.views[0].weighting.score.params == {"floor": 2}
    assert [view.kernel.params for view in method.views] == [{"degree": 3}] * 3
    assert method.parameters.ridge == 0.2
    blocks = fitted(**definition).model_.predictor.landmarks.blocks
    assert [block.matrix.shape[1] for block in blocks][-2:] == [2, 2]


def test_params_reach_a_weighting_and_an_estimator_and_can_be_swept():
    (block,) = fitted(weighting="mine.py:score", params={"floor": 7}).model_.predictor.blocks
    assert block.term_weights.min() == 7
    sweep = {"estimator": "mine.py:bayes", "sweep": {"params.alpha": ["1e-3", 10]}}
    table = compare(TICKETS, {"B": sweep}, [40], repeats=1).table
    assert list(table)[2:] == ["B+alpha=1e-3", "B+alpha=10"]
    assert table["B+alpha=1e-3"][0] != table["B+alpha=10"][0]


@pytest.mark.parametrize("fit_on", ["sample", "pool"])
def test_a_fitted_view_learns_from_the_texts_that_it_may_read(fit_on):
    texts = TRAIN.body if fit_on == "sample" else TICKETS.body
    view = make_pipeline(TfidfVectorizer(), TruncatedSVD(8, random_state=0)).fit(texts)
    x, new = view.transform(TRAIN.body), view.transform(TEST.body)
    oracle = SVC(C=10, gamma=0.5, tol=1e-6).fit(x, TRAIN.queue == "account")
    found = decisions(view="mine.py:topics", params={"count": 8}, sigma=1, fit_on=fit_on)
    assert found[:, 0] == pytest.approx(oracle.decision_function(new), abs=0.005)


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ({"kernel": "mine.py:short"}, r"kernel mine.py:short returned the shape \(1, 20\)"),
        ({"kernel": "mine.py:nan"}, "kernel mine.py:nan returned NaN"),
        ({"base": "AUTO", "kernel": "mine.py:nan"}, "kernel mine.py:nan returned NaN"),
        ({"kernel": "mine.py:words"}, "kernel mine.py:words.* str .*no matrix"),
        ({"kernel": "mine.py:lopsided"}, "kernel mine.py:lopsided is not symmetric"),
        ({"base": "AUTO", "kernel": "mine.py:negative"}, "positive definite .* mine.py:negative"),
        ({"kernel": "mine.py:letters"}, "kernel mine.py:letters failed: "),
        ({"kernel": "mine.py:ploy"}, "no function 'ploy'. Did you mean 'poly'"),
        ({"kernel": "other.py:poly"}, "kernel file other.py does not exist"),
        ({"kernel": "poly"}, "rbf, linear.* file.py:name"),
        ({"kernel": "mine.py:distance"}, "kernel mine.py:distance .* Is it a distance"),
        ({"kernel": "linear", "sigma": 2}, "linear.* no σ"),
        ({"kernel": "linear", "tune": {"sigma_factor": [1, 2]}}, "linear.* no σ"),
        ({"kernel": "mine.py:poly", "sigma_factor": 2}, "the kernel mine.py:poly has no σ"),
        ({"view": "mine.py:refitted"}, "view mine.py:refitted .* return the fitted object"),
        ({"view": "mine.py:untrained"}, "view mine.py:untrained failed: NotFittedError"),
        ({"base": "CNB", "kernel": "linear"}, "cnb.* no kernels"),
        ({"kernel": "mine.py:poly", "params": {"dgree": 2}}, "params.dgree: .* such an argument"),
        ({"views": [{"view": "words", "params": {"a": 1}}]}, "params.a: no function"),
        ({"view": "mine.py:flat"}, r"view mine.py:flat returned the shape \(80,\)"),
        ({"view": "mine.py:widening"}, "view mine.py:widening .* same columns"),
        ({"view": "mine.py:letters", "weighting": "chi2"}, "no terms"),
        ({"base": "AUTO", "view": "mine.py:letters"}, "view .*no effect.* views"),
        (
            {"estimator": "mine.py:bayes", "params": {"alfa": 1}},
            "estimator mine.py:bayes .* 'alfa'",
        ),
    ],
)
def test_a_fault_names_the_part(definition, message):
    with pytest.raises(TermKernelError, match=message):
        decisions(**definition)


@pytest.mark.filterwarnings("ignore:.*holds the training texts")
@pytest.mark.parametrize(
    "definition",
    [
        {"base": "EW", "kernel": "mine.py:poly", "params": {"degree": 3}},
        {"base": "AUTO", "kernel": "mine.py:rbf"},
        {"views": ["words", "mine.py:letters"], "learner": "linear"},
        {"view": "mine.py:topics", "params": {"count": 8}},
    ],
)
def test_a_saved_model_says_what_it_needs_and_runs_only_what_is_named(definition):
    model = fitted(**definition)
    with pytest.warns(UserWarning, match="needs code.* mine.py:.* code='mine.py'"):
        model.save("m")
    Path("has_run").unlink()
    with pytest.raises(TermKernelError, match=r"needs code.* trust"):
        TermKernelClassifier.load("m")
    assert not Path("has_run").exists()

    expected = model.decision_function(TEST.body)
    assert pickle.loads(pickle.dumps(model)).decision_function(TEST.body) == pytest.approx(expected)
    moved = Path("mine.py").rename("moved.py")
    loaded = TermKernelClassifier.load("m", code=moved)
    assert loaded.decision_function(TEST.body) == pytest.approx(expected)


def test_a_header_cannot_name_the_code_to_run():
    with pytest.warns(UserWarning, match="needs code"):
        fitted(kernel="mine.py:poly").save("m")
    Path("has_run").unlink()
    with zipfile.ZipFile("m") as source:
        members = {name: source.read(name) for name in source.namelist()}
    for kernel in ("mine.py:poly", {"function": "mine.py:poly", "params": {}}):
        header = json.loads(members["header.json"])
        header["model"]["machine"]["blocks"][0]["kernel"] = kernel
        with zipfile.ZipFile("edited", "w") as target:
            for name, content in (members | {"header.json": json.dumps(header)}).items():
                target.writestr(name, content)
        with pytest.raises(TermKernelError, match="damaged"):
            TermKernelClassifier.load("edited")
    assert not Path("has_run").exists()


def test_a_changed_file_is_warned_of_and_a_changed_view_refused():
    with pytest.warns(UserWarning, match="holds the training texts|needs code"):
        fitted(view="mine.py:topics").save("m")
    Path("mine.py").write_text(
        MINE.replace("TfidfVectorizer(), Tr", "TfidfVectorizer(min_df=3), Tr")
    )
    with (
        pytest.warns(UserWarning, match="mine.py has changed"),
        pytest.raises(TermKernelError, match="no longer gives the vectors"),
    ):
        TermKernelClassifier.load("m", code="mine.py")


def test_a_weighting_and_the_linear_kernel_need_no_code_once_trained():
    model = fitted(weighting="mine.py:score", kernel="linear")
    model.save("m")
    Path("mine.py").unlink()
    loaded = TermKernelClassifier.load("m")
    assert loaded.decision_function(TEST.body) == pytest.approx(model.decision_function(TEST.body))


def test_a_function_from_python_trains_but_is_not_saved():
    model = fitted(kernel=lambda X, Y: X @ Y.T)
    assert model.decision_function(TEST.body) == pytest.approx(decisions(kernel="linear"), abs=1e-6)
    with pytest.raises(TermKernelError, match="Put that in a file"):
        model.save("m")


def test_every_command_takes_the_code():
    TRAIN.to_csv("train.csv", index=False)
    TEST.to_csv("test.csv", index=False)
    definition = {
        "views": ["words", {"view": "mine.py:letters", "share": 0.1}],
        "kernel": "mine.py:rbf",
    }
    Path("config.yaml").write_text(json.dumps({"definitions": {"X": definition}}))
    said = command("fit train.csv --method X --calibrate -o m").stdout
    assert "the view mine.py:letters and the kernel mine.py:rbf" in said
    for line in ("predict m test.csv", "evaluate m test.csv", "estimate m test.csv", "explain m"):
        with pytest.raises(TermKernelError, match=r"only with --code mine\.py"):
            command(line)
        assert "billing" in command(f"{line} --code mine.py").stdout
    predicted = [row["predicted"] for row in rows_of(command("predict m test.csv --code mine.py"))]
    assert predicted == fitted(**definition).predict(TEST.body).tolist()
    assert "Wrote" in command("check train.csv --method X -o sheet.csv").stdout
