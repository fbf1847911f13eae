"""Every interval and paired comparison of a run, and their files.

The ranking's worth is the score at break-even thresholds, at which each category is predicted as
often as it occurs. Those are set on the test labels, so this is a diagnosis, and no method's score.

With the score F and that worth B, a method's gain over the baseline has two parts:

    ranking = B - B(baseline)        threshold = (F - F(baseline)) - ranking
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from termkernel.claims.intervals import Estimate, Evidence, Jackknife, holm
from termkernel.data.duplicates import duplicate_groups
from termkernel.data.groups import linked
from termkernel.decision import CERTAIN, assign
from termkernel.experiment.cell_files import Cell, Decisions
from termkernel.experiment.design import Design, check_measure
from termkernel.experiment.samples import in_order
from termkernel.io.saving import write_json

BySize = dict[str, dict[str, Estimate]]  # size → method → estimate

PARTS = ("ranking", "threshold")
MOST_STEPS = 30
# Each class moves as if the others stood still. With two classes, half of that is exact.
DAMPING = 0.5


@dataclass(frozen=True)
class Comparison:
    """A difference's p-value is Holm-corrected over the methods at its size.

    Size 0 has only the methods that need no labels, and no differences from any other.
    """

    baseline: str
    scores: dict[str, BySize]  # per measure
    differences: dict[str, BySize]  # per measure: each other method less the baseline
    against: dict[str, BySize]  # per method: each other's score less that method's
    last_gains: dict[str, Estimate]  # per method: the score at the largest size less the one before
    cautions: list[str]
    gain_parts: dict[str, BySize]  # per part: of each other method's score less the baseline's
    measure: str = "macro_f1"  # of `against`, `last_gains` and `gain_parts`, and of every verdict

    @property
    def main_scores(self) -> BySize:
        return self.scores[self.measure]

    @property
    def gains(self) -> BySize:
        return self.differences[self.measure]

    def write(self, target: Path) -> None:
        write_json(target, asdict(self), indent=None)

    @classmethod
    def read(cls, path: Path) -> Self:
        def restored(node: Any) -> Any:
            if isinstance(node, dict):
                return {key: restored(value) for key, value in node.items()}
            return Estimate(*node)

        fields = json.loads(path.read_bytes())
        nested = {name: each for name, each in fields.items() if isinstance(each, dict)}
        return cls(**fields | restored(nested))


def compare(
    cells: Iterable[tuple[Cell, Decisions]],
    design: Design,
    texts: Iterable[str],
    baseline: str,
    seed: int,
    measure: str = "macro_f1",
) -> Comparison:
    """Copies among the corpus's `texts` count once."""
    check_measure(measure, design.single_label)
    copies = duplicate_groups(texts)
    groups = linked(copies, design.groups)[design.test_rows]
    jackknife = Jackknife.deal(design.labels[design.test_rows], design.single_label, groups, seed)
    pseudo = {}
    evidence = {}
    cautions = []
    for (method, size), decisions in cells:
        own = pseudo[method, size] = jackknife.pseudo_values(decisions.values)
        measures = list(own)
        own["ranking"] = ranking_worth(jackknife, decisions.values, own, measure)
        own["threshold"] = own[measure] - own["ranking"]
        evidence[size] = _evidence(
            design, len(np.unique(copies[design.test_rows])), decisions.documents
        )
        cautions += _cautions(evidence[size], size, len(decisions.values))
        del decisions  # or two files would be in memory at once
    methods = list(dict.fromkeys(method for method, _ in pseudo))
    sizes = in_order(size for _, size in pseudo)
    present = {size: [method for method in methods if (method, size) in pseudo] for size in sizes}

    def scores(name: str) -> BySize:
        return {
            size: {m: _score(evidence[size].estimate(pseudo[m, size][name])) for m in present[size]}
            for size in sizes
        }

    def differences(reference: str, name: str) -> BySize:
        def paired(method: str, size: str) -> Estimate:
            return evidence[size].estimate(
                pseudo[method, size][name] - pseudo[reference, size][name]
            )

        def at(size: str) -> dict[str, Estimate]:
            if reference not in present[size]:
                return {}
            return holm(
                {other: paired(other, size) for other in present[size] if other != reference}
            )

        return {size: at(size) for size in sizes}

    def last_gain(method: str) -> Estimate:
        before, last = sizes[-2:]
        both = evidence[before] if evidence[last].one_model else evidence[last]
        return both.estimate(pseudo[method, last][measure] - pseudo[method, before][measure])

    with_two_sizes = present[sizes[-2]] if len(sizes) > 1 else []
    return Comparison(
        baseline=baseline,
        scores={name: scores(name) for name in measures},
        differences={name: differences(baseline, name) for name in measures},
        against={method: differences(method, measure) for method in methods},
        last_gains={method: last_gain(method) for method in with_two_sizes},
        cautions=list(dict.fromkeys(cautions)),
        gain_parts={part: differences(baseline, part) for part in PARTS},
        measure=measure,
    )


