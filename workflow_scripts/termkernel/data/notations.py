"""How a column writes its numbers or dates.

The training rows settle that once. From then on a cell is read by it alone, and never by the cells
beside it, so that a row gets the same answer in any file.
"""

from collections.abc import Iterable

from termkernel.data import amounts, dates
from termkernel.data.amounts import DECIMAL_COMMA, DECIMAL_POINT
from termkernel.data.cell_values import ANY_NOTATION, is_placeholder
from termkernel.data.dates import DAY_FIRST, MONTH_FIRST, YEAR_FIRST
from termkernel.data.fields import Field
from termkernel.options import kind_option

NOTATIONS = {DECIMAL_POINT: "number", DECIMAL_COMMA: "number"}
NOTATIONS |= {DAY_FIRST: "date", MONTH_FIRST: "date", YEAR_FIRST: "date"}
READERS = {"number": amounts.number_readings, "date": dates.date_readings}

# The notations of training rows that had decimals, but no mark for thousands.
_PARTIAL = {DECIMAL_POINT: "1234.5", DECIMAL_COMMA: "1234,5"}
_WHOLE = {partial: whole for whole, partial in _PARTIAL.items()}
_PLAIN_EXAMPLES = {"number": "1500 or 1.5", "date": "2025-12-31"}


class UnreadableCellError(Exception):
    """Its text goes on from a sentence that names the cell."""


def shown_notation(cells: Iterable[object], kind: str) -> str:
    """The one notation that fits all the cells. It is empty if none does, or several."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    if kind == "date":
        texts = set(filter(dates.may_have_an_order, texts))
    fitting = set(NOTATIONS)
    written = []
    for text in texts:
        readings = READERS[kind](text)
        if readings and ANY_NOTATION not in readings:
            fitting &= readings.keys()
            written.append(text)
    if len(fitting) != 1:
        have_points = written and all(map(dates.has_points, written))
        return DAY_FIRST if DAY_FIRST in fitting and have_points else ""
    notation = fitting.pop()
    if kind == "number" and not any(notation[1] in amounts.marks_in(text) for text in written):
        return _PARTIAL[notation]
    return notation


def fits(cell: object, field: Field) -> bool:
    """False only for a number or date that is written in another notation than the field's."""
    readings = READERS[field.kind](cell)
    return not readings or bool(readings.keys() & {field.notation, ANY_NOTATION})


def read_cell(cell: object, field: Field) -> float | None:
    readings = READERS[field.kind](cell)
    if ANY_NOTATION in readings:
        return readings[ANY_NOTATION]
    if not readings:
        if is_placeholder(cell):
            return None
        raise UnreadableCellError(
            f"which is no {field.kind}. Correct it, leave it empty if there is none, or train with "
            f"another kind, as with {kind_option(field.name, 'category')}."
        )

    notation = _WHOLE.get(field.notation, field.notation)
    if not notation and field.kind == "date" and dates.has_points(cell):
        notation = DAY_FIRST
    if notation and notation not in readings:
        raise UnreadableCellError(
            f"which contradicts the column's notation, {field.notation or notation}. Write the "
            f"whole column in that notation, or fit on rows that are written like this one, with "
            f"{_choices(field, readings)}."
        )
    has_new_mark = field.notation in _WHOLE and notation[1] in amounts.marks_in(cell)
    if len(set(readings.values())) > 1 and (has_new_mark or not notation):
        raise UnreadableCellError(
            "which can be read in two ways, and the training rows do not show which is meant. "
            f"Write such cells as {_PLAIN_EXAMPLES[field.kind]}, or fit with "
            f"{_choices(field, readings)}."
        )
    return readings[notation] if notation else next(iter(readings.values()))


def _choices(field: Field, notations: Iterable[str]) -> str:
    return " or ".join(kind_option(field.name, notation) for notation in notations)
