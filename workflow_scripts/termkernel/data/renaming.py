"""Classes change: from an earlier name to today's class, or to the parts of a split.

A label of a class that was split since is *outdated*, and is marked so in its name. Where a part
keeps the old name, only the label's row can say that it is newer: its cell `told_apart` has that
name, and then the other parts that there were to choose from.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter

from termkernel.data.classes import class_key
from termkernel.errors import TermKernelError, suggest
from termkernel.io.notes import listed
from termkernel.options import option, takes_files

JOINER = "|"
OUTDATED = " (before the split)"


class Renaming:
    """Made from today's classes, each with its earlier names. It is false if none has any."""

    def __init__(self, was: Mapping[str, Sequence[str]], source: str = "") -> None:
        self.was = was
        self.source = source
        self._today = {class_key(name): name for name in was}
        self._spelling = {class_key(old): old for names in was.values() for old in names}
        # For each earlier name, the other classes that name it.
        self._heirs: dict[str, list[str]] = defaultdict(list)
        for name, earlier in was.items():
            for old in dict.fromkeys(map(class_key, earlier)):
                if old != class_key(name):
                    self._heirs[old].append(class_key(name))
        self._heirs = dict(self._heirs)
        self._known: dict[tuple[str, str], list[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._heirs)

    @property
    def all_names(self) -> list[str]:
        """Today's, and then the earlier ones."""
        return [*self.was, *(self._spelling[old] for old in self._heirs if old not in self._today)]

    @property
    def circle(self) -> list[str]:
        """Classes of which each was the next, if there are such."""
        try:
            TopologicalSorter(self._heirs).prepare()
        except CycleError as error:
            return [self._today[key] for key in error.args[1]]
        return []

    @cached_property
    def splits(self) -> dict[str, list[str]]:
        """The parts of each earlier class that has several."""
        parts = {self._spelling[old]: self.classes_of(old) for old in self._heirs}
        return {old: names for old, names in parts.items() if names[1:]}

    @cached_property
    def told_apart(self) -> str:
        """That cell for a label which is given today."""
        groups = []
        for old, heirs in self._heirs.items():
            if old in self._today:
                groups.append(f" {JOINER} ".join(self._today[key] for key in (old, *heirs)))
            elif heirs[1:]:
                groups.append(f"the parts of {self._spelling[old]}")
        return f" {2 * JOINER} ".join(groups)

    def beside_splits(self) -> Iterator[tuple[str, str, str]]:
        """Each name that one part alone has, with that part and the name that was split.

        The list cannot show whether it was merged into the part, or had become the split class.
        """
        for old in (old for old in self.splits if class_key(old) not in self._today):
            for part in self._heirs[class_key(old)]:
                for name in self.was[self._today[part]]:
                    if name not in self.splits and self._heirs.get(class_key(name)) == [part]:
                        yield name, self._today[part], old

    def is_earlier(self, label: str) -> bool:
        return class_key(label) in self._heirs

    def check_is_not_former(self, name: str, given_as: str) -> None:
        """A merge or a split changes what a name means, so today's class is not taken for it."""
        if self.is_earlier(name) and class_key(name) not in self._today:
            raise TermKernelError(
                f"{option(given_as)} names {listed([name])}, which is an earlier name of "
                f"{listed(self.classes_of(name), 10)}. Give today's name."
            )

    def is_current(self, told_apart: str) -> bool:
        return bool(told_apart) and _groups(told_apart) >= _groups(self.told_apart)

    def classes_of(self, label: str, told_apart: str = "") -> list[str]:
        """Today's classes that the label may stand for. There are none for an unknown one."""
        if (label, told_apart) not in self._known:
            key = class_key(label)
            rivals = {name for group in _groups(told_apart) if key in group[:1] for name in group}
            found = [self._today[key]] if key in self._today else []
            for heir in self._open_heirs(key, rivals):
                found += self.classes_of(heir, told_apart)
            self._known[label, told_apart] = list(dict.fromkeys(found))
        return self._known[label, told_apart]

    def label(self, label: str, told_apart: str = "") -> str:
        """Today's name for it, or the mark that it is outdated."""
        if not self.is_earlier(label):
            return label
        name, *others = self.classes_of(label, told_apart)
        return self._spelling[class_key(label)] + OUTDATED if others else name

    def labels(self, labels: Iterable[str], told_apart: str = "") -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.label(each, told_apart) for each in labels))

    def categories(self, categories: Sequence[str]) -> list[str]:
        """Today's class for each of a model's categories. Those that were merged share one.

        A category that was split stands for the part that has its name. Without such a part it
        stays as it is, and so is never right.
        """
        keys = list(map(class_key, categories))
        names = []
        for key, category in zip(keys, categories, strict=True):
            heirs = [key] if key in self._today else self._open_heirs(key, keys)
            names.append(self._today[heirs[0]] if len(heirs) == 1 else category)
        return names

    def check_are_used(self, labels: Collection[str]) -> None:
        """An earlier name that nothing has is a slip, and would leave a split unnoticed."""
        used = {class_key(label.removesuffix(OUTDATED)) for label in labels}
        used |= {class_key(name) for old in used for name in self.classes_of(old)}
        if unused := [self._spelling[old] for old in self._heirs if old not in used]:
            near = suggest(unused[0], sorted(labels)) if labels else "No row has a label."
            advice = "give the files with those labels too"
            if not takes_files():
                advice = f"if the labels are renamed already, set {option('told_apart', True)}"
            raise TermKernelError(
                f"{self.source} has {listed(unused, 10)} under `was`, which no label has. Remove "
                f"it, or {advice}. Several names are joined by {JOINER}. {near}"
            )

    def _open_heirs(self, key: str, rivals: Collection[str]) -> list[str]:
        """Less those that were there to be chosen in its place, under whichever name."""
        apart = set(rivals)
        for rival in apart - self._today.keys() - {key}:
            if len(renamed := self._heirs.get(rival, [])) == 1:
                apart.update(renamed)
        heirs = self._heirs.get(key, [])
        still_open = [heir for heir in heirs if heir not in apart]
        return still_open if still_open or key in self._today else heirs


NO_RENAMING = Renaming({})


def is_outdated(labels: Iterable[str]) -> bool:
    return any(label.endswith(OUTDATED) for label in labels)


@lru_cache(maxsize=256)
def _groups(told_apart: str) -> frozenset[tuple[str, ...]]:
    return frozenset(
        tuple(class_key(name.strip()) for name in group.split(JOINER))
        for group in told_apart.split(2 * JOINER)
        if group
    )
