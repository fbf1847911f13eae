"""`estimate` on texts: that it treats labelled and new ones alike, and its shares by group."""

import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer

from command_line import command
from internals import Texts
from messages import says
from project import CHECKOUT
from termkernel import TermKernelClassifier, TermKernelError, estimate
from termkernel.claims import quantifier

pytestmark = pytest.mark.filterwarnings("ignore:more labels are needed")


def posts(rng, count, share, month="May"):
    """A few common words speak for a class, among words that seldom come again."""
    is_hit = rng.permutation(count) < round(share * count)
    chances = {hit: softmax(np.linspace(-1.5, 1.5, 12) * (2 * hit - 1)) for hit in (False, True)}
    common = (rng.choice(12, 3, p=chances[hit]) for hit in is_hit)
    texts = [" ".join(f"w{n}" for n in (*each, *rng.integers(12, 3000, 4))) for each in common]
    return pd.DataFrame({"text": texts, "label": np.where(is_hit, "hit", "miss"), "month": month})


def two_months(seed, size=500):
    rng = np.random.default_rng(seed)
    both = pd.concat([posts(rng, size, 0.1, "week 9"), posts(rng, size, 0.6, "week 10")])
    return both.sample(frac=1, random_state=seed, ignore_index=True)


def fitted(rows, method="CNB", **more):
    return TermKernelClassifier(method, calibrate=True).fit(rows.text, rows.label, **more)


ROWS = two_months(0)


@pytest.fixture(scope="module")
def model():
    return fitted(ROWS[:300], "AUTO")


