"""Models whose true accuracy is known at every cut. Run this file for the figures in the docs.

A text's probability is uniform over a range, and is its true chance of being answered rightly.
"""

from collections import Counter

import numpy as np

from termkernel.claims.abstention import promise_verdict
from termkernel.claims.scorecard import Scorecard
from termkernel.reporting.page_sections import AIMS
from termkernel.reporting.sentences import evaluation_findings

MODELS = {"weak": (0.5, 0.9), "strong": (0.8, 1.0)}
ROWS = (30, 100, 1000)


def scorecard(is_right):
    truth = np.tile([True, False], (len(is_right), 1))
    decisions = np.c_[is_right, ~is_right].astype(float)
    return Scorecard(decisions, truth, ["a", "b"], True, np.arange(len(is_right)))


def verdict(is_right, promised):
    """What `evaluate` says of a promise, if all these rows are answered."""
    card = scorecard(is_right)
    accuracy = card.fraction(card.is_right)
    found = dict.fromkeys(["accuracy", "macro_f1", "answered", "answered_accuracy"], accuracy)
    found |= {
        "method": "M",
        "single_label": True,
        "agreement": None,
        "promised": promised,
        "verdict": promise_verdict(accuracy, promised),
        "calibration": None,
        "from_names_alone": False,
        **dict.fromkeys(["trained_on", "near_duplicates", "remnants", "chosen", "corrected"], 0),
    }
    return " ".join(evaluation_findings(found))


def trial(rng, rows, lowest, highest):
    chances = rng.uniform(lowest, highest, rows)
    is_right = rng.random(rows) < chances
    curve = scorecard(is_right).answering(chances)
    for point in curve:
        point["true"] = (point["cut"] + highest) / 2
    overall = curve[-1]["accuracy"]["value"]
    picked = [(aim, [p for p in curve if p["accuracy"]["value"] >= aim > overall]) for aim in AIMS]
    covered = [p["accuracy"]["low"] <= p["true"] <= p["accuracy"]["high"] for p in curve]
    true = (lowest + highest) / 2
    return {
        "hindsight falls short": any(
            reached[-1]["true"] < aim for aim, reached in picked if reached
        ),
        "covered": np.mean(covered),
        "wrongly kept": "which keeps" in verdict(is_right, true + 0.001),
        "wrongly broken": "which breaks" in verdict(is_right, true),
    }


def rates(model, rows, trials):
    rng, counts = np.random.default_rng(0), Counter()
    for _ in range(trials):
        counts.update(trial(rng, rows, *MODELS[model]))
    return {name: count / trials for name, count in counts.items()}


if __name__ == "__main__":
    for model in MODELS:
        for rows in ROWS:
            print(model, rows, *(f"{r:.1%}" for r in rates(model, rows, 2000).values()), sep=" | ")
