"""Everything that lies between a raw text and what is said of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from termkernel.confidence.assurance import Assurance, Verdict
from termkernel.confidence.promise import Promise
from termkernel.corpus.duplicates import Seen
from termkernel.decision import best_margin
from termkernel.errors import TermKernelError
from termkernel.svm.blocks import Machine, Matrix
from termkernel.views.counts import counts_of
from termkernel.views.texts import FittedView, Texts
from termkernel.views.tokeniser import Tokeniser


class Judgement(NamedTuple):
    """Each array has a row per text."""

    decisions: np.ndarray
    scores: np.ndarray
    known: np.ndarray  # whether any view sees something in it
    verdict: Verdict | None  # if the model has probabilities


@dataclass(frozen=True)
class Model:
    method: str
    categories: list[str]
    single_label: bool
    views: Sequence[FittedView]
    machine: Machine
    thresholds: np.ndarray
    tokeniser: Tokeniser  # finds the words that explain a decision, and those that are familiar
    mix: dict[str, float] = field(default_factory=dict)  # the shares, if they were learned
    # Only a model that is handed to a user has these.
    marking_words: Sequence[list[str]] = ()  # per category: the words most tied to it in training
    text_columns: Sequence[str] = ()  # where `predict` looks for the text,
    label_columns: Sequence[str] = ()  # and `evaluate` for the labels
    separator: str | None = None
    classes: Sequence[Any] = ()  # the categories with the type and order that Python users get
    indicator: bool = False  # the labels came as a 0/1 matrix
    seen: Seen | None = None
    expected: dict[str, Any] | None = None  # the held-out scores
    assurance: Assurance | None = None

    @property
    def promise(self) -> Promise | None:
        return self.assurance.promise if self.assurance else None

    @cached_property
    def class_columns(self) -> np.ndarray:
        column_of = {name: column for column, name in enumerate(self.categories)}
        return np.array([column_of[str(label)] for label in self.classes])

    def matrices(self, texts: Texts) -> list[Matrix]:
        return [view.transform(texts) for view in self.views if len(texts.rows)]

    def decide(self, texts: Texts) -> np.ndarray:
        return self._decided(self.machine, self.matrices(texts), texts.threads)

    def margins(self, matrices: list[Matrix], threads: int) -> np.ndarray:
        """The values that probabilities are made of."""
        return self._decided(self._witness or self.machine, matrices, threads)

    def decisions_and_margins(
        self, matrices: list[Matrix], threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        decisions = self._decided(self.machine, matrices, threads)
        return decisions, self.margins(matrices, threads) if self._witness else decisions

    def judge(self, texts: Texts) -> Judgement:
        matrices, verdict = self.matrices(texts), None
        decisions, margins = self.decisions_and_margins(matrices, texts.threads)
        if self.assurance and self.seen:
            familiarities = self.assurance.familiarities(counts_of(texts, self.tokeniser))
            places = self.seen.places(texts.strings())
            verdict = self.assurance.verdict(decisions, margins, familiarities)
            labels = self.seen.labels[places[places >= 0]].toarray()
            verdict = self.assurance.with_repeats(verdict, decisions, places >= 0, labels)
        scores = best_margin(decisions, self.single_label)
        known = (
            sum((matrix.astype(bool).sum(axis=1) for matrix in matrices), np.zeros(len(scores))) > 0
        )
        return Judgement(decisions, scores, known, verdict)

    def assured(self, purpose: str) -> Assurance:
        if not self.assurance:
            raise TermKernelError(
                f"{purpose} needs probabilities, and this {self.method} model has none. Fit it "
                "again, with --calibrate (in Python, calibrate=True)."
            )
        return self.assurance

    @property
    def _witness(self) -> Machine | None:
        return getattr(self.machine, "witness", None)

    def _decided(self, machine: Machine, matrices: list[Matrix], threads: int) -> np.ndarray:
        if not matrices:
            return np.empty((0, len(self.categories)))
        return machine.decide(matrices, threads) - self.thresholds
