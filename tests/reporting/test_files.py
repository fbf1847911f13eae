import re

import pytest

from project import checked, environment
from reporting.fabricated import HOSTILE, Outdir
from termkernel.methods.sweeps import Sweep
from termkernel.reporting.across import Across
from termkernel.reporting.across_tables import as_latex
from termkernel.reporting.curves import draw_learning_curve
from termkernel.reporting.escaping import latex


def test_latex_marks_the_best_and_the_significant(outdir):
    row = next(line for line in outdir.tables()["latex"].splitlines() if line.startswith("100 &"))
    assert re.sub(r"0\.\d{3}", "F", row) == (
        r"100 & F & \textbf{F}\rlap{$^\uparrow$} & F\rlap{$^\downarrow$} & F \\"
    )


def typeset(program, folder, text):
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{text}\end{{document}}",
        encoding="utf-8",
    )
    command = [program("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    result = checked(command, folder, environment(), errors="replace")
    assert "Overfull" not in result.stdout
    assert "Float too large" not in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("methods", "sizes"), [(2, 2), (6, 2), (15, 7)])
def test_latex_compiles_and_fits_the_page(tmp_path, program, methods, sizes):
    characters = "".join(map(chr, range(1, 0x250))) + "–—‘’“”😀"
    skills = {f"METHOD_{number}": 1 + number / 9 for number in range(methods)}
    run = Outdir(tmp_path, skills, (*map(str, range(10, 10 * sizes, 10)), "all"), repeats=3)
    escaped = (latex(characters[start : start + 4]) for start in range(0, 600, 4))
    typeset(program, tmp_path, "\n\n".join([run.tables()["latex"], *escaped]))


@pytest.mark.slow
def test_latex_by_category_and_along_a_sweep_is_cut_into_pages(tmp_path, program):
    sweep = Sweep.of("S_1", {"weighting": [f"w_{n}" for n in range(40)], "select.keep": [9, "all"]})
    categories = tuple(f"topic_{number}" for number in range(90))
    skills = dict.fromkeys(["T", *sweep.points], 1)
    run = Outdir(tmp_path, skills, ("all",), categories, repeats=1, documents=180, sweeps=(sweep,))
    tables = run.tables()
    typeset(program, tmp_path, tables["latex"] + tables["categories"])
    assert re.findall(r"topic\\_(\d+)", tables["categories"]) == list(map(str, range(90)))
    assert re.findall(r"^w\\_(\d+)", tables["latex"], re.MULTILINE) == list(map(str, range(40)))


@pytest.mark.parametrize(("more", "pieces"), [(0, 1), (8, 3)])
def test_latex_across_corpora_fits_the_page_and_loses_no_score(tmp_path, program, more, pieces):
    methods = ["T", "EW", "HYBRID", "LINEAR-CHAR", "AUTO", "EMBED-LINEAR", "AUTO-EMBED"]
    methods += [f"M{number}" for number in range(more)]
    run = Outdir(tmp_path, dict.fromkeys(methods, 1), ("20",), repeats=3).read()
    text = as_latex(Across({"tweet_emotion": run, "数据": run}))
    typeset(program, tmp_path, text)
    rows = [line for line in text.splitlines() if line.startswith("tweet")]
    assert len(rows) == pieces
    assert re.findall(r"0\.\d+", " ".join(rows)) == [f"{f:.3f}" for f in run.table().iloc[0]]


def test_the_curves_of_a_useless_method_have_no_negative_tick(tmp_path):
    axes = draw_learning_curve(Outdir(tmp_path, {"T": -30}).read(), False, 6).axes[0]
    assert min(tick for tick in axes.get_yticks() if tick >= axes.get_ylim()[0]) == 0


def test_latex_keeps_what_it_can():
    assert latex("a_b--é 数") == r"a\_b-{}-\'{e} [U+6570]"


def test_users_text_stays_text(outdir):
    assert r"\<script\>alert(1)\</script\> a\_b \& \$c^\$ \|" in outdir.tables()["markdown"]
    assert f",'{HOSTILE}," in (outdir.path / "metrics.csv").read_text(encoding="utf-8")
    assert "<script>alert" not in outdir.report().read_text(encoding="utf-8")


def test_texts_can_be_left_out(outdir):
    for word in (b"confidential", b"harvest"):  # of a text, and of a list of terms
        assert word in outdir.report().read_bytes()
        assert word not in outdir.report(texts=False).read_bytes()


def test_labels_needed_csv(outdir):
    outdir.report(target_f=0.7)
    header, *rows = (outdir.path / "labels_needed.csv").read_text().splitlines()
    assert header == "method,target_f,relation,labels"
    assert rows[1:3] == ["EW,0.7,at most,20", "TS,0.7,not reached with,300"]


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.slow
def test_identical_runs_give_identical_files(tmp_path):
    """The corpus's name would also stop a plot that took it for mathematics."""

    def files(folder):
        run = Outdir(folder, {"T": 1, "EW": 2}, sizes=("20",))
        run.tables(), run.report(), run.plot(width=2.5)
        return {path.name: path.read_bytes() for path in folder.glob("*.*")}

    first = files(tmp_path / "first")
    assert first == files(tmp_path / "second")
    for figure in ("learning_curve.pdf", "differences.pdf"):
        assert b"/MediaBox [ 0 0 180 " in first[figure]


@pytest.mark.parametrize("published", [False, True])
def test_learning_curve(outdir, published):
    results = outdir.read()
    axes = draw_learning_curve(results, published, width=8).axes[0]
    drawn = [line.get_xydata().tolist() for line in axes.lines]
    assert axes.get_xscale() == "log"
    assert [*map(list, zip((20, 100, 300), results.column("EW"), strict=True))] in drawn
    assert any([100, 0.613] in points for points in drawn) == published
    assert len(axes.collections) == len(outdir.skills)
