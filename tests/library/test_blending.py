"""A machine's labels in the predictor of `estimate`, against ppi-python and in simulation."""

import numpy as np
import pytest
from scipy.special import softmax

from termkernel.claims.blending import LabelBlend, MachineLabels, MachineMoments
from termkernel.claims.prevalence import NoLabelShiftError, Rectifier, adjusted_count
from termkernel.claims.sampling import OF_CLASSES, Moments, signs_of

TWO, FOUR = [0.3, 0.7], [0.05, 0.15, 0.3, 0.5]


def right_on(fraction):
    """A machine whose other answers are the first class."""
    return lambda rng, classes, count: np.where(rng.random(len(classes)) < fraction, classes, 0)


def useless(rng, classes, count):
    return rng.integers(count, size=len(classes))


def inverted(rng, classes, count):
    return (classes + 1) % count


def drawn(rng, rows, mix, machine, answered=1.0):
    """The truth, a weak model's signs, and the machine's labels."""
    classes, one_of = rng.choice(len(mix), rows, p=mix), np.eye(len(mix), dtype=bool)
    logits = 0.6 * (rng.normal(size=(rows, len(mix))) + 0.6 * one_of[classes]) + np.log(mix)
    signs = signs_of(softmax(logits, axis=1), np.ones(rows), True)
    # It refuses one class more often than the others.
    is_given = rng.random(rows) < np.where(classes == 1, answered**2, answered)
    labels = one_of[machine(rng, classes, len(mix))] & is_given[:, None]
    return one_of[classes], signs, MachineLabels(labels, is_given)


def blended(labelled, new):
    (truth, signs, machine), (_, new_signs, new_machine) = labelled, new
    folds = np.arange(len(truth)) % 10
    blend = LabelBlend.of(machine, signs, truth, folds, np.ones(len(truth), bool))
    of_machine = MachineMoments.of(new_machine, new_signs)
    return blend, blend.of_new_rows(Moments.of(new_signs), of_machine)


def estimated(truth, signs, new, single_label=True):
    rectifier = Rectifier.of(signs[:, OF_CLASSES], truth, np.arange(len(truth)))
    return rectifier.prevalence(new.mean[OF_CLASSES], new.rows, single_label)


def test_the_blends_moments_are_those_of_its_rows():
    rng = np.random.default_rng(0)
    labelled, new = (drawn(rng, rows, FOUR, right_on(0.7), 0.8) for rows in (100, 500))
    blend, moments = blended(labelled, new)
    _, signs, machine = new
    weights = blend.weights[OF_CLASSES] * machine.is_given[:, None]
    rows = (1 - weights) * signs[:, OF_CLASSES] + weights * machine.labels
    assert moments.mean[OF_CLASSES] == pytest.approx(rows.mean(axis=0))
    assert moments.variance[OF_CLASSES] == pytest.approx(rows.var(axis=0))


def test_a_rows_label_does_not_reach_its_own_prediction():
    rng = np.random.default_rng(0)
    (truth, *rest), new = (drawn(rng, 100, TWO, right_on(0.7)) for _ in range(2))
    others = truth ^ (np.arange(100) % 10 == 3)[:, None]
    before, after = (blended((each, *rest), new)[0].signs for each in (truth, others))
    assert np.flatnonzero((before == after).all(axis=1)).tolist() == list(range(3, 100, 10))


def test_beside_a_model_that_knows_nothing_it_is_ppi_on_the_machines_labels():
    import ppi_py

    rng = np.random.default_rng(0)
    labelled, new = (
        (truth, np.full(signs.shape, 0.5), machine)
        for truth, signs, machine in (drawn(rng, n, TWO, right_on(0.8)) for n in (2000, 200_000))
    )
    blend, moments = blended(labelled, new)
    _, low, high = np.array(estimated(labelled[0], blend.signs, moments))[:, 0]
    given = (1.0 * each[:, 0] for each in (labelled[0], labelled[2].labels, new[2].labels))
    assert [low, high] == pytest.approx(np.ravel(ppi_py.ppi_mean_ci(*given, alpha=0.05)), abs=1e-3)


@pytest.mark.parametrize(
    ("mix", "labels", "machine", "answered", "widest"),
    [
        (TWO, 100, right_on(0.85), 1, 0.7),
        (TWO, 100, right_on(0.85), 0.6, 0.95),
        (TWO, 30, right_on(0.7), 1, 0.9),
        (FOUR, 100, right_on(0.8), 1, 0.8),
        (FOUR, 100, useless, 1, 1.01),
        (TWO, 100, useless, 0.6, 1.01),
        (TWO, 100, right_on(0), 1, 1.01),
        (TWO, 100, inverted, 1, 1.001),
    ],
)
def test_intervals_cover_and_are_no_wider_than_without(mix, labels, machine, answered, widest):
    rng, covered, widths = np.random.default_rng(0), [], []
    for _ in range(250):
        labelled, new = (drawn(rng, rows, mix, machine, answered) for rows in (labels, 600))
        blend, moments = blended(labelled, new)
        found = estimated(labelled[0], blend.signs, moments)
        without = estimated(*labelled[:2], Moments.of(new[1]))
        truth = new[0].mean(axis=0)
        covered.append((found.low <= truth) & (truth <= found.high))
        widths.append([(each.high - each.low).mean() for each in (found, without)])
    assert np.mean(covered) >= 0.92
    assert np.divide(*np.mean(widths, axis=0)) < widest


def test_with_several_labels_a_category_that_the_machine_cannot_tell_is_not_harmed():
    rng, ratios = np.random.default_rng(0), []

    def tagged(rows):
        truth = rng.random((rows, 3)) < [0.4, 0.3, 0.1]
        labels = np.c_[truth[:, :2], rng.random(rows) < 0.4]
        signs = signs_of(np.full(truth.shape, 0.25), np.ones(rows), False)
        return truth, signs, MachineLabels(labels, np.ones(rows, bool))

    for _ in range(100):
        labelled, new = tagged(100), tagged(600)
        blend, moments = blended(labelled, new)
        found = estimated(labelled[0], blend.signs, moments, False)
        without = estimated(*labelled[:2], Moments.of(new[1]), False)
        ratios.append((found.high - found.low) / (without.high - without.low))
    assert (np.mean(ratios, axis=0) < [0.5, 0.5, 1.04]).all()


@pytest.mark.parametrize("right", [0.3, 0.9])
def test_intervals_cover_under_label_shift(right):
    rng, covered = np.random.default_rng(0), []
    for _ in range(250):
        labelled = drawn(rng, 100, TWO, right_on(right))
        truth, signs, machine = drawn(rng, 2000, TWO, right_on(right))
        kept = np.flatnonzero(truth[:, 0] | (np.arange(2000) % 4 == 0))
        blend, moments = blended(labelled, (truth[kept], signs[kept], machine.take(kept)))
        given = blend.signs, labelled[0], np.arange(100), moments, True
        try:
            found = adjusted_count(*given, learned=1 - blend.weights[0])
        except NoLabelShiftError:
            covered.append(False)
        else:
            covered.append(found.low[0] <= truth[kept, 0].mean() <= found.high[0])
    assert np.mean(covered) >= 0.92
