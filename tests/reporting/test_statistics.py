import csv

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix

from reporting.fabricated import Outdir
from termkernel.claims.intervals import Estimate, Evidence, Jackknife, holm
from termkernel.decision import CERTAIN
from termkernel.experiment.comparison import Comparison
from termkernel.experiment.scores import RECALLS, labels_needed, precision_at_recalls
from termkernel.measures import tally
from termkernel.reporting.mistakes import mistakes
from termkernel.reporting.wording import p_value, signed

PLENTY = Evidence(texts=10**9)


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def measured(values, truth, single_label):
    repeats = [tally(repeat, truth, single_label).averages(single_label) for repeat in values]
    return {name: np.array([repeat[name] for repeat in repeats]) for name in repeats[0]}


@pytest.mark.parametrize("single_label", [False, True])
def test_pseudo_values_equal_scoring_again_without_each_block(single_label):
    rng = np.random.default_rng(0)
    # Category 3 has one document and 4 has none; the class of the last ten is no category.
    truth = np.array([*rng.integers(3, size=49), 3, *[9] * 10])[:, None] == np.arange(5)
    values = (rng.normal(size=(2, 60, 5)) + truth).round(1)
    values[0, :, 2] = -CERTAIN
    jackknife = Jackknife.deal(truth, single_label, np.arange(60) // 3, seed=0)
    kept = [jackknife.block_of != block for block in range(20)]
    without = [measured(values[:, keep], truth[keep], single_label) for keep in kept]

    pseudo = jackknife.pseudo_values(values)
    for name, whole in measured(values, truth, single_label).items():
        assert pseudo[name].mean(axis=1) == pytest.approx(whole)
        if "break_even" not in name:  # whose cut is held still
            left = np.transpose([scores[name] for scores in without])
            assert pseudo[name].var(axis=1) == pytest.approx(19**2 * left.var(axis=1))


@pytest.mark.parametrize("axis", [0, 1])
def test_one_source_of_variation_gives_the_t_test(axis):
    values = np.array([0.02, 0.05, -0.01, 0.04, 0.03])
    estimate = PLENTY.estimate(np.stack([values] * 7, axis=axis))
    expected = stats.ttest_1samp(values, 0)
    assert estimate.p_value == pytest.approx(expected.pvalue)
    assert (estimate.low, estimate.high) == pytest.approx(expected.confidence_interval())


def test_a_few_documents_prove_nothing():
    def won_on(documents):
        return Evidence(100, one_model=True).estimate((np.arange(100) < documents)[None] * 1.0)

    reach = stats.t.ppf(0.975, 99) * np.sqrt(2) / 100  # of a row that differs each way
    assert won_on(0) == pytest.approx((0, -reach, reach, 1))
    assert (won_on(5).sign, won_on(7).sign) == (0, 1)  # as in the exact sign test


def test_overlapping_folds_widen_the_interval():
    rng = np.random.default_rng(0)
    pseudo = rng.normal(size=(5, 200)) + rng.normal(size=200)
    assert Evidence(200, overlap=0.8).estimate(pseudo).high > Evidence(200).estimate(pseudo).high


def test_holm():
    raw = {"a": 0.04, "b": 0.01, "c": 0.03, "d": None, "e": 0.6}
    corrected = holm({name: Estimate(1, p_value=p) for name, p in raw.items()})
    assert [e.p_value for e in corrected.values()] == pytest.approx([0.09, 0.04, 0.09, None, 0.6])


def test_comparisons_csv(outdir):
    means = {
        (r["method"], r["size"]): r["macro_f1_mean"] for r in rows(outdir.path / "summary.csv")
    }
    table = rows(outdir.path / "comparisons.csv")
    assert ",".join(table[0]) == "method,baseline,size,difference,low,high,p_value"
    assert len(table) == 3 * 3
    for row in table:
        difference = float(means[row["method"], row["size"]]) - float(means["T", row["size"]])
        assert float(row["difference"]) == pytest.approx(difference, abs=2e-6)
        assert float(row["low"]) < difference < float(row["high"])
        assert (float(row["p_value"]) < 0.05) == (row["method"] != "LSI")


def test_p_values_are_corrected_over_the_methods(outdir, tmp_path):
    def p_value(run):
        return Comparison.read(run.path / "statistics.json").against["T"]["20"]["EW"].p_value

    alone = Outdir(tmp_path, {"T": 1, "EW": 2})
    assert p_value(outdir) / p_value(alone) in (pytest.approx(2), pytest.approx(3))


def test_every_mean_of_the_summary_has_an_interval(outdir):
    summary = {(row["method"], row["size"]): row for row in rows(outdir.path / "summary.csv")}
    table = rows(outdir.path / "intervals.csv")
    assert len(table) == len(summary) * 9
    for row in table:
        mean = float(summary[row["method"], row["size"]][f"{row['measure']}_mean"])
        assert float(row["mean"]) == pytest.approx(mean, abs=2e-6)
        assert 0 <= float(row["low"]) < mean < float(row["high"]) <= 1


@pytest.mark.parametrize("more", [{"repeats": 8}, {"copies": 4}])
def test_copies_of_a_model_or_of_a_text_add_no_certainty(tmp_path, more):
    plain, copied = (
        Outdir(tmp_path / name, {"T": 1, "EW": 1.2}, sizes=("all",), **{"repeats": 1, **settings})
        for name, settings in (("plain", {}), ("copied", more))
    )
    assert rows(plain.path / "comparisons.csv")[0]["low"]
    assert rows(plain.path / "comparisons.csv") == rows(copied.path / "comparisons.csv")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"repeats": 2, "sizes": ("20",)}, "Too few repeats"),
        ({"repeats": 1, "scheme": "folds"}, "Too few repeats"),
        ({"documents": 18, "sizes": ("5",)}, "Too few test documents"),
    ],
)
def test_too_little_data_is_said_plainly(tmp_path, settings, reason):
    run = Outdir(tmp_path, {"T": 0, "EW": 9}, **settings)
    table, tables = rows(tmp_path / "comparisons.csv"), run.tables()
    assert {(row["low"], row["high"], row["p_value"]) for row in table} == {("", "", "")}
    for text in (tables["text"], tables["latex"], run.report().read_text(encoding="utf-8")):
        assert reason in text
        assert "Significantly" not in text


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (0.1, "at most 10"),
        (0.4, "about 100"),
        (0.6, "about 1,000"),
        (0.61, "not reached with 5,000"),
    ],
)
def test_labels_needed(target, expected):
    assert str(labels_needed([10, 1000, 5000], [0.2, 0.6, 0.5], target)) == expected


