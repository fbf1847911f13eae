"""Selective classification: which texts to leave blank, for a promised accuracy or recall.

For a promised accuracy a, take a threshold above which n calibration rows have k mistakes. Its
p-value is P(Binomial(n, 1 - a) ≤ k), and the lowest threshold that passes is taken. The tests'
level is the highest at which, were no threshold good enough, some test would pass with a chance of
at most RISK.

For a recall, the threshold is on the class's own probability, and the mistakes are the class's rows
that would still be answered without it. Every threshold then has the same rows, so the correction
costs nothing.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import scipy

from termkernel import errors
from termkernel.data.classes import class_key
from termkernel.data.renaming import Renaming
from termkernel.errors import TermKernelError
from termkernel.io.notes import listed
from termkernel.options import option

RISK = 0.1  # that a promise is broken
LEAST_WORTH_PROMISING = 0.5


@dataclass(frozen=True)
class Promises:
    """Those that a user asks for."""

    accuracy: float | None = None
    recall: Mapping[str, float] = field(default_factory=dict)  # by class

    @classmethod
    def of(cls, accuracy: Any, recall: Any) -> Self:
        """From the user's own values, either of which may be None."""
        if accuracy is not None:
            accuracy = _share(accuracy, "accuracy")
        if recall is None:
            return cls(accuracy)
        if not isinstance(recall, Mapping):
            raise TermKernelError(
                f"recall must give each class a number, as in {{'fraud': 0.98}}, not {recall!r}."
            )
        check_named_once(list(map(str, recall)))
        return cls(accuracy, {str(x): _share(recall[x], f"recall of '{x}'") for x in recall})

    def __bool__(self) -> bool:
        return bool(self.accuracy or self.recall)

    def among(self, categories: Sequence[str], renaming: Renaming) -> Self:
        """With the classes spelled as these are."""
        spelled = {class_key(name): name for name in categories}
        recall = {}
        for name, share in self.recall.items():
            if class_key(name) not in spelled:
                renaming.check_is_not_former(name, "recall")
                raise TermKernelError(
                    f"{option('recall')} names '{name}', which is no class. "
                    f"{errors.suggest(name, categories)}"
                )
            recall[name if name in categories else spelled[class_key(name)]] = share
        return type(self)(self.accuracy, recall)


def _share(value: object, what: str) -> float:
    if not (isinstance(value, float | np.floating) and 0 < value < 1):
        raise TermKernelError(f"{what}: {value} is not a number between 0 and 1, such as 0.95.")
    return float(value)


def check_named_once(names: list[str]) -> None:
    keys = list(map(class_key, names))
    if twice := [name for place, name in enumerate(names) if keys[place] in keys[:place]]:
        raise TermKernelError(f"{option('recall')} names {listed(twice[:1])} twice.")


class AccuracyCut(NamedTuple):
    promised: float
    threshold: float | None  # the least confidence that is answered; None if none will do
    attainable: float  # the highest whole percentage that these labels could promise


class RecallCut(NamedTuple):
    promised: float
    threshold: float | None  # from this suspicion on, no answer may lack the class
    attainable: float
    rows: int  # of the class, that were tested,
    needed: int  # and the fewest that can bear the promise
    prevalence: float  # of the class, among the random rows


class AbstentionRule(NamedTuple):
    accuracy: AccuracyCut | None
    recall: Mapping[str, RecallCut]  # by class

    @property
    def promises(self) -> Promises:
        recall = {name: cut.promised for name, cut in self.recall.items()}
        return Promises(self.accuracy.promised if self.accuracy else None, recall)

    @property
    def is_supported(self) -> bool:
        """Whether the labels bear every promise. If not, nothing is answered."""
        cuts = [self.accuracy, *self.recall.values()]
        return all(cut.threshold is not None for cut in cuts if cut)

    def stored(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy and self.accuracy._asdict(),
            "recall": [{"class": name, **cut._asdict()} for name, cut in self.recall.items()],
        }

    @classmethod
    def restore(cls, accuracy: dict[str, Any] | None, recall: list[dict[str, Any]]) -> Self:
        by_class = {x["class"]: RecallCut(*(x[key] for key in RecallCut._fields)) for x in recall}
        return cls(AccuracyCut(**accuracy) if accuracy else None, by_class)


def fit_accuracy_cut(
    accuracy: float, confidence: np.ndarray, is_right: np.ndarray, effective_fraction: float = 1
) -> AccuracyCut:
    """A lower threshold answers more rows, and each is a further trial."""
    surest_first = np.argsort(-confidence, kind="stable")
    confidence = confidence[surest_first]
    # For each possible threshold, the last row that it answers. None can part equal rows.
    last_rows = np.flatnonzero(np.diff(confidence, append=-1))
    mistakes = np.cumsum(~is_right[surest_first])[last_rows]
    found = _boldest(accuracy, confidence[last_rows], last_rows + 1, mistakes, effective_fraction)
    return AccuracyCut(accuracy, *found)


def fit_recall_cut(
    recall: float, suspicion: np.ndarray, prevalence: float, effective_fraction: float = 1
) -> RecallCut:
    """From the rows of one class. Each is a trial, and a mistake if it is below the threshold.

    That is Tong, Feng and Li's (2018) order statistic for Neyman-Pearson classification.
    """
    rows = len(suspicion)
    trials, mistakes = np.full(rows, rows), np.arange(rows)
    found = _boldest(recall, np.sort(suspicion), trials, mistakes, effective_fraction)
    needed = math.ceil(fewest_labels_to_promise(recall) / effective_fraction)
    return RecallCut(recall, *found, rows, needed, prevalence)


