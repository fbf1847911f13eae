"""From a `Dataset` to the `Sample` of all that it can teach."""

from dataclasses import replace
from itertools import chain

import numpy as np

from termkernel.config.method import Method
from termkernel.config.schema import Settings
from termkernel.data.classes import choose_categories, label_matrix
from termkernel.data.dataset import Dataset
from termkernel.data.duplicates import blurred_sketches, duplicate_groups
from termkernel.data.groups import families, in_blocks_of_time
from termkernel.data.sheets import labels_before_check
from termkernel.errors import TermKernelError
from termkernel.features.sample import MachineRows, Sample, Teacher, unlabelled_rows
from termkernel.features.texts import PINNED, Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.options import option

MOST_TAUGHT = 50_000  # rows that a teacher labels
MOST_OTHERS = 2000  # unlabelled rows, against which the labelled ones are tested


def whole_sample(
    dataset: Dataset,
    method: Method,
    teacher: Method | None,
    settings: Settings,
    threads: int,
    seed: int,
    with_unlabelled: bool,
) -> Sample:
    """Test documents train like the others; unlabelled ones serve the methods that can use them."""
    categories = _categories(dataset, settings)
    labelled = dataset.labelled()
    has_machine = dataset.has_machine_label.any()
    wants_more = method.unlabelled_text or with_unlabelled or teacher or has_machine
    used = dataset.take(~dataset.is_in("unused")) if wants_more else labelled
    everything = replace(Texts.of_rows(used.contents(), threads, verbose=True), seed=seed)
    everything.made[PINNED] = {
        each: each.pinned(everything.collection, discreet=reader.hashes_terms)
        for reader in filter(None, (teacher, method))
        for each in set(map(Tokeniser.by, (*reader.tokenisers, reader.model_tokeniser)))
    }
    rows, others = everything.rows[used.is_labelled], everything.rows[~used.is_labelled]
    labels = label_matrix(labelled.labels, categories)
    single_label = dataset.description.single_label and bool((labels.sum(axis=1) == 1).all())

    def unlabelled_of(reader: Method) -> Texts:
        source = reader.unlabelled_source
        return everything.take(unlabelled_rows(source, rows, everything.rows, others, seed))

    of_machine = label_matrix([each or () for each in used.machine_labels], categories)
    is_usable = of_machine.sum(axis=1) == 1 if single_label else used.has_machine_label
    is_open = _are_open(used) if teacher or has_machine else np.zeros(len(used), bool)
    by_machine = np.flatnonzero(is_open & is_usable)
    by_teacher = _rows_to_teach(is_open, seed) if teacher else by_machine[:0]

    # The groups are found among all these, since a machine's label tells of its whole group.
    beside = np.union1d(by_machine, by_teacher)
    learned = used.take(np.r_[rows, beside])
    sketches = blurred_sketches(learned.texts)
    related = families(learned, sketches)
    groups = in_blocks_of_time(learned, related)

    def machine_rows(some: np.ndarray) -> MachineRows:
        own = None if groups is None else groups[len(rows) + beside.searchsorted(some)]
        return MachineRows(everything.take(some), of_machine[some], own)

    unlabelled = unlabelled_of(method)
    # The rows of a split are all of one class, and would make a true sample look like none.
    never_labelled = everything.rows[~(used.is_labelled | used.is_outdated)]
    own_groups = None if groups is None else groups[: len(rows)]
    own_families = None if related is None else related[: len(rows)]
    return Sample(
        texts=everything.take(rows),
        labels=labels,
        categories=categories,
        single_label=single_label,
        pool=everything,
        unlabelled=unlabelled,
        groups=own_groups,
        descriptions=dataset.class_list.descriptions if dataset.class_list else None,
        machine=machine_rows(by_machine) if len(by_machine) else None,
        teacher=Teacher(teacher, machine_rows(by_teacher), unlabelled_of(teacher), {})
        if teacher
        else None,
        origins=labelled.origins,
        families=own_groups if groups is related else own_families,
        others=_to_test_against(dataset, unlabelled.take(np.isin(unlabelled.rows, never_labelled))),
        unlabelled_count=dataset.parts.count("unlabelled"),
        sketches=sketches[: len(rows)],
        votes=labelled.votes,
        labels_before_check=labels_before_check(labelled, labels, categories),
        machine_labels=of_machine[rows] if has_machine else None,
        has_machine_label=labelled.has_machine_label if has_machine else None,
        machine_counts=(
            (int(used.has_machine_label.sum()), of_machine.sum(axis=0)) if has_machine else None
        ),
    )


def _categories(dataset: Dataset, settings: Settings) -> list[str]:
    """Those of a list, or the columns of a 0/1 matrix, count even if no row has them."""
    if dataset.class_list:
        return dataset.class_list.names
    if dataset.schema.indicator:
        return dataset.schema.names
    sizes = dataset.labelled().class_sizes()
    sizes.update(chain.from_iterable(filter(None, dataset.part("unlabelled").machine_labels)))
    if not sizes:
        return []
    wanted = settings.corpus.categories
    return choose_categories(sizes, "all" if wanted == "auto" else wanted)


def _are_open(dataset: Dataset) -> np.ndarray:
    """Marks the rows that no person has labelled. A label holds for the copies of its text too."""
    copies = duplicate_groups(dataset.identities())
    return ~np.isin(copies, copies[dataset.is_labelled])


def _rows_to_teach(is_open: np.ndarray, seed: int) -> np.ndarray:
    if not is_open.any():
        raise TermKernelError(
            f"{option('teacher')} needs rows without a label, for the teacher to label. Add some "
            "thousands of texts."
        )
    return np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(is_open))[:MOST_TAUGHT])


def _to_test_against(dataset: Dataset, learned_from: Texts) -> Texts | None:
    """Some unlabelled rows. Those that a method learns from are read and encoded already."""
    tested = learned_from.take(np.arange(len(learned_from.rows))[:MOST_OTHERS]).contents()
    if not tested:
        unlabelled = np.flatnonzero(dataset.is_in("unlabelled") & ~dataset.is_outdated)
        shuffled = np.random.default_rng(learned_from.seed).permutation(unlabelled)
        tested = dataset.take(shuffled[:MOST_OTHERS]).contents()
    return learned_from.beside(*zip(*tested, strict=True)) if tested else None
