"""Choosing, finding and checking, against their formulas and on data whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge

from internals import Dataset, Description, Document, Resources, Texts, define_method, load_settings
from project import CHECKOUT
from termkernel.data.duplicates import near_pairs, sketches
from termkernel.data.groups import linked
from termkernel.experiment.active import grown
from termkernel.experiment.overview import describe_design
from termkernel.experiment.partition import make_design
from termkernel.experiment.prepared import sample_of
from termkernel.experiment.samples import Draw, next_rung, rung_below
from termkernel.labelling import active_learning, label_noise
from termkernel.labelling.similarity import RANKING_RIDGE, similarity
from termkernel.model.training import Training

TICKETS = pd.read_csv(CHECKOUT / "examples" / "tickets.csv")
DOCUMENTS = [Document(str(n), text, (queue,), "train") for n, text, queue in TICKETS.to_numpy()]
SETTINGS = load_settings({})
AUTO = define_method("AUTO", SETTINGS)
NOTICE = " Copyright 2024 Example Ltd, all rights reserved. Do not forward this message."


def whole_sample(documents):
    dataset = Dataset.of(documents, description=Description("invented", single_label=True))
    return Training.of(dataset, AUTO, SETTINGS, threads=1).sample


def designed(documents, scheme, **more):
    corpus = Dataset.of(documents, description=Description("t", single_label=True))
    choices = {"categories": "all", "pool": "all", "test_documents": "all"}
    return corpus, make_design(corpus, scheme=scheme, **choices, **more)


def test_each_pick_removes_the_most_variance():
    documents = [
        d if n < 10 else d._replace(part="unlabelled") for n, d in enumerate(DOCUMENTS[:25])
    ]
    sample, others = whole_sample(documents), np.arange(10, 25)
    picks = active_learning.query(AUTO, sample, None, others, 5, np.random.default_rng(0))
    gram = similarity(AUTO, sample, others, None).gram(np.arange(25), np.arange(25))

    def variance(known):
        noisy = gram[np.ix_(known, known)] + active_learning.NOISE_VARIANCE * np.eye(len(known))
        return np.diag(gram - gram[:, known] @ np.linalg.solve(noisy, gram[known]))[others].sum()

    known = list(range(10))
    for pick in picks:
        assert pick == min(set(others) - set(known), key=lambda row: variance([*known, row]))
        known.append(pick)


@pytest.mark.parametrize("name", ["AUTO", "CW", "HYBRID", "LINEAR"])
def test_hidden_labels_cannot_change_a_choice(name):
    method, design = define_method(name, SETTINGS), designed(DOCUMENTS, "validation")[1]
    texts = Texts.of([document.text for document in DOCUMENTS])

    def step(design, draw):
        sample = sample_of(method, design, draw, texts, lambda partition: {})
        return grown(method, design, draw, sample, 0, Resources())

    draw = Draw(0, 0, np.arange(0))
    for size in (10, 20, 30):
        hidden = np.setdiff1d(np.arange(120), draw.order)
        labels = design.labels.copy()
        labels[hidden] = np.random.default_rng(size).permutation(labels[hidden])
        other = replace(design, labels=labels[:, ::-1], categories=design.categories[::-1])
        before, draw = draw, step(design, draw)
        assert step(other, before).order.tolist() == draw.order.tolist()
        assert len(set(draw.order) & set(design.partitions[0].train)) == size
    labels = design.labels.copy()
    labels[before.order] = np.random.default_rng(0).permutation(labels[before.order])
    assert step(replace(design, labels=labels), before).order.tolist() != draw.order.tolist()


@given(st.integers(1, 10**6))
def test_a_size_lies_in_the_batch_after_its_rung(size):
    assert rung_below(size) < size <= next_rung(rung_below(size)) <= max(1.5 * size, size + 20)


def test_a_row_is_judged_as_by_refitting_without_its_group(monkeypatch):
    documents = [d._replace(group=str(n // 3)) for n, d in enumerate(DOCUMENTS[:30])]
    sample, seen = whole_sample(documents), []
    real = label_noise.calibrate
    monkeypatch.setattr(
        label_noise, "calibrate", lambda *given: seen.append(given[0]) or real(*given)
    )
    similar = label_noise.label_quality(AUTO, sample, None).neighbours
    gram = similarity(AUTO, sample, np.arange(0), None).gram(np.arange(30), np.arange(30))
    for row in range(30):
        rest = np.arange(30) // 3 != row // 3
        oracle = KernelRidge(RANKING_RIDGE, kernel="precomputed")
        oracle.fit(gram[rest][:, rest], sample.labels[rest])
        assert seen[0][row] == pytest.approx(2 * oracle.predict(gram[[row]][:, rest])[0] - 1)
        assert similar[row, 0] == (gram[row] * rest).argmax()


def test_many_rows_are_checked_in_parts(monkeypatch):
    monkeypatch.setattr(label_noise, "MOST_AT_ONCE", 70)
    sample = whole_sample(DOCUMENTS)
    assert (label_noise.label_quality(AUTO, sample, None).likelier & sample.labels).sum() > 60


@pytest.mark.parametrize(
    ("these", "those"),
    [
        (TICKETS.body + NOTICE, TICKETS.body),
        (TICKETS.body, NOTICE + TICKETS.body.str.upper()),
        ([" ".join(TICKETS.body[:30]) + " thanks"], [" ".join(TICKETS.body[1:30])]),
        (["我的包裹到现在还没有送到请帮忙查一下"], ["我的包裹到现在还没有送到，请帮忙查一下吧"]),
    ],
)
def test_near_duplicates_are_found_behind_boilerplate(these, those):
    pairs = near_pairs(sketches(these), sketches(those))
    assert np.array_equal(pairs[:, 0], pairs[:, 1])
    assert len(pairs) >= 0.9 * len(these)


def test_boilerplate_alone_makes_no_duplicates():
    texts = [*(TICKETS.body + NOTICE), "", "hello"]
    assert not len(near_pairs(sketches(texts[:60]), sketches(texts[60:])))
    assert not len(near_pairs(sketches([]), sketches([""])))


def test_a_run_warns_of_near_duplicates_and_parted_groups():
    def warnings(tested):
        tested = [document._replace(id=f"t{document.id}", part="test") for document in tested]
        trained = [document._replace(group="ann") for document in DOCUMENTS[:80]]
        return " ".join(describe_design(*designed([*trained, *tested], "test"))["warnings"])

    assert warnings(DOCUMENTS[80:]) == ""
    copies = [document._replace(text=document.text + NOTICE) for document in DOCUMENTS[:40]]
    assert "of 40 test documents are near-duplicates" in warnings(copies)
    assert "1 test document is in the same group" in warnings([DOCUMENTS[80]._replace(group="ann")])


@given(st.integers(0, 99), st.sampled_from(["folds", "validation"]))
def test_no_split_parts_a_group_or_the_copies_that_join_two(seed, scheme):
    groups = np.random.default_rng(seed).integers(30, size=121)
    documents = [*DOCUMENTS, DOCUMENTS[0]._replace(id="copy")]
    documents = [d._replace(group=str(g or "")) for d, g in zip(documents, groups, strict=True)]
    for train, _, _, test in designed(documents, scheme, seed=seed)[1].partitions:
        assert set(groups[train]) & set(groups[test]) <= {0}
        assert (0 in train) == (120 in train)


def test_links_are_followed_in_a_chain():
    assert linked(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 3])).tolist() == [0, 0, 0, 0, 1]
