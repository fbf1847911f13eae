"""Learning the kernels' shares, and the noise, from the leave-one-out loss."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, special

from termkernel.svm.least_squares import factorised

USUAL_NOISE = 0.05
USUAL_SHARPNESS = 8.0
STIFF = 0.2  # the loss bends far more with its sharpness and centre, so they take smaller steps
STEPS = 6


class Loss(NamedTuple):
    """Cross-entropy: of a softmax if the classes compete, else of a logistic for each."""

    single_label: bool
    sharpness: float = USUAL_SHARPNESS
    centre: float = 0.5

    def __call__(self, decisions: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's loss, and the gradient by the logits."""
        logits = self.sharpness * (decisions - self.centre)
        if self.single_label:
            logs = special.log_softmax(logits, axis=1)
            return -(logs * targets).sum(axis=1), np.exp(logs) - targets
        losses = np.logaddexp(0, logits) - logits * targets
        return losses.sum(axis=1), special.expit(logits) - targets


def learn_shares(
    grams: np.ndarray,
    targets: np.ndarray,
    copies: np.ndarray,
    usual: np.ndarray,
    single_label: bool,
) -> tuple[np.ndarray, float, Loss]:
    """Return the shares, the noise and the fitted loss.

    Their logarithms have a unit Gaussian prior around the usual values, so a few labels move them
    little. A row that stands for several `copies` of a text has that much less noise.
    """
    start = np.r_[np.log([*usual, USUAL_NOISE, USUAL_SHARPNESS]), 0.5]
    scales, slopes = np.r_[np.ones(len(usual) + 1), STIFF, STIFF / USUAL_SHARPNESS], []

    def scaled(step: np.ndarray) -> tuple[float, np.ndarray]:
        """In units of the first slope, or the first step would go all the way to the bounds."""
        value, slope = objective(start + step * scales, start, grams, targets, copies, single_label)
        slopes.append(max(1.0, float(np.linalg.norm(slope * scales))))
        return value / slopes[0], slope * scales / slopes[0]

    found = optimize.minimize(
        scaled, 0 * start, (), "L-BFGS-B", jac=True, bounds=np.c_[-4 / scales, 4 / scales],
        options={"maxiter": STEPS},
    )  # fmt: skip
    return _unpacked(start + found.x * scales, single_label)


def objective(
    point: np.ndarray, start: np.ndarray, grams: np.ndarray, targets: np.ndarray,
    copies: np.ndarray, single_label: bool,
) -> tuple[float, np.ndarray]:  # fmt: skip
    """The loss with its prior, and the gradient, by dA = -A dK A."""
    shares, noise, loss = _unpacked(point, single_label)
    real = grams.dtype
    inverse = _inverse(np.tensordot(shares.astype(real), grams, 1), noise / copies)
    dual, diagonal = inverse @ targets.astype(real), np.diag(inverse)[:, None]
    decisions = targets - dual / diagonal
    losses, by_logits = loss(decisions, targets)
    pull = (loss.sharpness * by_logits / diagonal).astype(real)
    # Rows that pull one way, and those that pull the other: two symmetric products cost half.
    strengths = (pull * dual / diagonal).sum(axis=1)
    scaled = inverse * np.sqrt(np.abs(strengths))[:, None]
    up, down = scaled[strengths > 0], scaled[strengths < 0]
    by_gram = inverse @ pull @ dual.T
    by_gram -= up.T @ up
    by_gram += down.T @ down
    by_share = np.einsum("vij,ij->vi", grams, by_gram).sum(axis=1, dtype=float)
    gradient = np.r_[
        shares * (by_share - shares @ by_share),
        noise * (np.diag(by_gram) / copies).sum(),
        loss.sharpness * (by_logits * (decisions - loss.centre)).sum(),
        -loss.sharpness * by_logits.sum(),
    ]
    return losses.sum() + ((point - start) ** 2).sum() / 2, gradient + point - start


def _inverse(gram: np.ndarray, noise: np.ndarray) -> np.ndarray:
    factor = factorised(gram, noise, clean=True)
    lower = linalg.get_lapack_funcs("potri", [factor])(factor, lower=True, overwrite_c=True)[0]
    inverse = lower.T + lower
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse


def _unpacked(point: np.ndarray, single_label: bool) -> tuple[np.ndarray, float, Loss]:
    noise, sharpness = np.exp(point[-3:-1])
    return special.softmax(point[:-3]), noise, Loss(single_label, sharpness, point[-1])
