"""What a model with probabilities says of each text, and of a whole file."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from termkernel.confidence.calibration import Calibration, calibrate, chance_of
from termkernel.confidence.inference import FEWEST_TEXTS
from termkernel.confidence.prevalence import Rectifier
from termkernel.confidence.promise import Promise, promise
from termkernel.confidence.proportions import worth_of
from termkernel.decision import assign
from termkernel.views.counts import Counts

STRANGE = 0.01  # a text is unlike the training texts if fewer than this share are as unfamiliar
LOW = 0.25  # a file is, if far more than this share of it is below their quantile:
EXCESS = 0.15  # by this much, and by two standard errors


class Verdict(NamedTuple):
    """Each array has a row per text."""

    probabilities: np.ndarray
    chances: np.ndarray  # that the prediction is right
    unlike: np.ndarray
    answered: np.ndarray  # every text, if nothing was promised
    low: np.ndarray  # whether its familiarity, and its chance, is low for a new text


@dataclass(frozen=True)
class Assurance:
    single_label: bool
    calibration: Calibration
    terms: list[str]  # of the labelled texts
    usual: np.ndarray  # per held-out row: its familiarity and its chance
    rectifier: Rectifier | None  # None with too few rows
    promise: Promise | None = None

    @classmethod
    def of(
        cls, margins: np.ndarray, truth: np.ndarray, single_label: bool, terms: list[str],
        familiarities: np.ndarray, accuracy: float | None, fair: np.ndarray, groups: np.ndarray,
    ) -> Self:  # fmt: skip
        """From held-out rows, each a different text. Only `fair` ones stand for new texts."""
        calibration, chosen = calibrate(margins, truth, single_label), assign(margins, single_label)
        probabilities = calibration.probabilities(margins, margins, single_label)
        chances, right = chance_of(chosen, probabilities, single_label), (chosen == truth).all(1)
        fair = fair & (fair.all() or fair.sum() >= FEWEST_TEXTS)
        worth = worth_of(right[fair], groups[fair])
        rectifier = Rectifier.of(probabilities[fair], truth[fair], worth)
        made = cls(single_label, calibration, terms, np.c_[familiarities, chances][fair], rectifier)
        if accuracy is None:
            return made
        alike = fair & ~made.verdict(margins, margins, familiarities).unlike
        return replace(made, promise=promise(accuracy, chances[alike], right[alike], worth))

    def familiarities(self, counts: Counts) -> np.ndarray:
        known = np.array([term in self._known for term in counts.terms], bool)
        return familiarity(counts, known)

    def verdict(
        self, decisions: np.ndarray, margins: np.ndarray, familiarities: np.ndarray
    ) -> Verdict:
        """`margins` are on the scale of the held-out ones; `decisions` choose the labels."""
        probabilities = self.calibration.probabilities(margins, decisions, self.single_label)
        chances = chance_of(assign(decisions, self.single_label), probabilities, self.single_label)
        strange, low = self._quantiles
        unlike = (familiarities < strange[0]) | (familiarities == 0)
        answered = np.ones(len(chances), bool)
        if self.promise:
            answered = ~unlike & (chances >= (self.promise.cut or np.inf))
        return Verdict(
            probabilities, chances, unlike, answered, np.c_[familiarities, chances] < low
        )

    def with_repeats(
        self, verdict: Verdict, decisions: np.ndarray, repeats: np.ndarray, labels: np.ndarray
    ) -> Verdict:
        """Held-out rows say nothing of texts that were trained on, but their mean `labels` do."""
        verdict.low[repeats] = False
        if self.promise:
            chosen = assign(decisions[repeats], self.single_label)
            agreement = chance_of(chosen, labels, self.single_label)
            verdict.answered[repeats] &= agreement >= self.promise.accuracy
        return verdict

    def drift(self, lows: np.ndarray, rows: int) -> str | None:
        """A warning, from the sums of the verdicts' `low` over the rows of a file."""
        if not (rows and len(self.usual)):
            return None
        error = np.sqrt(LOW * (1 - LOW) * (1 / rows + 1 / len(self.usual)))
        signs = ("more of their words are new to the model", "the model is less sure of them")
        excess = lows / rows - LOW
        found = [s for s, more in zip(signs, excess, strict=True) if more > EXCESS + 2 * error]
        void = "the promised accuracy" if self.promise else "the probabilities"
        warning = f"these texts look unlike the training texts: {', and '.join(found)}."
        return f"{warning} Label some of them before you rely on {void}." if found else None

    def stored(self) -> dict[str, Any]:
        parts = {
            "calibration": self.calibration,
            "rectifier": self.rectifier,
            "promise": self.promise,
        }
        return {
            "terms": "\n".join(self.terms).encode(errors="surrogatepass"),
            "usual": self.usual,
            **{name: part and part._asdict() for name, part in parts.items()},
        }

    @classmethod
    def restore(cls, single_label: bool, terms: bytes, usual: np.ndarray, **parts: Any) -> Self:
        return cls(
            single_label,
            Calibration(**parts["calibration"]),
            terms.decode(errors="surrogatepass").split("\n"),
            usual,
            parts["rectifier"] and Rectifier(**parts["rectifier"]),
            parts["promise"] and Promise(**parts["promise"]),
        )

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.terms)

    @cached_property
    def _quantiles(self) -> np.ndarray:
        usual = self.usual if len(self.usual) else np.zeros((1, 2))
        return np.quantile(usual, [STRANGE, LOW], axis=0, method="lower")


def familiarity(counts: Counts, known: np.ndarray) -> np.ndarray:
    """The share of each text's letters that are in `known` terms."""
    lengths = np.array(list(map(len, counts.terms)), int)
    return (counts.matrix @ (lengths * known)) / (counts.matrix @ lengths).clip(1)
