"""Whole experiments whose true scores are known. Run this file for the figures in the docs.

Each category has Gaussian features of its own and a nearest-centroid classifier, whose counts on
new documents follow from the normal distribution. Two methods see equally good, correlated copies
of the features.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr

from termkernel.claims.intervals import LEVEL, Evidence, Jackknife

FEATURES = 8
SHIFT = 0.7  # of a positive document, in every feature
FOLDS = 5
MODELS_FOR_TRUTH = 150


@dataclass(frozen=True)
class Scenario:
    size: int | str
    folds: bool = False
    repeats: int = 5
    tested: int = 400
    shares: tuple[float, ...] = (0.4, 0.25, 0.15)  # of the documents, per category
    copies: int = 1  # of each test document
    agreement: float = 0.8  # the correlation of the two methods' features


def documents(rng, count, scenario):
    """Features as methods × categories × documents × features, and labels."""
    labels = rng.random((len(scenario.shares), count)) < np.array(scenario.shares)[:, None]
    noise = rng.standard_normal((3, *labels.shape, FEATURES))
    mixed = scenario.agreement**0.5 * noise[0] + (1 - scenario.agreement) ** 0.5 * noise[1:]
    return mixed + SHIFT * labels[..., None], labels


def choose(rng, allowed, size):
    """One sample from each row of allowed documents."""
    if size == "all":
        return allowed
    keys = np.where(allowed, rng.random(allowed.shape), 2)
    return keys <= np.sort(keys, axis=1)[:, [size - 1]]


def train(features, labels, samples):
    """Unit normals and offsets, as methods × categories × samples."""
    sides = (samples & side[:, None] for side in (labels, ~labels))
    inside, outside = (s / np.maximum(s.sum(axis=2, keepdims=True), 1) @ features for s in sides)
    normals = (inside - outside) / np.linalg.norm(inside - outside, axis=-1, keepdims=True)
    return normals, (normals * (inside + outside)).sum(axis=-1) / 2


def true_macro_f(normals, offsets, shares):
    share = np.array(shares)[:, None]
    hits = share * ndtr(SHIFT * normals.sum(axis=-1) - offsets)
    return (2 * hits / (hits + (1 - share) * ndtr(-offsets) + share)).mean(axis=(1, 2))


def true_break_even(normals, shares):
    share, gap = np.array(shares)[:, None], SHIFT * normals.sum(axis=-1)
    cut = np.zeros_like(gap)
    for step in 4 / 2 ** np.arange(14):
        cut += step * np.sign(share * ndtr(gap - cut) + (1 - share) * ndtr(-cut) - share)
    return ndtr(gap - cut).mean(axis=(1, 2))


def experiment(rng, scenario):
    """Return both methods' decisions, the test labels, and many models from the same pool."""
    tested, test_labels = pool, labels = documents(rng, scenario.tested, scenario)
    if scenario.folds:
        rounds = [rng.permutation(scenario.tested) % FOLDS for _ in range(scenario.repeats)]
        held_out = np.array([fold_of == fold for fold_of in rounds for fold in range(FOLDS)])
        allowed = ~held_out
        others = rng.permuted(np.tile(allowed[0], (MODELS_FOR_TRUTH, 1)), axis=1)
    else:
        # Each document has a twin with the methods' features swapped: they are exactly equal.
        half, labels = documents(rng, 200, scenario)
        pool, labels = np.concatenate([half, half[::-1]], axis=2), np.tile(labels, 2)
        allowed, others = (np.ones((n, 400), bool) for n in (scenario.repeats, MODELS_FOR_TRUTH))
    normals, offsets = train(pool, labels, choose(rng, allowed, scenario.size))
    values = normals @ tested.swapaxes(2, 3) - offsets[..., None]
    if scenario.folds:
        values = (values * held_out).reshape(2, len(labels), -1, FOLDS, scenario.tested).sum(axis=3)
    models = train(pool, labels, choose(rng, others, scenario.size))
    return values.transpose(0, 2, 3, 1), test_labels.T, models


