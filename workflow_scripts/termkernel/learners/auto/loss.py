"""The loss by which AUTO makes its choices: the cross-entropy of leave-one-out decisions."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from termkernel.learners.auto.solving import Examples
from termkernel.svm.least_squares import leave_one_out_of_last

MIDDLE = 0.5  # between the targets 0 and 1


@dataclass(frozen=True)
class CrossEntropy:
    """Of a softmax if the classes compete, and else of a logistic function for each."""

    single_label: bool
    inverse_temperature: float
    centre: float = MIDDLE  # the decision whose logit is 0

    def per_row(self, decisions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.with_gradient(decisions, targets)[0]

    def with_gradient(
        self, decisions: np.ndarray, targets: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's loss, and the gradient by the logits."""
        logits = self.inverse_temperature * (decisions - self.centre)
        if self.single_label:
            log_probabilities = special.log_softmax(logits, axis=1)
            return -(log_probabilities * targets).sum(axis=1), np.exp(log_probabilities) - targets
        losses = np.logaddexp(0, logits) - logits * targets
        return losses.sum(axis=1), special.expit(logits) - targets

    def leave_one_out(self, examples: Examples, gram: np.ndarray, last: int) -> np.ndarray:
        """The losses of the `last` examples, each left out in turn. `gram` is used up."""
        groups = examples.groups[-last:]
        decisions = leave_one_out_of_last(gram, examples.targets, examples.ridge, groups)
        return self.per_row(decisions, examples.targets[-last:])


def is_clearly_lower(losses: np.ndarray, usual: np.ndarray) -> bool:
    """The one-standard-error rule (Breiman et al. 1984), on each example's two losses."""
    gains = usual - losses
    return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))
