"""What one cell may mean: no value, a boolean or a vector.

1,234 and 03/04/2025 can each be read in two ways. So as a number or a date, a cell has *readings*:
a value for each notation that fits it. `amounts` and `dates` find them, and `notations` chooses.
"""

import json
import re
from contextlib import suppress

import numpy as np

from termkernel.data.fields import VECTOR_TYPE
from termkernel.io.table import folded, tidy

Readings = dict[str, float]
ANY_NOTATION = ""

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"}
_MISSING |= {"-", "–", "?", "."}
# Among numbers or dates these say that there is none. Elsewhere they are values.
_PLACEHOLDERS = {"pending", "open", "ongoing", "tba", "tbc", "tbd", "not yet", "never"}
_PLACEHOLDERS |= {"unknown", "missing", "not set", "not available", "not applicable", "no date"}
_PLACEHOLDERS |= {"n.a.", "n.d.", "--", "---", "—", "0000-00-00", "0000-00-00 00:00:00"}
_BOOLEANS = dict.fromkeys(["true", "yes", "t", "y"], "true")
_BOOLEANS |= dict.fromkeys(["false", "no", "f", "n"], "false")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# As Python prints one, perhaps within tensor(...) and perhaps without its middle or its end.
_PRINTED_VECTOR = re.compile(
    r"\s*(?:\w+\()?(?P<list>\[(?=.*\d)(?:[\d\s,.+e…-]|nan|inf)++\]?)(?:(?:,\s+\w+=.*)?\))?\s*",
    re.IGNORECASE | re.DOTALL,
)


def is_missing_cell(cell: object) -> bool:
    """Empty, or what programs write for that."""
    if isinstance(cell, str):
        return (len(cell) < 20 and folded(cell) in _MISSING) or not cell.strip()
    return cell is None or (not is_sequence(cell) and cell != cell)


def is_placeholder(cell: object) -> bool:
    """What people write where a number or a date is not known."""
    return isinstance(cell, str) and cell.strip().casefold() in _PLACEHOLDERS


def as_typed(cell: str) -> str:
    """Tidied, and with ASCII for the wide digits and signs of an East Asian keyboard."""
    return tidy(cell) if cell.isascii() else tidy(cell).translate(_FULL_WIDTH)


def is_sequence(cell: object) -> bool:
    return isinstance(cell, list | tuple | np.ndarray)


def as_boolean(cell: object) -> str | None:
    return _BOOLEANS.get(folded(cell))


def as_vector(cell: object) -> bytes | None:
    """From a list of numbers, or its text as JSON, NumPy or PyTorch writes it."""
    with suppress(ValueError, TypeError, RecursionError):
        vector = np.asarray(_listed_numbers(cell) if isinstance(cell, str) else cell)
        if vector.ndim == 1 and vector.size and vector.dtype.kind in "fiub":
            with np.errstate(over="ignore"):
                single = vector.astype(VECTOR_TYPE)
            return single.tobytes() if np.isfinite(single).all() else None
    return None


def is_meant_as_vector(cell: object) -> bool:
    """Whether it is one, or the text of one that was damaged."""
    return bool((isinstance(cell, str) and _PRINTED_VECTOR.fullmatch(cell)) or as_vector(cell))


def is_cut_vector(cell: object) -> bool:
    found = _PRINTED_VECTOR.fullmatch(cell) if isinstance(cell, str) else None
    return found is not None and bool(re.search(r"\.\.\.|…|[^\]]\Z", found["list"]))


def _listed_numbers(text: str) -> object:
    text = text.strip()
    if not text.startswith("[") and (wrapped := _PRINTED_VECTOR.fullmatch(text)):
        text = wrapped["list"]
    if not (text.startswith("[") and text.endswith("]")):
        return None
    with suppress(ValueError):
        return json.loads(text)
    return list(map(float, text.strip("[]").split("," if "," in text else None)))