@pytest.fixture(autouse=True)
def folder(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m")
    ROWS.to_csv("all.csv", index=False)


def squared_hinge(vectors, is_positive, ridge, intercept):
    """The weights of a linear SVM with the targets 1 and 0, from its primal."""
    features = np.c_[vectors, np.full(len(vectors), intercept)]

    def loss(weights):
        errors = features @ weights - is_positive
        short = np.where(is_positive, errors.clip(max=0), errors.clip(0))
        return ridge * weights @ weights + short @ short, 2 * (ridge * weights + short @ features)

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B", tol=1e-12).x


def test_a_folds_machine_is_one_that_never_saw_its_rows(monkeypatch):
    monkeypatch.setattr(quantifier, "TOLERANCE", 1e-5)
    monkeypatch.setattr(quantifier, "MOST_PASSES", 1000)
    config = {"tokeniser": {"name": "scikit-learn", "word_ngrams": 1, "char_ngrams": []}}
    model = TermKernelClassifier("T", config, calibrate=True).fit(ROWS.text[:80], ROWS.label[:80])
    predictor = model.model_.claims.quantifier.predictor
    row_of = model.model_.claims.quantifier.predictor_rows[
        model.model_.seen.positions(Texts.of(list(ROWS.text[:80])).contents())
    ]
    texts = ROWS.text[:80].to_numpy(object)[np.argsort(row_of)]
    is_held_out = predictor.folds == 3
    vectoriser = TfidfVectorizer(sublinear_tf=True).fit(texts[~is_held_out])
    vectors = vectoriser.transform(texts).toarray()
    for column, is_positive in enumerate(predictor.labels[~is_held_out].T):
        oracle = squared_hinge(vectors[~is_held_out], is_positive, ridge=0.3, intercept=0.3)
        margins = 2 * (vectors[is_held_out] @ oracle[:-1] + 0.3 * oracle[-1]) - 1
        assert predictor.margins[is_held_out, column] == pytest.approx(margins, abs=3e-3)


def test_a_labelled_text_gets_the_probability_that_it_would_get_as_a_new_one(model):
    """Whatever the method's views: AUTO's LSI has seen these texts, and plays no part."""
    quantifier, seen = model.model_.claims.quantifier, model.model_.seen
    predictor, texts = quantifier.predictor, ROWS.text[:300].tolist()
    rows = quantifier.predictor_rows[seen.positions(Texts.of(texts).contents())]
    is_first_fold = predictor.folds[rows] == 0
    all_to_first_fold = replace(predictor, folds=np.zeros(1, int))
    as_new = all_to_first_fold.probabilities(Texts.of(texts))
    held_out = predictor.out_of_fold[rows]
    assert as_new[is_first_fold] == pytest.approx(held_out[is_first_fold], abs=1e-4)
    assert np.abs(as_new - held_out)[~is_first_fold].mean() > 0.03  # it was trained on those


def test_order_threads_saving_and_pickling_change_nothing(model):
    found = estimate(model, ROWS.text)
    for other in (
        estimate(model, ROWS.text[::-1], threads=2),
        estimate("m", ROWS.text),
        estimate(pickle.loads(pickle.dumps(model)), ROWS.text),
    ):
        pd.testing.assert_frame_equal(other, found, atol=1e-6)
    assert ROWS.text[0].encode() not in pickle.dumps(model)


def test_each_group_gets_its_own_shares_and_the_groups_their_differences(model):
    done = command("estimate m all.csv --by Month --json --plot shares.png")
    found = json.loads(done.stdout)
    assert list(found) == ["week 9", "week 10"]
    for month, truth in zip(found, (0.1, 0.6), strict=True):
        hit = found[month]["hit"]
        assert list(hit) == ["share", "low", "high", "assumption"]
        assert truth - 0.13 < hit["low"] < truth < hit["high"] < truth + 0.13
    assert "Warning" not in done.stderr
    assert Path("shares.png").read_bytes().startswith(b"\x89PNG")

    table = estimate(model, ROWS.drop(columns="label"), by="month")
    assert table.share["week 9", "hit"] == pytest.approx(found["week 9"]["hit"]["share"])
    assert table.labelled.xs("hit", level="class").sum() == 300
    gaps = json.loads(command("estimate m all.csv --by month --differences --json").stdout)
    assert 0.35 < gaps["week 10"]["week 9"]["hit"]["low"] < 0.5
    assert 0.5 < gaps["week 10"]["week 9"]["hit"]["high"] < 0.65
    assert "hit: week 10 minus week 9" in command("estimate m all.csv --by month").stdout


def test_labelled_rows_in_another_file_count_once_it_is_named():
    ROWS[:300].to_csv("labelled.csv", index=False)
    ROWS[300:].drop(columns="label").to_excel("rest.xlsx", index=False)
    alone = command("estimate m rest.xlsx --by month --json")
    unknown = {"share": None, "low": 0, "high": 1, "assumption": None}
    assert json.loads(alone.stdout)["week 9"]["hit"] == unknown
    assert says(alone.stderr, "labelled rows", "another file")
    both, whole = (
        pd.json_normalize(json.loads(command(f"estimate m {data} --by month --json").stdout))
        for data in ("labelled.csv rest.xlsx", "all.csv")
    )
    pd.testing.assert_frame_equal(both, whole)


@pytest.mark.parametrize("labelled", [0, 15])
def test_a_group_with_few_labels_is_told_how_many_it_lacks(labelled):
    june = posts(np.random.default_rng(1), 600, 0.5, "June")
    rows = pd.concat([ROWS, june], ignore_index=True)

    def shares(count):
        model = fitted(pd.concat([ROWS[:300], june[:count]]))
        return estimate(model, rows.text, by=rows.month).loc["June", "hit"]

    with pytest.warns(UserWarning, match=r"more labels are needed|no random labelled") as said:
        before = shares(labelled)
    assert re.search(rf"about {before.labels_lacking:.0f} in 'June'\.", str(said[-1].message))
    assert before.low < 0.35 < 0.65 < before.high
    after = shares(labelled + int(before.labels_lacking))
    assert (after.high - after.low <= 0.2, after.labelled <= 97) == (True, True)


def test_chosen_rows_and_texts_of_several_groups_stand_for_no_group():
    thanks = pd.DataFrame({"text": "thanks", "label": "miss", "month": ["week 9", "week 10"]})
    rows = pd.concat([thanks, ROWS], ignore_index=True)
    chosen = rows[300:][rows.label[300:] == "hit"][:100]
    model = fitted(pd.concat([rows[:300], chosen]), selected=np.arange(400) >= 300)
    found = estimate(model, rows.text, by=rows.month).xs("hit", level="class")
    assert (found.labelled.sum(), found.texts.sum()) == (298, 1002)


def test_label_shift_gives_shares_to_groups_without_labels(model):
    later = two_months(1)
    found = estimate(model, later.text, by=later.month, label_shift=True).xs("hit", level="class")
    assert found.share.tolist() == pytest.approx([0.1, 0.6], abs=0.1)
    assert found.labels_lacking.tolist() == [0, 0]


def test_a_sample_that_is_balanced_within_a_group_is_corrected_for_label_shift():
    model = fitted(ROWS.groupby(["month", "label"]).head(50))
    found = estimate(model, ROWS.text, by=ROWS.month).loc["week 9", "hit"]
    assert (found.assumption, found.low <= 0.1 <= found.high < 0.45) == ("label shift", True)


def test_labels_beyond_the_kept_rows_count_too(monkeypatch):
    monkeypatch.setattr("termkernel.model.folds.MOST_CALIBRATION_ROWS", 40)
    model = fitted(ROWS[:600])
    found = estimate(model, ROWS.text[600:]).loc["hit"]
    assert found.high - found.low < 0.125  # 40 labels alone would give 0.29
    assert estimate(model, ROWS.text, by=ROWS.month).labelled.sum() == 2 * 600


@pytest.mark.parametrize("copies", [9, 11, 25])
def test_many_copies_of_a_labelled_text_count_with_its_label(copies):
    texts = [f"{word} {n}" for n in range(20) for word in ("parcel", "invoice")] + ["hi"] * copies
    model = TermKernelClassifier().fit(texts, ["post", "billing"] * 20 + ["post"] * copies)
    found = estimate(model, [*texts, "hi"]).loc["post"]
    share = (21 + copies) / (41 + copies)
    assert (found.share, found.high) == pytest.approx([share] * 2)
    assert share - 1 / (41 + copies) <= found.low + 1e-9 < share  # the further copy may differ


def test_python_merges_spellings_and_follows_an_ordered_category(model):
    typed = ROWS.month.where(ROWS.index % 2 == 0, ROWS.month.str.upper() + " ")
    assert len(estimate(model, ROWS.text, by=typed).index.unique("group")) == 2
    backwards = pd.Categorical(ROWS.month, ["week 10", "week 9"], ordered=True)
    assert estimate(model, ROWS.text, by=backwards).index[0][0] == "week 10"


def test_groups_are_named_as_people_type_them_and_stay_text():
    names = {"week 9": ["$\\alpha <b>", " $\\ALPHA  <b>"], "week 10": ["", None]}
    typed = [names[month][place % 2] for place, month in enumerate(ROWS.month)]
    ROWS.assign(month=typed).to_csv("typed.csv", index=False)
    found = json.loads(command("estimate m typed.csv --by month --json --plot p.svg").stdout)
    assert sorted(map(str.lower, found)) == ["$\\alpha <b>", "(blank)"]
    assert "<b>" not in Path("p.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--by mnth", "no column 'mnth' for --by.* Did you mean 'month'"),
        ("--by text", "more than 500 groups"),
        ("--by month --by text", "--by takes one column"),
        ("--differences", "name those with --by"),
        ("--plot all.txt", "ends in one of .png"),
        ("--plot mine.png", "would be lost"),
    ],
)
def test_a_slip_is_named(flags, message):
    Path("mine.png").write_text("a photo")
    with pytest.raises(TermKernelError, match=message):
        command(f"estimate m all.csv {flags}")