def _boldest(
    promised: float,
    thresholds: np.ndarray,
    trials: np.ndarray,
    mistakes: np.ndarray,
    effective_fraction: float,
) -> tuple[float | None, float]:
    """The last threshold whose mistakes are too few to be luck, and the best promise that has one.

    Every threshold gets a binomial test, so that no single mistake decides. The tests are
    corrected for their number by the exact distribution of their smallest p-value.
    """
    if not len(thresholds):
        return None, 0.0
    trials = np.floor(effective_fraction * trials).astype(int)
    mistakes = np.ceil(effective_fraction * mistakes)
    passed = thresholds[_passes(promised, trials, mistakes)]
    whole_percentages = (np.arange(99, 0, -1) / 100).tolist()
    attainable = next((x for x in whole_percentages if _any_passes(x, trials, mistakes)), 0.0)
    return float(passed[-1]) if len(passed) else None, attainable


def _passes(accuracy: float, trials: np.ndarray, mistakes: np.ndarray) -> np.ndarray:
    """Mark the thresholds whose accuracy is shown to be higher, with RISK for all together."""
    p_values = scipy.stats.binom.cdf(mistakes, trials, 1 - accuracy)
    levels = np.unique(p_values[p_values <= RISK])
    allowed = bisect_right(
        levels, RISK, key=lambda level: chance_of_a_pass(level, accuracy, trials)
    )
    return np.isin(p_values, levels[:allowed])


def _any_passes(accuracy: float, trials: np.ndarray, mistakes: np.ndarray) -> bool:
    """If any does, so does the one with the smallest p-value. That spares the search."""
    smallest = scipy.stats.binom.cdf(mistakes, trials, 1 - accuracy).min()
    return smallest <= RISK and chance_of_a_pass(smallest, accuracy, trials) <= RISK


def chance_of_a_pass(level: float, accuracy: float, trials: np.ndarray) -> float:
    """That any test passes at this `level`, if each row is right with just that `accuracy`.

    It is the worst case, in which no threshold is good and every one is as near as can be. The
    tests are nested: each has the rows of the one before, whose numbers are the `trials`.
    """
    binomial = scipy.stats.binom
    with_rounding = level * (1 + 1e-9)
    most_errors = binomial.ppf(with_rounding, trials, 1 - accuracy).astype(int) - 1
    # A test that allows no more errors than an earlier one cannot be the first to pass.
    allows_more = np.diff(most_errors, prepend=-1) > 0
    added_rows = np.diff(trials[allows_more], prepend=0)
    steps = np.unique(added_rows)
    chances = binomial.pmf(np.arange(steps.max(initial=0) + 1), steps[:, None], 1 - accuracy)
    added_errors = {rows: own[: rows + 1] for rows, own in zip(steps, chances, strict=True)}
    failing = np.ones(1)  # by the number of errors so far: the chance of that, with no pass yet
    for rows, most in zip(added_rows, most_errors[allows_more], strict=True):
        failing = np.convolve(failing, added_errors[rows])
        failing[: most + 1] = 0
    return float(1 - failing.sum())


def promise_verdict(measured: Mapping[str, Any] | None, promised: float | None) -> str | None:
    """Only the whole interval of what was measured can keep or break a promise."""
    if not (measured and promised) or measured["value"] is None:
        return None
    if measured["low"] >= promised:
        return "kept"
    return "undecided" if measured["high"] >= promised else "broken"


def why_no_promise(rule: AbstentionRule) -> Iterator[str]:
    """For each promise that the labels cannot support."""
    for name, cut in rule.recall.items():
        if cut.threshold is None:
            yield _why_no_recall(listed([name]), cut)
    if rule.accuracy and rule.accuracy.threshold is None:
        yield _why_no_accuracy(rule.accuracy)


def _why_no_accuracy(cut: AccuracyCut) -> str:
    attainable = math.floor(round(100 * cut.attainable, 6)) / 100
    if attainable >= LEAST_WORTH_PROMISING:
        advice = (
            f"They can promise {percent(attainable)}: fit again with "
            f"{option('accuracy', attainable)}, or label more."
        )
    elif cut.promised <= LEAST_WORTH_PROMISING:
        advice = "Label more."
    else:
        advice = f"They cannot even promise {percent(LEAST_WORTH_PROMISING)}: label more."
    return f"These labels cannot support a promise of {percent(cut.promised)} accuracy. {advice}"


def _why_no_recall(name: str, cut: RecallCut) -> str:
    said = (
        f"These labels cannot support a promise of {percent(cut.promised)} recall of {name}. That "
        f"takes {cut.needed:,} random rows of the class"
    )
    if cut.needed > fewest_labels_to_promise(cut.promised):
        said += ", since related rows count for less"
    said += f", and they have {cut.rows:,}."
    if cut.prevalence:
        more = float(f"{(cut.needed - cut.rows) / cut.prevalence:.2g}")
        said += f" To find the rest, expect to label about {more:,.0f} more random rows."
    if cut.attainable >= LEAST_WORTH_PROMISING:
        said += f" They can promise {percent(cut.attainable)} now."
    return said


def fewest_labels_to_promise(promised: float) -> int:
    """That many trials without a mistake are the least that the test can pass with."""
    return math.ceil(math.log(RISK) / math.log(promised))


def recall_in_words(name: str, promised: float) -> str:
    missed = percent(1 - promised)
    return f"at most {missed} of the texts of {listed([name])} are answered as something else"


def percent(fraction: float) -> str:
    return f"{100 * fraction:.6g}%"