def test_precision_at_recalls_equals_trying_every_threshold():
    rng = np.random.default_rng(0)
    positive = rng.random(200) < 0.2
    values = (rng.normal(size=200) + positive).round(1)
    calls = values >= np.unique(values)[:, None]
    hits = (calls & positive).sum(axis=1)
    precision, recall = hits / calls.sum(axis=1), hits / positive.sum()
    expected = [precision[recall >= level - 1e-9].max() for level in RECALLS]
    assert precision_at_recalls(values, positive) == pytest.approx(expected)


def test_mistakes_agree_with_scikit_learns_confusion_matrix():
    rng = np.random.default_rng(0)
    values, actual = rng.normal(size=(200, 6)), rng.integers(6, size=200)
    expected = confusion_matrix(actual, values.argmax(axis=1)) * ~np.eye(6, dtype=bool)
    for place, found in enumerate(mistakes(values, np.eye(6, dtype=bool)[actual], True)):
        counts = {each["taken_for"]: each["count"] for each in found["confusions"]}
        assert [counts.get(other, 0) for other in range(6)] == expected[place].tolist()
        assert (found["missed"], found["alarms"]) == (
            expected[place].sum(),
            expected[:, place].sum(),
        )
        first = found["confusions"][0]
        rows = np.flatnonzero((actual == place) & (values.argmax(axis=1) == first["taken_for"]))
        assert first["examples"][0]["row"] == rows[values[rows, place].argmin()]


def test_a_missed_label_may_be_taken_for_none():
    values, truth = np.array([[-1, -1], [-1, 1], [-1, 1]]), np.array([[1, 0], [1, 0], [1, 1]], bool)
    confusions = mistakes(values, truth, False)[0]["confusions"]
    assert [(each["taken_for"], each["count"]) for each in confusions] == [(None, 2), (1, 1)]


def test_rounding_never_contradicts_the_words_beside_it():
    assert [signed(x) for x in (-0.0004, 0.0004, -0.0006, 0.0006)] == [
        "0.000",
        "0.000",
        "−0.001",
        "+0.001",
    ]
    assert [p_value(p) for p in (0.04999, 0.05, 1e-9)] == ["0.049", "0.050", "< 0.001"]
    assert str(labels_needed([10, 100], [0.5, 0.8156], 0.8164)) == "about 100"
    assert str(labels_needed([10, 100], [0.5, 0.8154], 0.8164)) == "not reached with 100"
