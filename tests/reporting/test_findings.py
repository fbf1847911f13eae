import pytest

from messages import says
from reporting.fabricated import Outdir
from termkernel.experiment.comparison import Comparison
from termkernel.reporting.across import Across
from termkernel.reporting.critical_difference import rank_key
from termkernel.reporting.findings import at_sizes
from termkernel.reporting.page_sections import judge_claims
from termkernel.reporting.wording import bound


def said(run):
    return " ".join(run.tables()["text"].split())


def test_a_clear_winner(outdir):
    text = said(outdir)
    assert says(text, "Best macro F: EW", "every size")
    assert says(text, "lead", "is significant", "every size")
    assert says(text, "better", "T: EW at every size")
    assert says(text, "worse", "T: TS at every size")
    assert says(text, "is still rising", "100 to 300", "EW gains")
    assert says(text, "“all”", "same model")


def test_a_method_without_a_rival_at_size_0_has_no_lead_there(tmp_path):
    text = said(Outdir(tmp_path, {"T": 1, "AUTO": 20}, ("0", "20", "all")))
    assert says(text, "lead", "is significant", "sizes 20 and “all”.")


def test_equal_methods_on_a_flat_curve(tmp_path):
    text = said(Outdir(tmp_path, {"T": 20, "EW": 20}, scheme="folds"))
    assert says(text, "Best macro F: T", "every size")
    assert says(text, "chance", "every size")
    assert says(text, "No method differs", "T")
    assert "no significant rise" in text
    assert "same model" not in text


def test_a_falling_curve_and_rare_categories(tmp_path):
    text = said(Outdir(tmp_path, {"T": -0.5}, sizes=("20", "50"), repeats=100, documents=54))
    assert says(text, "3 categories", "fewer than 10", "test")
    assert "lead" not in text
    text = said(Outdir(tmp_path, {"T": -1}, sizes=("20", "50")))
    assert says(text, "falling", "20 to 50", "T loses")


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [("2", "at size 2"), ("12", "at sizes 1 and 2"), ("1235", "at sizes 1 to 3 and 5")],
)
def test_at_sizes(chosen, expected):
    assert at_sizes(chosen, list("12345")) == expected


def test_what_holds_nowhere_is_denied_at_any_size(tmp_path):
    run = Outdir(tmp_path, {"T": 1, "EW": 2}, ("20", "50"), repeats=1)
    assert says(said(run), "cannot be tested", "any size")
    across = Across({"a": run.read(), "b": run.read()})
    assert says(across.cautions()[0], "Too few corpora", "any size")
    assert says(across.cautions()[1], "lead", "a and b.")


@pytest.mark.parametrize(
    ("value", "shown"), [(0, "0.000"), (0.0004, "+0.0004"), (-2e-5, "−0.00002"), (0.0126, "+0.013")]
)
def test_a_bound_shows_its_side_of_zero(value, shown):
    assert bound(value) == shown


def test_a_size_that_the_classes_cannot_fill_is_named(tmp_path):
    run = Outdir(tmp_path, {"T": 1}, ("16-shot", "17-shot"), documents=100)
    caution = "17-shot", "not full", "1 of 3", "fewer than 17"
    assert says(said(run), *caution)
    assert not says(said(run), "16-shot", "not full")
    assert says(" ".join(Across({"a": run.read()}).cautions()), "a:", *caution)


@pytest.mark.parametrize(
    ("skills", "corpora", "named"),
    [
        ((30, 30), 2, []),
        ((30, 30), 6, ["sign test", "tie"]),
        ((30, 1), 6, ["sign test", "tie"]),
        ((30, 30, 30), 5, ["Nemenyi"]),
        ((30, 2, 0), 5, ["Nemenyi", "CD"]),
    ],
)
def test_the_key_to_the_ranks_names_only_the_test_that_was_made(tmp_path, skills, corpora, named):
    run = Outdir(tmp_path, dict(zip("ABC", skills, strict=False)), ("20",), repeats=1).read()
    key = rank_key(Across({str(number): run for number in range(corpora)}))
    assert [word for word in ("sign test", "tie", "Nemenyi", "CD") if word in key] == named


def test_claims_are_judged_whatever_the_baseline(tmp_path):
    Outdir(tmp_path, {"CW": 20, "T": 1, "EW": 20, "TS": 0.2}, sizes=("20", "100"))
    judgements = judge_claims(Comparison.read(tmp_path / "statistics.json"))
    assert [verdict for _, verdict, _ in judgements] == [
        "Holds",
        "Holds",
        "Contradicted",
        "Not borne out",  # EW only ties with CW; the claim about size 5100 is left out
    ]
    assert says(judgements[2].evidence, "TS", "significantly behind", "every size")
    assert says(judgements[2].evidence, "2", "7 sizes")


def test_the_study_is_compared_only_under_its_protocol(tmp_path):
    run = Outdir(tmp_path, {"T": 1, "EW": 2}, reuters=True)
    fair, departed, elsewhere = (
        run.report(departures=departures).read_text(encoding="utf-8")
        for departures in ([], ["svm.C"], None)
    )
    assert "0.574 →" in fair
    assert "EW beats T" in fair
    assert "protocol in svm.C" in departed
    assert "0.574 →" not in departed
    assert "EW beats T" not in departed
    assert "published study" not in elsewhere
