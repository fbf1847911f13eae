"""From a machine's answers to classes. Unlike a person's label, an answer may be anything."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any

from termkernel.data.classes import class_key, class_names
from termkernel.data.dataset import Dataset
from termkernel.data.label_checks import ONLY_BLANK, USUAL_MARKS
from termkernel.data.labels import Labels
from termkernel.data.renaming import NO_RENAMING, Renaming, is_outdated
from termkernel.data.sheets import NO_CLASS
from termkernel.io import limits
from termkernel.io.notes import Notes, counted, listed, shortened
from termkernel.options import option

# People's labels may have missed a class if they are few, or if some class has hardly any: by
# Good and Turing, the rare classes tell how much is still unseen.
FEW_LABELS = 30
RARE_CLASS = 2  # labels
LEAST_CHANCE_OF_MISSING = 0.001
FEWEST_ANSWERS = 2  # for a class,
LEAST_OF_MEAN_CLASS = 0.01  # and this part of the mean class's
MOST_WORDS = 6  # more are prose, unless people's classes are as long
MOST_LISTS = 0.05  # of the answers, if they alone say whether a text has one label
WORTH_A_WARNING = 0.1  # of the answers
SHOWN = 5

_WRAPPING = " .\"'`*“”„‘’«»。"
_JOINING = re.compile("[,;|]")
_TRUTH_VALUES = {"true": "1", "false": "0"}


class KnownAnswers:
    """Reads answers as these classes, and counts the answers that are none."""

    def __init__(
        self, names: Sequence[str], single_label: bool, renaming: Renaming = NO_RENAMING
    ) -> None:
        self._single_label = single_label
        meant = {name: renaming.label(name) for name in (*renaming.all_names, *names)}
        meant = {name: today for name, today in meant.items() if not is_outdated([today])}
        self._exact = {class_key(name): today for name, today in meant.items()}
        self._loose = {_key(name): today for name, today in meant.items()}
        for word, number in _TRUTH_VALUES.items() if len(names) == 2 else ():
            if name := self._loose.get(word) or self._loose.get(number):
                self._loose = {word: name, number: name} | self._loose
        self._answers = self._outdated = 0
        self._strays: Counter[str] = Counter()

    def labels(self, answer: Labels) -> Labels:
        """Of several names, those that are classes are kept."""
        if answer is None:
            return None
        self._answers += 1
        if is_outdated(answer):
            self._outdated += 1
            return None
        if not self._single_label and [*map(_key, answer)] == [NO_CLASS] and not self.name(*answer):
            return ()
        names = [self.name(piece) for each in answer for piece in self.pieces(each)]
        classes = tuple(sorted(set(filter(None, names))))
        is_whole = None not in names and (len(classes) == 1 or not self._single_label)
        if not is_whole:
            self._strays[shortened(" ".join(", ".join(answer).split())) or "[]"] += 1
        return classes if is_whole or (classes and not self._single_label) else None

    def name(self, text: str) -> str | None:
        return self._exact.get(class_key(text)) or self._loose.get(_key(text))

    def pieces(self, text: str) -> list[str]:
        """The text itself, unless it is several classes with commas or the like between them."""
        pieces = _JOINING.split(text)
        return pieces if not self.name(text) and all(map(self.name, pieces)) else [text]

    def report(self, notes: Notes) -> None:
        if self._outdated:
            notes.warn(
                f"{self._outdated:,} of the machine's answers name a class that was split, and "
                "count as missing"
            )
        if not (count := self._strays.total()):
            return
        commonest = (f"{listed([x])} ({times:,})" for x, times in self._strays.most_common(SHOWN))
        notes.add(
            f"{count:,} of the machine's {self._answers:,} answers are no class, and count as "
            f"missing. The commonest are {', '.join(commonest)}"
        )
        if count > WORTH_A_WARNING * self._answers:
            notes.warn(
                f"{count / self._answers:.0%} of the machine's answers are no class. If they are "
                "meant to be, spell them as the labels are spelled, or list all the classes in "
                f"{option('classes')}"
            )


def as_classes(dataset: Dataset, single_label: bool, notes: Notes) -> Dataset:
    """With the machine's answers as classes of the dataset's schema, or missing."""
    if not dataset.has_machine_label.any():
        return dataset
    listed_names = dataset.class_list.names if dataset.class_list else []
    known = KnownAnswers([*listed_names, *dataset.schema.names], single_label)
    labels = list(map(known.labels, dataset.machine_labels))
    known.report(notes)
    return replace(dataset, machine_labels=labels)


def with_machines_classes(dataset: Dataset, class_type: type, notes: Notes) -> Dataset:
    """Add the classes that only the machine has used, unless a list or a matrix has them all."""
    schema = dataset.schema
    if dataset.class_list or schema.indicator or not dataset.has_machine_label.any():
        return dataset
    if not (new := list(_typed(_missed_classes(dataset), class_type))):
        return dataset
    classes = counted(len(new), "class has", "classes have")
    notes.add(
        f"{classes} only the machine's labels: {listed(sorted(new), 200)}. If "
        f"one is no class, name it in {option('unlabelled')}, or give {option('classes')}"
    )
    return replace(dataset, schema=replace(schema, classes=sorted([*schema.classes, *new])))


def gives_one_label(dataset: Dataset) -> bool:
    """Whether the machine was asked for one class. A few answers with more are then slips."""
    known = KnownAnswers(dataset.schema.names, single_label=False)
    answers = [known.labels(each) for each in dataset.machine_labels]
    counts = [len(each) for each in answers if each is not None]
    return len(counts) - counts.count(1) <= MOST_LISTS * len(counts)


def _missed_classes(dataset: Dataset) -> list[str]:
    """The answers that recur, but not so often that people's labels would have shown them."""
    sizes, labelled = dataset.class_sizes(), int(dataset.is_labelled.sum())
    if labelled >= FEW_LABELS and min(sizes.values(), default=0) > RARE_CLASS:
        return []
    answers = [each for each in dataset.machine_labels if each is not None]
    counts = _recurring(name for each in answers for name in each)
    fewest = LEAST_OF_MEAN_CLASS * fmean(counts.values() or [0])
    most_words = max([MOST_WORDS, *(len(name.split()) for name in sizes)])
    known = KnownAnswers(dataset.schema.names, single_label=True)
    marks = _marks(dataset.schema.unlabelled)
    if any(len(each) > 1 for each in (*dataset.labels, *answers)):
        marks.add(NO_CLASS)
    names = [
        name
        for name, count in counts.items()
        if count >= fewest
        and (1 - min(count / len(answers), 1)) ** labelled >= LEAST_CHANCE_OF_MISSING
        and len(name.split()) <= most_words
        and len(name) <= limits.MAX_LABEL_CHARACTERS
        and not (known.name(name) or _key(name) in marks)
    ]
    return [name for name in names if not _is_joined(name, [*sizes, *names])]


