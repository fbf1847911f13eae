"""What reading merged, skipped or assumed, in short sentences."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

_EXAMPLES = 5


def listed(names: Iterable[object], most: int = 30) -> str:
    quoted = [repr(shortened(str(name))) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def inflected(count: int, one: str, several: str = "") -> str:
    """The words that agree with the count. A regular noun needs no `several`."""
    if count == 1:
        return one
    return several or one + ("es" if one.endswith("s") else "s")


def counted(count: int, one: str, several: str = "") -> str:
    """A count with the words that agree with it.

    >>> counted(1200, "class"), counted(1, "row has", "rows have")
    ('1,200 classes', '1 row has')
    """
    return f"{count:,} {inflected(count, one, several)}"


def the_named(noun: str, names: Collection[object], most: int = 30) -> str:
    """Some names with what they are.

    >>> the_named("class", ["post"]), the_named("column", ["a", "b"])
    ("the class 'post'", "the columns 'a', 'b'")
    """
    return f"the {inflected(len(names), noun)} {listed(names, most)}"


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


@dataclass
class _Note:
    is_warning: bool
    count: int = 0
    places: list[str] = field(default_factory=list)  # the first few


class Notes:
    """The notes on one file. Memory stays constant however many rows they concern.

    Iterating gives the plain notes. `warnings` are those on which the user should act. Every page
    shows those, so only a plain note may quote a text.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.skipped_rows: dict[int, Sequence[object]] = {}  # those under the header, by number
        self._notes: dict[str, _Note] = {}

    def add(self, sentence: str) -> None:
        self._notes.setdefault(sentence, _Note(is_warning=False))

    def warn(self, sentence: str) -> None:
        self._notes.setdefault(sentence, _Note(is_warning=True))

    def count(self, what: str, place: int | str, *, warn: bool = False) -> None:
        """Count a row, given by its number, or a file, given by its name, under `what`."""
        note = self._notes.setdefault(what, _Note(warn))
        note.count += 1
        if note.count <= _EXAMPLES:
            note.places.append(f"row {place}" if isinstance(place, int) else place)

    def __iter__(self) -> Iterator[str]:
        return self._sentences(warnings=False)

    @property
    def warnings(self) -> list[str]:
        return list(self._sentences(warnings=True))

    def _sentences(self, warnings: bool) -> Iterator[str]:
        for what, note in self._notes.items():
            if note.is_warning != warnings:
                continue
            examples = ", ".join(note.places) + (", ..." if note.count > len(note.places) else "")
            ending = f": {note.count:,} ({examples})." if note.count else "."
            yield f"{self.name}: {what}{ending}"
