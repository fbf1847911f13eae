"""With 300 trials, a rate of 5% has a standard error of 1.3 points."""

import pytest

from reporting.simulation import SCENARIOS, false_positives_by_measure, rates


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "repeats_alone_mislead"),
    [
        ("Test set, samples of 20", False),
        ("Test set, `all`", True),
        ("Folds, samples of 200", True),
    ],
)
def test_errors_are_as_rare_as_promised(name, repeats_alone_mislead):
    measured = rates(SCENARIOS[name], trials=300)
    assert 0.015 <= measured["false positives"] <= 0.085
    for quantity in ("difference", "F", "break-even"):
        assert 0.915 <= measured[f"{quantity} covered"] <= 0.99
    assert (measured["false positives over repeats alone"] > 0.25) == repeats_alone_mislead


@pytest.mark.slow
def test_a_verdict_by_any_measure_is_as_rarely_wrong():
    measured = false_positives_by_measure(SCENARIOS["Test set, samples of 20"], trials=300)
    assert len(measured) == 8
    assert all(0.015 <= rate <= 0.085 for rate in measured.values()), measured