def _recurring(answers: Iterable[str]) -> dict[str, int]:
    """Each under its commonest spelling, with its count."""
    bare = [" ".join(each.split()).strip(_WRAPPING) for each in answers]
    spelling = class_names(bare, Notes(""))
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for name, count in Counter(map(spelling.__getitem__, bare)).most_common():
        counts[names.setdefault(_key(name), name)] += count
    return {name: count for name, count in counts.items() if name and count >= FEWEST_ANSWERS}


def _marks(named: Sequence[str]) -> set[str]:
    return set(map(_key, named)) | (set() if ONLY_BLANK in named else USUAL_MARKS)


def _is_joined(name: str, classes: Collection[str]) -> bool:
    pieces = set(map(_key, _JOINING.split(name)))
    return len(pieces) > 1 and pieces <= set(map(_key, classes))


def _typed(names: Iterable[str], class_type: type) -> Iterable[Any]:
    """Among classes that are numbers, a word is none."""
    for name in names:
        with suppress(ValueError, KeyError):
            yield _TRUTH_VALUES[_key(name)] == "1" if class_type is bool else class_type(name)


@lru_cache(maxsize=1 << 14)
def _key(answer: str) -> str:
    return class_key(" ".join(answer.replace("_", " ").split()).strip(_WRAPPING))
