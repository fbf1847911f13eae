"""When a screening may stop."""

import buscarpy
import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from messages import says
from termkernel import suggest
from termkernel.data.dataset import Dataset, Document
from termkernel.labelling.screening import Screening


def batch(size, finds, number, picked="likely"):
    labels = [("no",)] * (size - finds) + [("yes",)] * finds
    return [Document("", "", each, "train", "", picked, number) for each in labels]


def unread(count, number=0, picked=""):
    return [Document("", "", (), "unlabelled", "", picked, number)] * count


def screening(*parts, copies=None):
    dataset = Dataset.of(row for part in parts for row in part)
    return Screening.of(dataset, np.arange(len(dataset)) if copies is None else copies, "yes")


@pytest.mark.parametrize("size", [1, 20])
@pytest.mark.parametrize("seed", range(8))
def test_the_rule_is_that_of_buscarpy(seed, size):
    """A batch counts whole, which is as if its finds had been read last."""
    rng = np.random.default_rng(seed)
    keys = rng.exponential(size=600) / np.where(np.arange(600) < 50, 12, 1)
    read = 200 + 40 * seed
    labels = np.sort((np.argsort(keys) < 50)[:read].reshape(-1, size)).astype(int)
    batches = (batch(size, row.sum(), number) for number, row in enumerate(labels, 1))
    ours = screening(unread(600 - read), *batches)

    def theirs(target):
        return buscarpy.calculate_h0(labels.ravel(), 600, target)

    assert ours.p_value == pytest.approx(theirs(0.95))
    assert ours.may_stop == (theirs(0.95) < 0.05) == (ours.least_recall >= 0.95)
    assert theirs(ours.least_recall - 1e-9) < 0.05 <= theirs(ours.least_recall + 1e-9)


def test_one_random_batch_gives_the_exact_bound():
    found = screening(unread(1000), batch(300, 1, 1, "random"))
    chances = hypergeom.cdf(1, 1300, 1 + np.arange(100), 300)
    assert found.most_left == np.flatnonzero(chances >= 0.05).max()
    assert "ranked" not in found.methods


def test_the_rows_still_to_read_are_just_enough():
    start = batch(100, 40, 1)
    more = screening(start, unread(900)).still_to_read
    assert screening(start, batch(more, 0, 2), unread(900 - more)).may_stop
    assert not screening(start, batch(more - 1, 0, 2), unread(901 - more)).may_stop


def test_only_whole_batches_that_are_ranked_or_random_speak_for_stopping():
    start, rest = batch(100, 40, 1), unread(100)
    assert screening(start, batch(800, 0, 2), rest).may_stop
    for others in (batch(800, 0, 2, "unsure"), batch(800, 0, 0, "")):
        assert not screening(start, others, rest).may_stop
    skipping = screening(start, batch(800, 0, 2), unread(1, 2, "likely"), rest)
    assert not skipping.may_stop
    assert says(" ".join(skipping.describe(False)), "1 row", "no label")
    assert not screening(start, batch(800, 0, 2), batch(20, 9, 3, "unsure"), rest).may_stop


def test_copies_count_once_and_as_a_find_if_any_is():
    found = screening(batch(3, 0, 1), batch(2, 2, 2), unread(4), copies=np.r_[0:3, 2:4, 3, 4, 4, 5])
    assert (found.read, found.found, found.unread, found.duplicates) == (4, 2, 2, 3)
    assert (found.sizes.tolist(), found.finds.tolist()) == ([2, 2], [0, 2])


def test_without_a_find_there_is_no_recall_and_with_all_read_it_is_whole():
    empty = screening(batch(990, 0, 1), unread(10))
    assert (empty.may_stop, empty.least_recall, empty.most_left) == (False, None, 0)
    assert "recall" not in " ".join(empty.describe(True))
    done = screening(batch(50, 3, 1))
    assert (done.may_stop, done.least_recall, done.still_to_read) == (True, 1, 0)


@pytest.mark.filterwarnings("ignore:Only 33")
def test_a_screening_in_python_ends_with_its_counts_and_a_paragraph():
    rng = np.random.default_rng(0)
    words = [f"w{a}{b}" for a in "aeiou" for b in "bcdfghkl"]
    truth = pd.Series(np.where(np.arange(200) % 5, "out", "in"))
    texts = pd.Series(" ".join([*rng.choice(words, 5), x * 3, x * 4]) for x in truth)
    labels, history = truth.where(truth.index < 2), []
    for _ in range(4):
        rows = suggest(texts, labels, n=55, find="in", method="CNB", history=history)
        labels[rows.index] = truth[rows.index]
        history.append(rows)
    found = [rows.attrs["screening"] for rows in history]
    assert [each["may_stop"] for each in found] == [False, False, False, True]
    assert [found[-1][key] for key in ("read", "found", "unread")] == [167, 40, 33]
    assert says(found[-1]["methods"], "read 167", "40", "33 unread")
    assert says(found[-1]["methods"], "Callaghan", "rejected", "95%")
    assert says(found[-2]["methods"], "Callaghan", "did not reject")
    assert found[-1]["methods"] in " ".join(history[-1].attrs["summary"])
    assert "may stop" not in " ".join(history[-2].attrs["summary"])


@pytest.mark.slow
@pytest.mark.parametrize("relevant", [10, 100])
def test_the_stop_and_the_bound_hold_with_a_weak_ranking(relevant):
    """A relevant row is only twice as likely as another to come next."""
    rng, kept, bounded = np.random.default_rng(0), [], []
    sizes, is_relevant = np.full(30, 20), np.arange(600) < relevant
    for _ in range(200):
        order = np.argsort(rng.exponential(size=600) / (1 + is_relevant))
        finds = is_relevant[order].reshape(30, 20).sum(axis=1)
        states = [
            Screening("", 20 * n, finds[:n].sum(), 600 - 20 * n, sizes[:n], finds[:n], sizes[:n])
            for n in range(1, 31)
        ]
        kept.append(next(each for each in states if each.may_stop).found >= 0.95 * relevant)
        bounded += [each.found + each.most_left >= relevant for each in states[4::10]]
    assert min(np.mean(kept), np.mean(bounded)) >= 0.95
