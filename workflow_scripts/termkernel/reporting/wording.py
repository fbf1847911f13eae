"""How every page and sentence writes numbers and lists. elements.js rounds alike."""

from collections.abc import Iterable, Mapping
from math import ceil, isnan, log10
from typing import Any

from termkernel.claims.intervals import LEVEL, Estimate


def score(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def table_cell(value: float) -> str:
    """Empty where a method has no score, as one that needs labels has none at size 0."""
    return "" if isnan(value) else f"{value:.3f}"


def signed(value: float) -> str:
    return f"+{score(value)}" if round(value, 3) > 0 else score(value)


def bound(value: float) -> str:
    """An interval that misses zero must not seem to touch it."""
    if round(value, 3) or not value:
        return signed(value)
    return f"{value:+.{ceil(-log10(abs(value)))}f}".replace("-", "−")


def p_value(value: float) -> str:
    """Rounding must not carry it across the level of significance."""
    if value < 0.001:
        return "< 0.001"
    return score(min(value, LEVEL - 0.001) if value < LEVEL else value)


def figure(found: Mapping[str, Any], form: str = ".3f") -> str:
    if found["value"] is None:
        return "–"
    return f"{found['value']:{form}} ({found['low']:{form}} to {found['high']:{form}})"


def decimals_needed(share: float) -> int:
    """The fewest at which so many of 100 do not seem to be none, or all."""
    nearest = round(100 * min(share, 1 - share), 9)
    return next((digits for digits in range(5) if nearest >= 0.95 / 10**digits), 0)


def of_hundred(share: float) -> str:
    return f"{round(100 * share, decimals_needed(share)):zg}"


def points(difference: float) -> str:
    """Between two shares, as so many of 100."""
    sign = "+" if difference > 0 else "−" if difference < 0 else ""
    return sign + of_hundred(abs(difference))


def for_script(estimate: Estimate | None) -> dict[str, float | None] | None:
    if estimate is None:
        return None
    rounded = {name: x and round(x, 6) for name, x in estimate._asdict().items()}
    return {**rounded, "sign": estimate.sign}


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def spoken(size: str) -> str:
    return "“all”" if size == "all" else size


def measure_name(measure: str) -> str:
    """Such as "macro F" or "break-even"."""
    return measure.replace("f1", "F").replace("break_even", "break-even").replace("_", " ")


def measure_for_script(measure: str) -> dict[str, str]:
    name = measure_name(measure)
    return {"key": measure, "name": capitalised(name), "spoken": name}


def scored(measure: str, value: float) -> str:
    return f"{'an' if measure == 'accuracy' else 'a'} {measure} of {score(value)}"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
