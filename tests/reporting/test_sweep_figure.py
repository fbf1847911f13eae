"""A sweep's figure and tables for a paper."""

import re

import pytest

from reporting.fabricated import Outdir
from termkernel.methods.sweeps import Sweep
from termkernel.reporting.across import Across
from termkernel.reporting.across_tables import as_latex as across_as_latex
from termkernel.reporting.across_tables import as_text
from termkernel.reporting.critical_difference import draw_critical_differences
from termkernel.reporting.figures import styled
from termkernel.reporting.paper_tables import as_latex
from termkernel.reporting.sweep_figure import draw_sweeps
from termkernel.reporting.sweep_panels import panels, point_titles
from termkernel.reporting.sweeps import Swept, on_axis

SCHEMES = [{"name": "tf-idf", "set": {}}, {"name": "tf-rf", "set": {"weighting": "rf"}}]
GRID = {"learner": ["linear", "knn"], "scheme": SCHEMES, "select.keep": ["all", 1000, 100]}


def swept(name, grid):
    return Swept(**Sweep.of(name, grid).described())


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sweep = Sweep.of("S", GRID)
    skills = {"T": 1} | {name: 1 + place / 5 for place, name in enumerate(sweep.points)}
    options = {"repeats": 3, "documents": 120, "sweeps": (sweep,), "name": "news"}
    folder = tmp_path_factory.mktemp("swept")
    return Outdir(folder, skills, ("20", "all"), measure="micro_recall", **options).read()


def scores_along(results, size, learner, scheme):
    names = (f"S+learner={learner}+scheme={scheme}+select.keep={n}" for n in (100, 1000, "all"))
    return [results.summary.micro_recall_mean[name, size] for name in names]


def test_each_method_has_a_line_of_its_scores_against_the_number_of_terms(results):
    figure = draw_sweeps(results, 8)
    assert [text.get_text() for text in figure.legends[0].texts] == ["tf-idf", "tf-rf", "T"]
    assert figure.axes[0].get_ylabel() == "Micro recall"
    for axes, learner in zip(figure.axes, GRID["learner"], strict=True):
        assert (axes.get_title(), axes.get_xlabel()) == (f"S, {learner}", "Number of terms")
        assert [text.get_text() for text in axes.get_xticklabels()] == ["100", "1000", "all"]
        assert [list(line.get_ydata()) for line in axes.lines] == [
            scores_along(results, "all", learner, "tf-idf"),
            scores_along(results, "all", learner, "tf-rf"),
            [results.summary.micro_recall_mean["T", "all"]] * 2,
        ]


def test_latex_has_every_point_in_its_place(results):
    text = as_latex(results)
    rows = [re.findall(r"\d\.\d{3}", row) for row in text.splitlines() if row.startswith("tf-")]
    assert rows == [
        [f"{score:.3f}" for score in scores_along(results, size, learner, scheme["name"])]
        for size in ("20", "all")
        for learner in GRID["learner"]
        for scheme in SCHEMES
    ]
    for table in (text, across_as_latex(Across({"a": results, "b": results}))):
        assert "S (knn, tf-rf, " in table
        assert "select.keep" not in table


def test_long_names_fit_the_figure_of_ranks_and_the_terminal(results):
    across = Across(dict.fromkeys(("one corpus", "another"), results))
    with styled(3.4):
        figure = draw_critical_differences(across, 3.4)
        figure.draw_without_rendering()
    boxes = [text.get_window_extent() for axes in figure.axes for text in axes.texts]
    assert len(boxes) == 2 * len(results.methods)
    assert all(0 <= box.x0 < box.x1 <= figure.bbox.x1 for box in boxes)
    assert max(map(len, as_text(across).splitlines())) <= 100


def test_sweeps_of_one_key_share_a_panel():
    sweeps = [swept("A", {"C": [10, 1]}), swept("B", {"C": [3, 10]}), swept("D", {"boost": [1, 2]})]
    shared, other = panels(sweeps)
    assert shared.key["values"] == ["1", "3", "10"]
    assert shared.lines == {
        "A": {"1": "A+C=1", "10": "A+C=10"},
        "B": {"3": "B+C=3", "10": "B+C=10"},
    }
    assert list(other.lines) == ["D"]


def test_points_are_spelt_out():
    titles = point_titles(swept("G", {"base": ["EW"], "C": [10], "keep": [0.25, 500, "all"]}))
    assert list(titles.values()) == [
        f"G (EW, C = 10, {kept} terms)" for kept in ("25% of", "500", "all")
    ]


@pytest.mark.parametrize(
    ("values", "places"),
    [
        (["20", "all", "10"], [20, 30, 10]),
        (["500", "all"], [0, 1]),
        (["0.5", "all", "0.75"], [0.5, 1, 0.75]),
        (["500", "1.0"], None),  # which is all of them, and not a single one
    ],
)
def test_all_terms_stand_beyond_any_number_of_them(values, places):
    assert on_axis({"name": "select.keep", "values": values}) == places