def _evidence(design: Design, texts: int, sample: int) -> Evidence:
    if design.scheme == "folds":
        labelled = len(design.partitions[0].train) + len(design.partitions[0].test)
        return Evidence(texts, overlap=sample / labelled)
    return Evidence(texts, one_model=sample == 0 or sample >= design.pool_size)


def _cautions(evidence: Evidence, size: str, repeats: int) -> list[str]:
    if obstacle := evidence.obstacle(repeats):
        return [obstacle]
    one_model = (
        f"At size “{size}” every repeat is the same model, so the intervals there reflect "
        "the choice of test documents alone."
    )
    return [one_model] if evidence.one_model else []


def _score(estimate: Estimate) -> Estimate:
    """A score lies between 0 and 1, and nobody asks whether it is 0."""
    value, low, high, _ = estimate
    if low is None or high is None:
        return estimate
    return Estimate(value, max(low, 0.0), min(high, 1.0))


def interval_table(comparison: Comparison) -> pd.DataFrame:
    rows = (
        [method, size, measure, *estimate[:3]]
        for measure, by_size in comparison.scores.items()
        for size, estimates in by_size.items()
        for method, estimate in estimates.items()
    )
    return pd.DataFrame(rows, columns=["method", "size", "measure", "mean", "low", "high"])


def difference_table(comparison: Comparison) -> pd.DataFrame:
    rows = (
        [method, comparison.baseline, size, *estimate]
        for size, estimates in comparison.gains.items()
        for method, estimate in estimates.items()
    )
    return pd.DataFrame(
        rows, columns=["method", "baseline", "size", "difference", *Estimate._fields[1:]]
    )


def rival_table(comparison: Comparison) -> pd.DataFrame:
    """The differences that each method would give as the baseline."""
    rows = (
        [method, rival, size, comparison.measure, *estimate]
        for rival, by_size in comparison.against.items()
        for size, estimates in by_size.items()
        for method, estimate in estimates.items()
    )
    columns = ["method", "rival", "size", "measure", "difference", *Estimate._fields[1:]]
    return pd.DataFrame(rows, columns=columns)


def gain_part_table(comparison: Comparison) -> pd.DataFrame:
    """The parts are marked, since their thresholds are set on the test labels."""
    parts = {"whole": comparison.gains, **comparison.gain_parts}
    rows = (
        [method, comparison.baseline, size, part, *by_size[size][method], part in PARTS]
        for size, methods in parts["whole"].items()
        for method in methods
        for part, by_size in parts.items()
    )
    columns = ["method", "baseline", "size", "part", "difference", *Estimate._fields[1:]]
    return pd.DataFrame(rows, columns=[*columns, "thresholds_from_test_labels"])


def ranking_worth(
    jackknife: Jackknife, decisions: np.ndarray, pseudo: dict[str, np.ndarray], measure: str
) -> np.ndarray:
    """Its pseudo-values, for the `decisions` whose other measures have these `pseudo`-values."""
    # Where a category is predicted as often as it occurs, its precision, recall and F are equal.
    if not jackknife.single_label or measure.endswith("break_even"):
        return pseudo[f"{measure.partition('_')[0]}_break_even"]
    positives = jackknife.truth.sum(axis=0)
    predicted = [
        assign(at_break_even(values, positives), single_label=True) for values in decisions
    ]
    return jackknife.pseudo_values(np.array(predicted, np.int8))[measure]


def at_break_even(values: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """Shift competing classes' decisions until each wins about as often as it has `positives`.

    The search starts from centred decisions, so a shift of any class beforehand changes nothing.
    """
    # No threshold can help a class that the sample lacked, or the test documents lack.
    competes = (values.max(axis=0) > -CERTAIN / 2) & (positives > 0)
    if competes.sum() < 2:
        return values
    wanted = positives[competes] * len(values) / positives[competes].sum()
    places = np.clip(len(values) - wanted.round().astype(int), 1, len(values) - 1)
    # Classes × documents, for quick sorting. With folds, only some of a class may be constant.
    current = np.ascontiguousarray(values[:, competes].T, float)
    current -= np.array([np.median(row[row > -CERTAIN / 2]) for row in current])[:, None]
    best, least_mismatch = current, np.inf
    for _ in range(MOST_STEPS):
        winners = current.argmax(axis=0)
        mismatch = np.abs(np.bincount(winners, minlength=len(wanted)) - wanted).sum()
        if mismatch < least_mismatch:  # equal decisions can keep the search from settling
            best, least_mismatch = current, mismatch
        if mismatch < 1:
            break
        current = current - DAMPING * _excess(current, winners, places)[:, None]
    shifted = np.full(values.shape, -np.inf)
    shifted[:, competes] = best.T
    return shifted


def _excess(decisions: np.ndarray, winners: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Per class: the fall at which it would lose that many documents to its best rivals."""
    documents = np.arange(decisions.shape[1])
    highest = decisions[winners, documents]
    leads = decisions - highest
    leads[winners, documents] = -np.inf
    leads[winners, documents] = -leads.max(axis=0)
    leads.sort(axis=1)
    classes = np.arange(len(decisions))
    return (leads[classes, places - 1] + leads[classes, places]) / 2
