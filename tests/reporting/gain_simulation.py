"""Do the intervals of a gain's parts hold? Run this file for the figures in the docs.

A decision is Gaussian noise, plus a skill where the category applies, plus a bias. The two methods
share most of the noise. Each repeat is another model, whose skill and biases vary.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from termkernel.claims.intervals import Evidence, Jackknife
from termkernel.experiment.comparison import ranking_worth

SHARES = np.array([0.5, 0.3, 0.2])
REPEATS = 5
SHIFT = np.array([0.8, 0, -0.8])  # of the second method's decisions


class Scenario(NamedTuple):
    single_label: bool
    skill: float
    tested: int
    more_skill: float = 0  # of the second method


def parts(rng, scenario, tested, repeats):
    """The pseudo-values of the second method's gain, by part."""
    if scenario.single_label:
        truth = rng.multinomial(1, SHARES, tested).astype(bool)
    else:
        truth = rng.random((tested, 3)) < SHARES
    jackknife = Jackknife.deal(truth, scenario.single_label, np.arange(tested), seed=0)
    of_document = 0.7 * rng.standard_normal(truth.shape)
    of_sample = 0.5 * rng.standard_normal((repeats, *truth.shape))

    def split(skill, shift):
        skills = skill * rng.normal(1, 0.05, (repeats, 1, 1))
        biases = shift + rng.normal(0, 0.1, (repeats, 1, 3))
        own = 0.4 * rng.standard_normal(truth.shape) + 0.3 * rng.standard_normal(of_sample.shape)
        decisions = skills * (truth - 0.5) + biases + of_document + of_sample + own
        pseudo = jackknife.pseudo_values(decisions)
        ranking = ranking_worth(jackknife, decisions, pseudo, "macro_f1")
        return np.array([ranking, pseudo["macro_f1"] - ranking])

    gain = split(scenario.skill + scenario.more_skill, SHIFT) - split(scenario.skill, 0)
    return dict(zip(("ranking", "threshold"), gain, strict=True))


def coverage(scenario, trials):
    rng, counts = np.random.default_rng(0), Counter()
    large = [parts(rng, scenario, 20_000, repeats=4) for _ in range(max(trials // 40, 8))]
    for _ in range(trials):
        for part, pseudo in parts(rng, scenario, scenario.tested, REPEATS).items():
            estimate = Evidence(scenario.tested).estimate(pseudo)
            true = np.mean([each[part].mean() for each in large])
            counts[part] += int(estimate.low <= true <= estimate.high)
    return {part: count / trials for part, count in counts.items()}


SCENARIOS = [
    Scenario(single_label, *rest)
    for single_label in (False, True)
    for rest in ((0.5, 50), (0.5, 400), (2, 50, 0.5), (2, 400, 0.5))
]

if __name__ == "__main__":
    print("Design | Ranking covered | Threshold covered")
    for scenario in SCENARIOS:
        print(scenario, *(f"{rate:.1%}" for rate in coverage(scenario, 1000).values()), sep=" | ")
