"""A file whose labels a random sample overrules holds no truth, and so counts as a machine's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import scipy

from termkernel.data.dataset import Part
from termkernel.data.records import Labelling, Layout, Record
from termkernel.data.renaming import is_outdated
from termkernel.data.sheets import DOUBTED, UNKNOWN_PICK, as_one_cell
from termkernel.options import option

HONEST_ERRORS = 0.05  # the part of people's labels that a second look may well correct
LEVEL = 0.05  # of the test that there are more
FEWEST_OVERRULED = 5
# A file that is no sheet does not say how its rows were picked. It is taken for a sample if it
# confirms this part of the labels, unlike a list of corrections, and has the classes' usual mix.
LEAST_CONFIRMED = 1 / 3
LEVEL_OF_MIX = 0.001


class _Review(NamedTuple):
    """One row's label in the earlier file, and in a later one."""

    position: int
    before: str
    after: Labelling

    @property
    def overrules(self) -> bool:
        return self.before != as_one_cell(self.after.labels)


def demote_overruled(records: list[Record], layouts: Sequence[Layout]) -> None:
    """Change the `records` of each such file, and warn of it."""
    for layout in (each for each in layouts[:-1] if not each.sheet):
        given = {
            position: own.labels
            for position, record in enumerate(records)
            for own in record.labellings
            if own.layout is layout and not own.picked
        }
        standing = sum(records[each].labellings[-1].layout is layout for each in given)
        sample = _random_reviews(records, given, layout) if standing else {}
        overruled = sum(review.overrules for review in sample.values())
        if not _are_many(overruled, len(sample)):
            continue
        for position, labels in given.items():
            records[position] = _demoted(records[position], layout, labels, position in sample)
        later = " + ".join(dict.fromkeys(x.after.layout.table.name for x in sample.values()))
        layout.table.notes.warn(
            f"{later} overrules {overruled:,} of {len(sample):,} of its labels, so they are not "
            f"the truth. They count as a machine's, as with {option('machine_label')}: the other "
            f"{standing:,} help to train the model, but not to test it. If both files are people's "
            f"work of equal standing, set {option('coders', True)}"
        )


def _are_many(overruled: int, rows: int) -> bool:
    if overruled < FEWEST_OVERRULED:
        return False
    return bool(scipy.special.bdtrc(overruled - 1, rows, HONEST_ERRORS) < LEVEL)


def _random_reviews(
    records: Sequence[Record], given: dict[int, tuple[str, ...]], layout: Layout
) -> dict[int, _Review]:
    """By position. Rows that a model or `check` chose prove nothing."""
    given = {position: labels for position, labels in given.items() if not is_outdated(labels)}
    reviews = list(_reviews(records, given, layout))
    mix = Counter(map(as_one_cell, given.values())) if reviews else Counter()
    samples = {
        later
        for later in {review.after.layout for review in reviews if not review.after.picked}
        if not later.sheet and _is_sample([x for x in reviews if x.after.layout is later], mix)
    }

    def is_random(later: Labelling) -> bool:
        if later.picked:
            return later.picked == "random" and later.layout.sheet == "suggest"
        return later.layout in samples

    return {review.position: review for review in reviews if is_random(review.after)}


def _reviews(
    records: Sequence[Record], given: dict[int, tuple[str, ...]], layout: Layout
) -> Iterator[_Review]:
    for position, labels in given.items():
        history = records[position].labellings
        last = max(place for place, each in enumerate(history) if each.layout is layout)
        yield from (_Review(position, as_one_cell(labels), each) for each in history[last + 1 :])


def _is_sample(reviews: Sequence[_Review], mix: Counter[str]) -> bool:
    confirmed = sum(not review.overrules for review in reviews)
    if confirmed < LEAST_CONFIRMED * len(reviews):
        return False
    counts = Counter(review.before for review in reviews)
    so_many = (
        scipy.special.bdtrc(count - 1, len(reviews), mix[label] / mix.total())
        for label, count in counts.items()
    )
    return bool(min(so_many) >= LEVEL_OF_MIX / len(mix))


def _demoted(record: Record, layout: Layout, labels: tuple[str, ...], is_random: bool) -> Record:
    document, last = record.document, record.labellings[-1]
    if document.machine_labels is None:
        document = document._replace(machine_labels=labels)
    own = tuple(each for each in record.labellings if each.layout is not layout)
    if last.layout is layout and own:  # it had only covered an earlier file's label
        document = document._replace(labels=own[-1].labels)
    elif last.layout is layout:
        part: Part = "unused" if document.part == "test" else "unlabelled"
        document = document._replace(labels=(), part=part)
    elif not is_random:  # it was corrected because it looked wrong
        picked = DOUBTED if last.layout.sheet == "check" else UNKNOWN_PICK
        document = document._replace(picked=document.picked or picked, before_check=None)
    return record._replace(document=document, history=own)
