"""Files that several coders have labelled, and the label that their votes give a text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from termkernel.data.classes import class_key, class_names
from termkernel.data.dataset import Votes
from termkernel.data.duplicates import fingerprints
from termkernel.data.records import Layout, Record
from termkernel.errors import TermKernelError
from termkernel.io.notes import Notes, listed, the_named
from termkernel.io.table import folded
from termkernel.options import option

FEWEST_FOR_A_HABIT = 3


class Majority(NamedTuple):
    labels: tuple[str, ...]
    is_tie: bool  # a lot has decided


def majority(votes: Votes, text: str) -> Majority:
    """The commonest label or, with several to a text, each one that most coders gave.

    A tie is decided by lot. To leave it out would take the hard texts from a random sample, and to
    follow the first coder would favour that one's habits. The text itself is the lot's seed, so
    the order of the coders does not matter.
    """
    names = class_names((label for _, labels in votes for label in labels), Notes(""))
    spelling = {class_key(label): name for label, name in names.items()}
    choices = sorted(_choices(votes))
    counts = Counter(key for choice in choices for key in choice)
    lot = int(fingerprints([text])[0])
    if all(len(choice) == 1 for choice in choices):
        leaders = [key for key, count in counts.items() if count == max(counts.values())]
        return Majority((spelling[leaders[lot % len(leaders)]],), is_tie=len(leaders) > 1)
    won = {key for key, count in counts.items() if 2 * count > len(choices)}
    tied = {key for key, count in counts.items() if 2 * count == len(choices)}
    won |= tied.intersection(choices[lot % len(choices)])
    return Majority(tuple(sorted(spelling[key] for key in won)), is_tie=bool(tied))


def is_disputed(votes: Votes) -> bool:
    return len(set(_choices(votes))) > 1


def is_tie(votes: Votes, text: str) -> bool:
    return is_disputed(votes) and majority(votes, text).is_tie


def one_coders_classes(votes: Sequence[Votes]) -> str | None:
    """A warning of the classes that only one coder gives, on texts that several have labelled."""
    givers: dict[str, list[str]] = defaultdict(list)
    for each in votes:
        for coder, labels in each if each[1:] else ():
            for label in labels:
                givers[class_key(label)].append(coder)
    lone = [
        name
        for name, coders in givers.items()
        if len(coders) >= FEWEST_FOR_A_HABIT and len(set(coders)) == 1
    ]
    if not lone:
        return None
    return (
        f"only one coder gives {the_named('class', sorted(lone), 10)}. Another spelling "
        "of a class counts as a dispute"
    )


def _choices(votes: Votes) -> list[tuple[str, ...]]:
    """Each coder's labels, in one spelling and order."""
    return [tuple(sorted(set(map(class_key, labels)))) for _, labels in votes]


def as_votes_of_file(records: Sequence[Record]) -> list[Record]:
    """The file is one coder's, unless each has a column. A sheet from `check` is no coder's."""

    def with_vote(record: Record) -> Record:
        document, layout = record.document, record.layout
        if not document.labelled or layout.has_coder_columns or layout.sheet == "check":
            return record
        votes = ((layout.table.name, document.labels),)
        return record._replace(document=document._replace(votes=votes))

    return list(map(with_vote, records))


def check_coder_columns(layouts: Sequence[Layout], named: Sequence[str]) -> None:
    """A file may lack some of the coders, but a column that all lack is a slip."""
    found = {folded(name) for layout in layouts for name in layout.table.columns}
    if lacking := [name for name in named if folded(name) not in found]:
        raise TermKernelError(f"No file has the column {listed(lacking)} for {option('label')}.")


def review_votes(records: Sequence[Record], layouts: Sequence[Layout], notes: Notes) -> None:
    coders = list(dict.fromkeys(coder for record in records for coder, _ in record.document.votes))
    if len(coders) == 1:
        raise TermKernelError(
            f"{option('coders', True)} needs two coders or more, and only {listed(coders)} has "
            f"labels. Give a file for each coder, or name each one's column with {option('label')}."
        )
    if not coders:
        return
    notes.add(f"the coders are {listed(coders, 10)}, and a text gets the majority's label")
    if all(len(record.document.votes) < 2 for record in records):
        notes.warn("no row has labels from two coders, so their agreement cannot be told")
    for layout in layouts[1:]:  # the first may be the texts that the coders were given
        if not layout.label:
            layout.table.notes.warn("no label column was found, so this file is no coder's")
    if slip := one_coders_classes([record.document.votes for record in records]):
        notes.warn(slip)
    for record in records:
        document = record.document
        if not is_disputed(document.votes):
            continue
        if record.is_ruled:
            notes.count("disputes that a sheet from `check` has settled", record.place)
        elif is_tie(document.votes, document.text):
            what = "ties between the coders, each decided by lot until you settle it with `check`"
            notes.count(what, record.place, warn=True)
        else:
            notes.count("disputes with a majority, which `check` lists", record.place)
