"""The label of a text that several coders have labelled: the majority's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from termkernel.corpus.classes import class_key, class_names
from termkernel.corpus.documents import Document, Votes
from termkernel.corpus.duplicates import fingerprints
from termkernel.tables.notes import Notes, listed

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


def is_tie(document: Document) -> bool:
    return is_disputed(document.votes) and majority(document.votes, document.text).is_tie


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
        f"only one coder gives each of the class(es) {listed(sorted(lone), 10)}. Another spelling "
        "of a class counts as a dispute"
    )


def _choices(votes: Votes) -> list[tuple[str, ...]]:
    """Each coder's labels, in one spelling and order."""
    return [tuple(sorted(set(map(class_key, labels)))) for _, labels in votes]