def trial(rng, scenario):
    decisions, truth, (normals, offsets) = experiment(rng, scenario)
    rows = np.repeat(np.arange(scenario.tested), scenario.copies)
    jackknife = Jackknife.deal(truth[rows], False, rows, seed=0)
    first, second = (jackknife.pseudo_values(values[:, rows]) for values in decisions)
    whole = scenario.size == "all"
    overlap = 1 - 1 / FOLDS if whole else scenario.size / scenario.tested
    evidence = Evidence(scenario.tested, whole and not scenario.folds, overlap * scenario.folds)

    def covers(pseudo, true):
        estimate = evidence.estimate(pseudo)
        return estimate.low <= true <= estimate.high

    true_f = true_macro_f(normals, offsets, scenario.shares)
    differences = first["macro_f1"] - second["macro_f1"]
    by_repeat = differences.mean(axis=1)
    naive_t = abs(by_repeat.mean()) / max(by_repeat.std(ddof=1), 1e-12) * len(by_repeat) ** 0.5
    return {
        "false positives": evidence.estimate(differences).sign != 0,
        "difference covered": covers(differences, scenario.folds * (true_f[0] - true_f[1])),
        "F covered": covers(first["macro_f1"], true_f[0]),
        "break-even covered": covers(
            first["macro_break_even"], true_break_even(normals[:1], scenario.shares)[0]
        ),
        "false positives over repeats alone": 2 * stdtr(len(by_repeat) - 1, -naive_t) < LEVEL,
    }


def rates(scenario, trials):
    rng, counts = np.random.default_rng(0), Counter()
    for _ in range(trials):
        counts.update({name: int(happened) for name, happened in trial(rng, scenario).items()})
    return {name: count / trials for name, count in counts.items()}


def false_positives_by_measure(scenario, trials):
    """On a fixed test set, where the two methods are exactly equal by every measure."""
    rng, counts = np.random.default_rng(0), Counter()
    evidence = Evidence(scenario.tested, one_model=scenario.size == "all")
    for _ in range(trials):
        decisions, truth, _ = experiment(rng, scenario)
        jackknife = Jackknife.deal(truth, False, np.arange(scenario.tested), seed=0)
        first, second = map(jackknife.pseudo_values, decisions)
        for name in first:
            counts[name] += evidence.estimate(first[name] - second[name]).sign != 0
    return {name: count / trials for name, count in counts.items()}


SCENARIOS = {
    "Test set, samples of 20": Scenario(20),
    "Test set, samples of 200": Scenario(200),
    "Test set, `all`": Scenario("all"),
    "3 repeats, samples of 20": Scenario(20, repeats=3),
    "20 repeats, samples of 20": Scenario(20, repeats=20),
    "50 test documents": Scenario(200, tested=50),
    "Each test text three times": Scenario(200, copies=3),
    "12 categories, 8 with about 4 test documents": Scenario(200, shares=(0.2, 0.01, 0.01) * 4),
    "Folds, samples of 20": Scenario(20, folds=True),
    "Folds, samples of 200": Scenario(200, folds=True),
    "Folds, `all`": Scenario("all", folds=True),
    "Folds, samples of 200, 20 repeats": Scenario(200, folds=True, repeats=20),
    "Folds of 100 documents, `all`": Scenario("all", folds=True, tested=100),
}

if __name__ == "__main__":
    print("Design | False positives | Difference covered | F covered", end=" | ")
    print("Break-even covered | False positives over repeats alone")
    for title, scenario in SCENARIOS.items():
        print(title, *(f"{rate:.1%}" for rate in rates(scenario, 2000).values()), sep=" | ")
    print("\nFalse positives, by measure")
    for title, scenario in SCENARIOS.items():
        if not scenario.folds and scenario.copies == 1:
            print(title, false_positives_by_measure(scenario, 2000))
