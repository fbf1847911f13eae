"""`evaluation.measure`, the table by category, and the tests between rivals."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, recall_score

from internals import load_settings
from messages import says
from project import CHECKOUT
from reporting.fabricated import Outdir
from termkernel import TermKernelError, compare
from termkernel.experiment.grid import Grid
from termkernel.measures import AVERAGES
from termkernel.reporting.across import Across
from termkernel.reporting.critical_difference import rank_key
from termkernel.reporting.curves import draw_differences, draw_learning_curve

CATEGORIES = ("common", "rare")


class Skewed(Outdir):
    """COMMON never finds the rare class. RARE does, at the cost of many common texts."""

    def _label(self, number):
        return CATEGORIES[number % 10 == 0]

    def _values(self, method, size, truth):
        takes_rare = (method == "RARE") & (truth[:, 1] | (np.arange(len(truth)) % 4 == 1))
        return np.column_stack([~takes_rare, takes_rare])[None] - 0.5


def skewed(folder, measure):
    methods = {"COMMON": 1, "RARE": 1}
    return Skewed(folder, methods, ("all",), CATEGORIES, "news", repeats=1, measure=measure)


def labels_of(run, method):
    saved = np.load(run.path / "decisions" / method / "all.npz")
    return [int(float(name)) % 10 == 0 for name in saved["ids"]], saved["values"][0, :, 1] > 0


@pytest.mark.parametrize(("average", "winner"), [("macro", "RARE"), ("micro", "COMMON")])
def test_every_table_test_figure_and_verdict_follows_the_measure(tmp_path, average, winner):
    run = skewed(tmp_path, f"{average}_f1")
    common, rare = (f1_score(*labels_of(run, each), average=average) for each in run.skills)
    tables, results = run.tables(), run.read()
    assert pd.read_csv(tmp_path / "table.csv").iloc[0, 1:].tolist() == pytest.approx(
        [common, rare], abs=1e-6
    )
    assert says(tables["text"], f"{winner} has", f"the best {average} F")
    assert says(tables["text"], "lead", "is significant")
    assert says(tables["text"], "better" if winner == "RARE" else "worse", "than COMMON: RARE")
    assert rf"\textbf{{{max(common, rare):.3f}}}" in tables["latex"]
    assert (r"\rlap{$^\uparrow$}" in tables["latex"]) == (winner == "RARE")
    assert f"{average.capitalize()} F" in tables["markdown"]
    for name in ("comparisons.csv", "gain_parts.csv", "rivals.csv"):
        assert pd.read_csv(tmp_path / name).difference[0] == pytest.approx(rare - common, abs=1e-6)

    curves = draw_learning_curve(results, False, 8).axes[0]
    assert curves.get_ylabel().casefold() == f"{average} f"
    assert curves.lines[0].get_ydata() == pytest.approx([common], abs=1e-6)
    assert f"{average} F" in draw_differences(results, 8).get_suptitle()
    across = Across({"a": results, "b": results})
    assert says(across.findings()[0], winner, "best mean rank")
    assert across.wins.set_index("method").significant_wins[winner] == 2
    assert f"{average} F" in rank_key(across)


def test_the_table_by_category(tmp_path):
    run = skewed(tmp_path, "macro_recall")
    rows = [line.split(" & ") for line in run.tables()["categories"].splitlines() if " & " in line]
    assert [row[:2] for row in rows[1:3]] == [["common", "270"], ["rare", "30"]]
    for column, method in enumerate(run.skills, 2):
        labels = labels_of(run, method)
        averages = (recall_score(*labels, average=each) for each in ("micro", "macro"))
        expected = [*recall_score(*labels, average=None), *averages]
        found = [re.search(r"\d\.\d+", row[column])[0] for row in rows[1:]]
        assert found == [f"{score:.3f}" for score in expected]


def test_each_rival_has_the_tests_that_it_would_have_as_the_baseline(outdir):
    rivals = pd.read_csv(outdir.path / "rivals.csv")
    against_t = rivals[rivals.rival == "T"].drop(columns="measure")
    assert against_t.values.tolist() == pd.read_csv(outdir.path / "comparisons.csv").values.tolist()
    pairs = rivals.set_index(["method", "rival", "size"])
    assert len(pairs) == 4 * 3 * 3
    assert pairs.low["EW", "TS", "100"] == -pairs.high["TS", "EW", "100"] > 0


def test_the_choices_are_the_measures_of_the_result_files(outdir):
    assert set(AVERAGES) == set(pd.read_csv(outdir.path / "intervals.csv").measure)


def test_accuracy_is_refused_for_several_labels(tmp_path):
    with pytest.raises(TermKernelError, match=r"evaluation.measure: accuracy.*micro_f1"):
        Grid(load_settings({"evaluation": {"measure": "accuracy"}}), survey=None)
    with pytest.raises(TermKernelError, match=r"evaluation.measure: accuracy"):
        Outdir(tmp_path, {"T": 1}, ("20",), single_label=False, measure="accuracy")


def test_another_measure_is_not_compared_with_the_study():
    grid = Grid(load_settings({"evaluation": {"measure": "micro_f1"}}), survey=None)
    assert grid.departures == ["evaluation.measure"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.slow
def test_python_takes_the_measure():
    how = {"measure": "accuracy", "scheme": "validation"}
    found = compare(CHECKOUT / "examples/tickets.csv", ["T", "CW"], [20], evaluation=how, repeats=1)
    assert found.table.iloc[0, 2:].tolist() == pytest.approx(found.summary.accuracy_mean, abs=1e-6)
    assert found.rivals.measure.tolist() == ["accuracy"] * 2
