"""Where a machine is likeliest to be wrong, by a model that has not seen its label for the row."""

from typing import NamedTuple

import numpy as np

from termkernel.decision import assign
from termkernel.features.sample import MachineRows
from termkernel.model.model import Scorer


class Doubts(NamedTuple):
    rows: np.ndarray  # of the sample's collection, the most doubtful first
    likelier: np.ndarray  # for each, marks the labels that the model gives it


def doubted_rows(model: Scorer, machine: MachineRows) -> Doubts:
    """Those to which the model gives other labels. Its margins for them are out of fold."""
    margins = model.decide(machine.texts)
    likelier = assign(margins, model.single_label)
    order = np.argsort(support(margins, machine.labels, model.single_label), kind="stable")
    order = order[(likelier != machine.labels).any(axis=1)[order]]
    return Doubts(machine.texts.rows[order], likelier[order])


def support(margins: np.ndarray, labels: np.ndarray, single_label: bool) -> np.ndarray:
    """By how much each row's label leads the best other; with several, its weakest yes or no."""
    if single_label:
        return margins[labels] - np.where(labels, -np.inf, margins).max(axis=1)
    return np.where(labels, margins, -margins).min(axis=1)
