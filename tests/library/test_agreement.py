"""The coders' agreement, against other libraries and in simulation."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from frames import labels, read_and_warnings
from messages import says
from termkernel import TermKernelError, agreement
from termkernel.claims.agreement import between_coders, with_coders


def coded(rng, texts, coders, care, shares=(0.6, 0.3, 0.1)):
    """A coder gives the true class with this chance, and else guesses by the shares."""
    truth = rng.choice(len(shares), (texts, 1), p=shares)
    guesses = rng.choice(len(shares), (texts, coders), p=shares)
    return np.where(rng.random((texts, coders)) < care, truth, guesses)


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(2, 5))
def test_alpha_agrees_with_krippendorff_also_with_gaps(seed, coders):
    import krippendorff

    rng = np.random.default_rng(seed)
    codes = np.where(rng.random((80, coders)) < 0.2, np.nan, coded(rng, 80, coders, 0.7))
    found = agreement(pd.DataFrame(codes))
    oracle = krippendorff.alpha(codes.T, level_of_measurement="nominal")
    assert found.alpha["(all)"] == pytest.approx(oracle)
    assert found.texts["(all)"] == (np.isfinite(codes).sum(axis=1) > 1).sum()
    for code in range(3):
        yes_or_no = np.where(np.isnan(codes), np.nan, codes == code)
        oracle = krippendorff.alpha(yes_or_no.T, level_of_measurement="nominal")
        assert found.alpha[str(code)] == pytest.approx(oracle)
    assert (found.alpha_low < found.alpha).all()
    assert (found.alpha < found.alpha_high).all()


def test_kappa_is_cohens_for_two_coders_and_fleisss_for_more():
    from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

    codes = coded(np.random.default_rng(0), 1500, 4, 0.7)
    codes[:300, 0] = 0  # a coder with a habit, on which the two differ
    two, four = agreement(codes[:, :2]), agreement(codes)
    assert (two.attrs["kappa_by"], four.attrs["kappa_by"]) == ("Cohen", "Fleiss")
    assert two.kappa["(all)"] == pytest.approx(cohen_kappa_score(*codes[:, :2].T))
    assert two.kappa["2"] == pytest.approx(cohen_kappa_score(*(codes[:, :2] == 2).T))
    assert four.kappa["(all)"] == pytest.approx(fleiss_kappa(aggregate_raters(codes)[0]))
    assert four.kappa["1"] == pytest.approx(fleiss_kappa(aggregate_raters(codes == 1)[0]))
    large_sample = cohens_kappa(pd.crosstab(*codes[:, :2].T).to_numpy())
    interval = two.loc["(all)", ["kappa_low", "kappa_high"]].tolist()
    assert interval == pytest.approx([large_sample.kappa_low, large_sample.kappa_upp], abs=0.004)


def test_a_model_is_compared_with_each_coder_in_turn():
    codes = coded(np.random.default_rng(0), 200, 4, 0.7)
    own, others = codes[:, 0], codes[:, 1:]
    found = with_coders(own, others)
    assert found["agreement"].value == pytest.approx((own[:, None] == others).mean())
    assert found["kappa"].value == pytest.approx(cohen_kappa_score(own.repeat(3), others.ravel()))


def test_sets_of_labels_agree_as_a_whole_and_class_by_class():
    first, second = [["a", "b"], ["a"], [], ["b"]], [["B", "a"], ["a", "b"], [], None]
    found = agreement({"first": first, "second": second})
    assert found.agreement.to_dict() == pytest.approx({"(all)": 2 / 3, "a": 1, "b": 2 / 3})


def test_few_texts_without_a_dispute_leave_doubt_and_one_code_tells_nothing():
    found = agreement(np.repeat([[0, 0], [1, 1]], 5, axis=0)).loc["(all)"]
    assert (found.alpha, found.alpha_low < 0.5) == (1, True)
    assert found.agreement_low == pytest.approx(0.025**0.1, abs=0.01)  # Clopper and Pearson's
    assert np.isnan(agreement(np.zeros((9, 2), int)).alpha["(all)"])


@pytest.mark.parametrize(
    ("coders", "message"),
    [
        (["a", "b"], "own name"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "own name"),
        ({"x": ["a", None], "y": [None, "b"]}, "No row.* two"),
    ],
)
def test_what_is_no_table_of_coders_is_refused(coders, message):
    with pytest.raises(TermKernelError, match=message):
        agreement(coders)


@pytest.mark.slow
@pytest.mark.parametrize("care", [0.3, 0.95])
@pytest.mark.parametrize(("texts", "coders"), [(15, 2), (30, 3), (200, 2)])
@pytest.mark.parametrize("shares", [(0.6, 0.3, 0.1), (0.95, 0.05)])
def test_the_intervals_cover(texts, coders, care, shares):
    """Two coders agree beyond chance just when both have taken care."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        found = between_coders(coded(rng, texts, coders, care, shares))
        if found["alpha"]:
            covered.append([found[x].low <= care**2 <= found[x].high for x in ("alpha", "kappa")])
    assert np.mean(covered, axis=0).min() >= 0.92


def voted(save, given, texts=("text",)):
    """Each coder gives all the texts the same one-letter labels. Return theirs, and the ties."""
    coders = {f"coder {number}": list(own) for number, own in enumerate(given)}
    path = save("\n".join(json.dumps({"text": text, **coders}) for text in texts), "t.jsonl")
    found, warnings = read_and_warnings(path, label=list(coders), coders=True)
    return list(map("".join, labels(found))), [each for each in warnings if "ties" in each]


def test_the_majority_wins_and_with_several_labels_each_needs_its_own(save):
    assert voted(save, ["a", "b", "c", "a"]) == (["a"], [])
    assert voted(save, ["ab", "bc", "a"]) == (["ab"], [])
    assert voted(save, ["", "", "a"]) == ([""], [])


@pytest.mark.parametrize("given", [("a", "b"), ("ac", "bc"), ("a", "b", "a", "b", "c")])
def test_a_tie_is_a_fair_lot_whatever_the_order_of_the_coders(save, given):
    texts = [f"text {number}" for number in range(400)]
    found, (ties,) = voted(save, given, texts)
    assert found == voted(save, given[::-1], texts)[0]
    assert set(found) == set(given[:2])
    assert says(ties, "400")
    assert 160 < sum("a" in each for each in found) < 240
