from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from internals import Dataset, Description, Document
from termkernel import TermKernelError
from termkernel.experiment.overview import describe_design
from termkernel.experiment.partition import choose_scheme, make_design
from termkernel.experiment.samples import draw_samples, read_samples, size_ladder, write_samples


def corpus_of(train, test=(), texts=None):
    """Each label is a string of one-letter categories."""
    parts = [(labels, "train") for labels in train] + [(labels, "test") for labels in test]
    texts = texts or [f"text {number}" for number in range(len(parts))]
    documents = [
        Document(f"d{number}", text, tuple(labels), part)
        for number, (text, (labels, part)) in enumerate(zip(texts, parts, strict=True))
    ]
    single = all(len(labels) == 1 for labels, _ in parts)
    return Dataset.of(documents, description=Description("mine.csv", single_label=single))


def design_of(corpus, **options):
    defaults = {
        "categories": "all",
        "pool": "categorised",
        "test_documents": "all",
        "scheme": "test",
    }
    return make_design(corpus, **defaults | options)


SKEWED = corpus_of([*"a" * 60, *"b" * 20, *"c" * 3, "", ""], ["a", "b", "c", ""])


def test_balanced_categories_take_turns_until_exhausted():
    design = design_of(SKEWED)
    (draw,) = draw_samples(design, 13, "balanced", 1, 0)
    assert "".join(SKEWED.labels[row][0] for row in draw.order) == "abcabcabcabab"


def test_proportional_starts_with_one_positive_each_and_then_follows_the_pool():
    design = design_of(SKEWED)
    draws = draw_samples(design, 43, "proportional", 200, 0)
    assert all(design.labels[draw.order[:3]].any(axis=0).all() for draw in draws)
    mean = np.mean([design.labels[draw.order].sum(axis=0) for draw in draws], axis=0)
    assert mean == pytest.approx([1 + 59 / 2, 1 + 19 / 2, 2], abs=0.4)


@given(
    st.lists(st.text("abcd", max_size=3), min_size=3, max_size=40),
    st.sampled_from(["balanced", "proportional"]),
    st.sampled_from(["all", "categorised"]),
    st.integers(0, 99),
)
def test_samples_are_seeded_nested_and_from_the_pool(labels, sampling, pool, seed):
    design = design_of(corpus_of([*labels, "a", "b"], ["a"]), pool=pool)
    whole = draw_samples(design, design.pool_size, sampling, 2, seed)
    part = draw_samples(design, 2, sampling, 3, seed)
    for large, small in zip(whole, part, strict=False):
        assert np.array_equal(large.rows, design.partitions[0].pool)
        assert np.array_equal(large.order[:2], small.order)


def test_repeats_and_seeds_differ():
    design = design_of(SKEWED)
    samples = {
        tuple(d.order) for seed in (0, 1) for d in draw_samples(design, 9, "balanced", 3, seed)
    }
    assert len(samples) == 6


def test_all_is_the_whole_training_split_and_more_than_the_pool_is_refused():
    design = design_of(SKEWED)
    assert len(draw_samples(design, "all", "balanced", 1, 0)[0].rows) == 85
    with pytest.raises(TermKernelError, match=r"84 .* 83 .*pool"):
        draw_samples(design, 84, "balanced", 1, 0)


def test_samples_keep_their_ids(tmp_path):
    design = design_of(SKEWED)
    draws = draw_samples(design, 3, "balanced", 1, 0)
    write_samples(tmp_path / "3.json", design, draws)
    assert f'"d{draws[0].order[0]}"' in (tmp_path / "3.json").read_text()
    assert np.array_equal(read_samples(tmp_path / "3.json", design)[0].order, draws[0].order)


def test_choosing_categories_and_test_documents():
    assert design_of(SKEWED, categories=2).categories == ["a", "b"]
    assert design_of(SKEWED, categories=["c", "a"]).categories == ["c", "a"]
    assert len(design_of(SKEWED, categories=2).test_rows) == 4
    assert len(design_of(SKEWED, categories=2, test_documents="categorised").test_rows) == 2
    with pytest.raises(TermKernelError, match=r"no training document has 'A'\. Did you mean 'a'"):
        design_of(SKEWED, categories=["A"])


@given(st.lists(st.integers(0, 30), min_size=60, max_size=60), st.integers(0, 99))
def test_folds_test_each_document_once_and_keep_duplicates_together(numbers, seed):
    texts = [f"Text  {n}" if i % 2 else f"text {n}" for i, n in enumerate(numbers)] + list("vwxyz")
    corpus = corpus_of([*"a" * 45, *"b" * 20], texts=texts)
    design = design_of(corpus, scheme="folds", folds=3, repeats=2, seed=seed)
    for repeat in range(2):
        folds = [design.partitions[number] for number in design.partitions_of(repeat)]
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(65))
        for fold in folds:
            train, test = ({numbers[r] for r in rows if r < 60} for rows in (fold.train, fold.test))
            assert not train & test


def test_sorted_labels_are_stratified():
    corpus = corpus_of([*"a" * 100, *"b" * 20, *"c" * 5, "d"])
    hold_out = design_of(corpus, scheme="validation")
    assert hold_out.labels[hold_out.test_rows].sum(axis=0).tolist() == [20, 4, 1, 0]
    folds = design_of(corpus, scheme="folds", repeats=2)
    assert Counter(tuple(folds.labels[f.test].sum(axis=0)[:3]) for f in folds.partitions) == {
        (20, 4, 1): 10
    }
    assert len({tuple(fold.test) for fold in folds.partitions}) == 10


def test_validation_never_touches_the_test_set():
    (partition,) = design_of(SKEWED, scheme="validation").partitions
    assert sorted([*partition.train, *partition.test]) == list(range(85))


def test_the_scheme_follows_the_data():
    assert choose_scheme(SKEWED) == "test"
    assert choose_scheme(corpus_of("ab" * 300)) == "folds"
    assert choose_scheme(corpus_of("ab" * 1000)) == "validation"


def test_too_few_documents_or_no_test_set_is_explained():
    with pytest.raises(TermKernelError, match=r"3 labelled.* too few"):
        design_of(corpus_of("aab"), scheme="folds")
    with pytest.raises(TermKernelError, match="no test documents"):
        design_of(corpus_of("aab"))


def test_what_could_mislead_is_counted():
    corpus = corpus_of("aaabbbc", "abz", texts=[*"1234567", "1", "8", "9"])
    warnings = "\n".join(describe_design(corpus, design_of(corpus))["warnings"])
    assert "for want of test documents: 'c'." in warnings
    assert "learned or scored well: 'c'." in warnings
    assert "1 test label never occurs in training" in warnings
    assert "1 test document repeats a training text" in warnings


@pytest.mark.parametrize(
    ("pool", "categories", "sizes"),
    [
        (8, 2, ["all"]),
        (96, 4, [10, 20, 50, "all"]),
        (480, 50, [100, 200, "all"]),
        (80_000, 2, [20, 100, 500, 2000, 10_000, 50_000, "all"]),
    ],
)
def test_the_ladder_fits_the_data(pool, categories, sizes):
    assert size_ladder(pool, categories) == sizes
