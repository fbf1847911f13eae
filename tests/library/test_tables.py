"""Learning from a DataFrame's columns, and from vectors."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import termkernel
from internals import Dataset, Document
from orders import COLUMNS, orders
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.data.fields import Field
from termkernel.data.giveaways import giveaway_warnings
from termkernel.weighting.relevance import relevance

X, Y = orders(200)
NEW, TRUTH = orders(300, seed=1)


@pytest.fixture(scope="module")
def model():
    return TermKernelClassifier(accuracy=0.9).fit(X, Y)


def shares(model):
    weights = termkernel.explain(model).attrs["kernel_weights"]
    return {name: weights.get(f"the column “{name}”", 0) for name in X}


def test_columns_add_what_the_text_lacks(model):
    joined = TermKernelClassifier(kinds="joined").fit(X[["subject", "body"]], Y)
    assert model.score(NEW, TRUTH) > max(0.92, joined.score(NEW, TRUTH) + 0.2)
    found = shares(model)
    assert min(found["price"], found["shop"]) > 5 * max(found["member"], found["opened"])
    assert min(found["subject"], found["body"]) > 0
    assert sum(termkernel.explain(model).attrs["kernel_weights"].values()) == pytest.approx(1)
    kinds = ["text", "text", "number", "category", "boolean", "date"]
    assert termkernel.explain(model).attrs["kinds"] == dict(zip(X, kinds, strict=True))


def test_a_saved_model_reads_rows_in_any_form(model, tmp_path):
    model.save(tmp_path / "m")
    expected = model.predict_proba(NEW)
    typed = NEW.astype(str).assign(
        price=NEW.price.map(lambda x: f"{x:.2f} €".replace(".", ",")),
        opened=NEW.opened.dt.strftime("%d %b %Y"),
        shop=NEW.shop.str.upper(),
        more=1,
    )
    for loaded in [TermKernelClassifier.load(tmp_path / "m")]:
        for rows in (NEW, typed.iloc[:, ::-1], NEW.to_dict("records")):
            assert loaded.predict_proba(rows) == pytest.approx(expected)
    assert termkernel.estimate(tmp_path / "m", NEW).equals(termkernel.estimate(model, NEW))


def test_missing_values_and_unseen_categories_are_ordinary(model):
    odd = NEW.assign(member=None, opened=pd.NaT, body=np.nan)
    odd.loc[odd.shop == "west", "shop"] = "east"
    assert model.score(odd, TRUTH) > 0.85
    gappy = X.assign(price=X.price.where(Y == "calm"))[["price", "member"]][:19]
    assert TermKernelClassifier().fit(gappy, Y[:19]).score(gappy, Y[:19]) == 1


def test_a_weekday_is_learned_from_a_date():
    is_weekend = (each.opened.dt.weekday.to_numpy() > 4 for each in (X, NEW))
    model = TermKernelClassifier().fit(X[["opened"]], next(is_weekend))
    assert model.score(NEW, next(is_weekend)) > 0.97


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (NEW.drop(columns="price"), "lacks the column 'price'"),
        (NEW.assign(price=NEW.shop), "row 0: the column 'price' holds '.*', which is no number"),
        (NEW.assign(shop=NEW.price), "the column 'shop' .* was a category before"),
        (NEW.assign(subject=[[1, 2]] * len(NEW)), "the column 'subject' .* was a text before"),
        (NEW.assign(opened=NEW.price), "the column 'opened' .* no date"),
        (NEW.body, "DataFrame.*'subject'"),
    ],
)
def test_other_rows_are_refused_by_the_columns_name(model, rows, cause):
    with pytest.raises(TermKernelError, match=cause):
        model.predict(rows)


def test_row_numbers_are_left_out_and_leave_a_text_as_it_was():
    with pytest.warns(UserWarning, match="'id' only numbers the rows"):
        model = TermKernelClassifier().fit(X[["subject"]].assign(id=range(200)), Y)
    plain = TermKernelClassifier().fit(X.subject, Y)
    assert np.array_equal(model.decision_function(NEW), plain.decision_function(NEW.subject))


class TestVectors:
    DIGITS, LABELS = load_digits(return_X_y=True)

    def test_an_array_is_as_good_as_an_svc(self):
        known = np.arange(len(self.LABELS)) % 6 == 0
        ours, theirs = (
            each.fit(self.DIGITS[known], self.LABELS[known]).score(
                self.DIGITS[~known], self.LABELS[~known]
            )
            for each in (TermKernelClassifier(), SVC())
        )
        assert ours >= theirs

    def test_a_column_of_lists_is_the_same_and_the_scale_does_not_matter(self):
        rows, labels = self.DIGITS[:100], self.LABELS[:100]
        model = TermKernelClassifier(accuracy=0.8).fit(rows, labels)
        table = pd.DataFrame({"pixels": (4 * rows + 8).tolist()})
        other = TermKernelClassifier().fit(table, labels)
        assert other.decision_function(table) == pytest.approx(model.decision_function(rows))
        assert np.mean([each is not None for each in model.answer(self.DIGITS[100:200])]) > 0.5
        with pytest.raises(TermKernelError, match=r"length 63.* 64"):
            model.predict(rows[:, 1:])
        assert len(termkernel.suggest(rows, [*labels[:50], *[None] * 50], n=20)) == 20

    def test_arrays_and_tables_of_numbers_mix(self):
        rows, labels = self.DIGITS[:60, 18:22], self.LABELS[:60]
        table = pd.DataFrame(rows, columns=pd.MultiIndex.from_product([[*"ab"], [*"xy"]]))
        for given in (rows, table):
            model = TermKernelClassifier().fit(given, labels)
            assert np.array_equal(model.predict(rows), model.predict(table))
        with pytest.raises(TermKernelError, match="no text to compare"):
            TermKernelClassifier(classes=["even", "odd"]).fit(rows)

    def test_a_method_for_text_says_that_it_has_none(self):
        with pytest.raises(TermKernelError, match="T reads only text"):
            TermKernelClassifier("T").fit(self.DIGITS, self.LABELS)
        config = {"definitions": {"T": {"columns": True}}}
        svm = TermKernelClassifier("T", config).fit(self.DIGITS[:300], self.LABELS[:300])
        assert svm.score(self.DIGITS[300:], self.LABELS[300:]) > 0.8


class TestTheSameTextInSeveralRows:
    def test_a_stock_phrase_leaves_the_rows_apart(self):
        rows, new = (each.assign(body="see below")[["body", "price"]] for each in (X, NEW))
        model = TermKernelClassifier().fit(rows, rows.price.between(10, 30).to_numpy())
        assert model.expected_["rows"] > 190
        assert model.expected_["accuracy"]["value"] > 0.9
        assert model.score(new, new.price.between(10, 30).to_numpy()) > 0.9
        assert (
            termkernel.evaluate(model, new, new.price.between(10, 30).to_numpy())["trained_on"] < 20
        )

    def test_twins_do_not_give_each_others_labels_away(self):
        labels = np.tile(np.random.default_rng(0).choice(["a", "b"], 60), 2)
        twins = pd.concat([X[:60], X[:60].assign(price=X.price[:60] + 1)], ignore_index=True)
        accuracy = TermKernelClassifier().fit(twins, labels).expected_["accuracy"]
        assert accuracy["low"] < 0.5 < accuracy["high"]

    def test_rows_that_differ_in_a_field_are_no_conflict(self):
        rows = pd.DataFrame(
            {"body": "my order", "shop": ["north", "south"] * 8, "n": [1, 1, 2, 2] * 4}
        )
        assert termkernel.check(rows, rows.shop.to_numpy()).empty


class TestGiveaways:
    def warned(self, kind, values, labels):
        rows = enumerate(zip(values, labels, strict=True))
        documents = [
            Document("", "", (str(y),), "train", fields={"c": x, "n": n}) for n, (x, y) in rows
        ]
        return bool(list(giveaway_warnings([Field("c", kind)], Dataset.of(documents))))

    def test_a_code_a_threshold_or_a_gap_is_found(self):
        rng = np.random.default_rng(0)
        number = rng.random(100)
        labels = (3 * number).astype(int)
        assert self.warned("number", number.tolist(), labels)
        assert self.warned("category", [f"{y}{rng.integers(4)}" for y in labels], labels)
        assert self.warned(
            "date", [None if y else x for x, y in zip(number, labels, strict=True)], labels > 0
        )

    @pytest.mark.parametrize(
        "team", [Y.str[0], "closed as " + Y + " by " + X.body, X.body.where(Y == "calm")]
    )
    def test_the_estimator_warns_also_of_a_text(self, team):
        with pytest.warns(UserWarning, match="'team' alone gives the label"):
            TermKernelClassifier().fit(X.assign(team=team)[:40], Y[:40])

    @pytest.mark.parametrize("rows", [20, 60, 300])
    def test_noise_and_a_merely_useful_column_are_not(self, rows):
        rng = np.random.default_rng(rows)
        for rare in (0.05, 0.5) * 20:
            labels = np.sort(rng.random(rows) < rare)  # as in a file that is sorted by label
            assert not self.warned("number", rng.random(rows).tolist(), labels)
            assert not self.warned("category", rng.choice(list("abc"), rows).tolist(), labels)
        labels = rng.random(300) < 0.5
        assert not self.warned(
            "category", (labels ^ (rng.random(300) < 0.1)).astype(str).tolist(), labels
        )


def test_a_column_of_noise_seldom_gets_relevance():
    rng = np.random.default_rng(0)
    labels = np.eye(3, dtype=bool)[rng.integers(3, size=100)]
    noise = [np.eye(4)[rng.integers(4, size=100)] for _ in range(200)]
    found = relevance(sparse.csr_array(np.hstack([labels, *noise])), [3] + [4] * 200, labels)
    assert found[0] > 2
    assert found[1:].mean() < 0.06


def test_a_view_says_which_field_it_reads():
    config = {"definitions": {"ONE": {"views": [{"view": "words", "field": "subject"}]}}}
    model = TermKernelClassifier("ONE", config).fit(X[["subject", "body"]], Y)
    alone = TermKernelClassifier("T").fit(X.subject, Y)
    assert model.decision_function(NEW) == pytest.approx(alone.decision_function(NEW.subject))
    with pytest.raises(TermKernelError, match="no text field 'subject'"):
        TermKernelClassifier("ONE", config).fit(X[["body", "price"]], Y)
    with pytest.warns(UserWarning, match="T .*only the text.*'price'"):
        TermKernelClassifier("T").fit(X[["body", "price"]], Y)


def test_the_functions_take_a_table(model):
    some = Y.where(Y.index < 120)
    batch = termkernel.suggest(X, some, n=10, random=5)
    assert batch[list(X)].equals(X.loc[batch.index])
    assert len(termkernel.suggest(X, some, n=5, history=batch)) == 5
    clear = X.index[(X.price < 8) & X.subject.str.startswith("hello")][0]
    assert termkernel.check(X, Y.mask(Y.index == clear, "urgent")).index[0] == clear
    found = termkernel.evaluate(model, NEW, TRUTH)
    assert found["accuracy"]["value"] == pytest.approx(model.score(NEW, TRUTH))
    by_shop = termkernel.estimate(model, pd.concat([X, NEW]), by="shop").share.unstack()
    truth = pd.concat([Y, TRUTH]).eq("urgent").groupby(pd.concat([X, NEW]).shop).mean()
    assert by_shop.urgent.to_dict() == pytest.approx(truth.to_dict(), abs=0.08)


def test_a_column_transformer_is_a_rival_in_compare():
    columns = [("shop", OneHotEncoder(), ["shop"]), ("price", "passthrough", ["price"])]
    tree = make_pipeline(ColumnTransformer(columns), DecisionTreeClassifier(max_depth=2))
    corpus = {
        "path": X.assign(label=Y),
        "test": NEW.assign(label=TRUTH),
        "text": "body",
        "column": COLUMNS,
    }
    methods = {"T": "T", "AUTO": "AUTO", "TREE": {"estimator": tree, "columns": True}}
    with pytest.warns(UserWarning, match="OURS reads only the text"):
        termkernel.compare(corpus, {"OURS": TermKernelClassifier("T")}, [20], repeats=1)
    found = termkernel.compare(corpus, methods, ["all"], repeats=1).summary.set_index("method")
    assert found.accuracy_mean["TREE"] == pytest.approx(tree.fit(X, Y).score(NEW, TRUTH))
    assert found.accuracy_mean["AUTO"] > found.accuracy_mean["T"] + 0.15
