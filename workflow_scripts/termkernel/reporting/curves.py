"""The learning curves, as every table and plot reads them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from termkernel.evaluation.summary import Cell, read_summary

MARKS = {"pool": "†", "test": "‡"}
MARK_NOTES = {
    "pool": "† also used the training split's texts, without their labels.",
    "test": "‡ also used the test texts, without their labels.",
}


@dataclass(frozen=True)
class Curves:
    summary: dict[Cell, dict[str, Any]]
    overview: dict[str, Any]
    unlabelled_text: dict[str, str | None]  # per method: "pool", "test" or None

    @classmethod
    def read(cls, summary: Path, overview: Path, unlabelled_text: dict[str, str | None]) -> Self:
        return cls(read_summary(summary), json.loads(overview.read_bytes()), unlabelled_text)

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(method for method, _ in self.summary))

    @property
    def sizes(self) -> list[str]:
        return list(dict.fromkeys(size for _, size in self.summary))

    def column(self, method: str, name: str = "macro_f1_mean") -> list[float]:
        return [self.summary[method, size][name] for size in self.sizes]

    def label(self, method: str) -> str:
        return method + MARKS.get(self.unlabelled_text[method] or "", "")

    @property
    def repeats(self) -> int:
        return int(next(iter(self.summary.values()))["repeats"])

    @property
    def footnotes(self) -> list[str]:
        """What stands under every table and plot."""
        used = self.unlabelled_text.values()
        return [
            self.overview["caption"],
            *(n for source, n in MARK_NOTES.items() if source in used),
        ]
