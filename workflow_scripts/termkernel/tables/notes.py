"""What reading merged, skipped or assumed, in short sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator

_EXAMPLES = 5


def listed(names: Iterable[object], most: int = 30) -> str:
    quoted = [repr(shortened(str(name))) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


class Notes:
    """The notes on one file. Memory stays constant however many rows they concern."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._counts: Counter[str] = Counter()
        self._places: dict[str, list[str]] = {}

    def add(self, sentence: str) -> None:
        self._places.setdefault(sentence, [])

    def count(self, what: str, place: int | str) -> None:
        """Count a row, given by its number, or a file, given by its name, under `what`."""
        self._counts[what] += 1
        if self._counts[what] <= _EXAMPLES:
            shown = f"row {place}" if isinstance(place, int) else place
            self._places.setdefault(what, []).append(shown)

    def __iter__(self) -> Iterator[str]:
        for what, places in self._places.items():
            count = self._counts[what]
            examples = ", ".join(places) + (", ..." if count > len(places) else "")
            yield f"{self.name}: {what}" + (f": {count:,} ({examples})." if count else ".")