@pytest.mark.parametrize("by", ["month", ["May"], ["May"] * 1001, 5, ROWS])
def test_python_names_a_slip_too(model, by):
    with pytest.raises(TermKernelError, match=r"no column 'month'|a value for each text"):
        estimate(model, ROWS.text, by=by)


def test_a_model_of_format_2_gives_none_of_its_biased_shares():
    released = CHECKOUT / "tests" / "released" / "v2"
    TermKernelClassifier.load(released / "auto.model").save("again")
    for path in (released / "auto.model", "again"):
        with pytest.raises(TermKernelError, match="Fit it again"):
            command("estimate", path, released / "tickets.csv")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:the shares of the group")
def test_the_groups_intervals_cover_and_their_shares_are_unbiased():
    found = []
    for seed in range(150):
        rows = two_months(seed, 300)
        shares = estimate(fitted(rows[:120]), rows.text, by=rows.month).xs("hit", level="class")
        found.append(shares[["share", "low", "high"]].to_numpy() - [[0.1], [0.6]])
    given = [each for each in found if not np.isnan(each).any()]
    assert len(given) >= 0.95 * len(found)
    errors, low, high = np.transpose(given, (2, 0, 1))
    assert ((low <= 0) & (high >= 0)).mean(axis=0).min() >= 0.92
    assert np.abs(errors.mean(axis=0)).max() < 0.01
