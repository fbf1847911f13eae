"""Telling each column's kind from its cells, and reading them as its values."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean

import numpy as np

from termkernel.data import cell_values
from termkernel.data.cell_values import (
    ANY_NOTATION,
    DAY_FIRST,
    DECIMAL_COMMA,
    DECIMAL_POINT,
    MONTH_FIRST,
    YEAR_FIRST,
    Readings,
)
from termkernel.data.classes import class_key
from termkernel.data.columns import USUAL_NAMES, join_text
from termkernel.data.fields import KINDS, VECTOR_TYPE, Content, Field, Value, as_contents
from termkernel.data.label_checks import ID_NAME
from termkernel.errors import TermKernelError, suggest
from termkernel.io.notes import listed
from termkernel.io.table import cell_text, folded, tidy
from termkernel.options import kind_option

NOTATIONS = {DECIMAL_POINT: "number", DECIMAL_COMMA: "number"}
NOTATIONS |= {DAY_FIRST: "date", MONTH_FIRST: "date", YEAR_FIRST: "date"}
READERS = {"number": cell_values.number_readings, "date": cell_values.date_readings}
CODES = "codes"  # as the notation of a text or category: some of its cells were numbers or dates
FEWEST_TO_JUDGE = 10
FEWEST_AGAINST_EARLIER = 3  # cells that it takes to show another notation than training had

IGNORE = "ignore"
CHOICES = (*KINDS, *NOTATIONS, IGNORE)  # what a user may say of a column
ROW_NUMBERS = "only numbers the rows"
NO_VALUES = "is empty"
JUDGED_CELLS = 1000
# A column of numbers or dates in which a few cells are neither is refused, and not read as words.
LEAST_OF_A_KIND = 0.8
FEWEST_FOR_ROW_NUMBERS = 10
MOST_WORDS_IN_A_CATEGORY = 4
_ID = re.compile(r"[\w#:.-]*\d[\w#:.-]*")  # such as T-17, or a UUID
_LEADING_ZERO = re.compile(r"0\d+")


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[object]
    place: Callable[[int], str]  # of the cell at a position, for messages

    @cached_property
    def filled(self) -> dict[int, object]:
        """The cells that are not missing, by their positions."""
        cells = enumerate(self.cells)
        return {position: cell for position, cell in cells if not cell_values.is_missing_cell(cell)}

    def error(self, position: int, problem: str) -> TermKernelError:
        return TermKernelError(
            f"{self.place(position)}: the column {listed([self.name])} holds "
            f"{listed([cell_text(self.cells[position])])}, {problem}"
        )


def read_column(column: Column, field: Field) -> tuple[list[Value], Field]:
    """Return the values, and the field with what these cells have shown of its notation."""
    values: dict[int, Value]
    if field.kind in READERS:
        values, field = _by_notation(column, field)
    elif field.kind == "vector":
        values, field = _vectors(column, field)
    elif field.kind == "boolean":
        values = {position: _boolean(column, position) for position in column.filled}
    else:
        _refuse_another_kind(column, field)
        if field.kind == "text":  # where "None" is a word
            return [join_text([cell], [0]) or None for cell in column.cells], field
        values = {position: class_key(tidy(cell)) for position, cell in column.filled.items()}
    return [values.get(position) for position in range(len(column.cells))], field


def is_code(cell: object) -> bool:
    return any(read(cell) for read in READERS.values())


def check_notation(column: Column, field: Field) -> None:
    """No cell may contradict the notation that the user has named."""
    for position, each in _readings(column, field).items():
        if not each.keys() & {field.notation, ANY_NOTATION}:
            raise column.error(position, f"which is not written as you said: {field.notation}.")


def _readings(column: Column, field: Field) -> dict[int, Readings]:
    known: dict[str, Readings] = {}
    readings = {}
    for position, cell in column.filled.items():
        key = repr(cell)
        if key not in known:
            known[key] = READERS[field.kind](cell)
        if not known[key]:
            advice = f"Correct it, or train with another kind, as with {_say(field, 'category')}."
            raise column.error(position, f"which is no {field.kind}. {advice}")
        readings[position] = known[key]
    return readings


def _by_notation(column: Column, field: Field) -> tuple[dict[int, Value], Field]:
    """A cell with two readings follows the column's other cells, or else the earlier rows'."""
    readings = _readings(column, field)
    written = [each for each in readings.values() if ANY_NOTATION not in each]
    marks = {mark for cell in column.filled.values() if isinstance(cell, str) for mark in cell}
    fitting = [each for each in NOTATIONS if all(each in cell for cell in written)]
    earlier = _earlier_notation(field, marks)

    notation = None
    if earlier in fitting:
        notation = earlier
    elif len(fitting) == 1:
        evidence = sum(len(each) == 1 for each in written)
        is_a_slip = earlier and evidence < FEWEST_AGAINST_EARLIER
        notation = None if is_a_slip else fitting[0]
    elif DAY_FIRST in fitting and not marks & {"/", "-"}:  # with points, as in all of Europe
        notation = DAY_FIRST

    values: dict[int, Value] = {}
    for position, each in readings.items():
        if len(set(each.values())) > 1 and not notation:
            choices = " or ".join(_say(field, choice) for choice in each)
            raise column.error(
                position,
                "which can be read in two ways, and its other cells do not settle which. Write "
                f"them as {'1234.5' if field.kind == 'number' else '2025-12-31'}, or when you fit, "
                f"choose with {choices}.",
            )
        values[position] = each.get(notation or ANY_NOTATION, next(iter(each.values())))
    if not notation or notation == earlier or not written:
        return values, field
    if field.kind == "number" and notation[1] not in marks:
        notation = notation[0] + notation[2:]  # nothing is known of its mark for thousands
    return values, field._replace(notation=notation)


def _earlier_notation(field: Field, marks: set[str]) -> str | None:
    """That of the earlier rows, unless these have a point or a comma that those had not."""
    if field.kind == "date" or not field.notation:
        return field.notation or None
    if not marks & {".", ","} <= set(field.notation):
        return None
    return DECIMAL_POINT if field.notation[-2] == "." else DECIMAL_COMMA


def _vectors(column: Column, field: Field) -> tuple[dict[int, Value], Field]:
    values: dict[int, Value] = {}
    for position, cell in column.filled.items():
        vector = cell_values.as_vector(cell)
        if vector is None:
            raise column.error(position, "which is no whole list of finite numbers.")
        length = len(vector) // np.dtype(VECTOR_TYPE).itemsize
        field = field._replace(length=field.length or length)
        if length != field.length:
            raise TermKernelError(
                f"{column.place(position)}: the vector in {listed([column.name])} has the length "
                f"{length:,}, where it should be {field.length:,}. Are they all from one model?"
            )
        values[position] = vector
    return values, field


def _boolean(column: Column, position: int) -> str:
    cell = column.cells[position]
    value = cell_values.as_boolean(cell) or {"1": "true", "0": "false"}.get(class_key(tidy(cell)))
    if not value:
        raise column.error(position, "which is no boolean, such as true or no.")
    return value


def _refuse_another_kind(column: Column, field: Field) -> None:
    """Any cell could pass for a text or a category, but a whole column of numbers would not."""
    cells = list(column.filled.values())
    if not cells or field.notation == CODES:
        return
    are_typed = not any(isinstance(cell, str) for cell in cells)
    are_codes = (are_typed or len(cells) >= FEWEST_TO_JUDGE) and all(map(is_code, cells))
    if are_codes or (are_typed and all(map(cell_values.as_vector, cells))):
        raise column.error(
            next(iter(column.filled)), f"and only such values, but it was a {field.kind} before."
        )


def _say(field: Field, kind: str) -> str:
    return kind_option(field.name, kind)


def settle_fields(
    columns: Sequence[Column], kinds: Mapping[str, str]
) -> tuple[list[Field], list[str]]:
    """`kinds` has what the user said of some columns. Warnings name those that are left out."""
    names = [column.name for column in columns]
    for name, kind in kinds.items():
        if name not in names:
            raise TermKernelError(f"There is no column {listed([name])}. {suggest(name, names)}")
        if kind not in CHOICES:
            raise TermKernelError(f"{kind!r} is no kind of column. {suggest(kind, CHOICES)}")

    fields = []
    warnings = []
    for column in columns:
        kind = kinds.get(column.name) or kind_of(column)
        if kind == "vector" and not column.filled:  # it has not even a length
            kind = NO_VALUES
        if kind in (ROW_NUMBERS, NO_VALUES):
            advice = f". To use it, name its kind, as with {kind_option(column.name, 'number')}"
            left_out = f"the column {listed([column.name])} {kind}, and is left out"
            warnings.append(left_out + advice if kind == ROW_NUMBERS else left_out)
        elif kind in NOTATIONS:
            fields.append(Field(column.name, NOTATIONS[kind], notation=kind))
            check_notation(column, fields[-1])
        elif kind in ("text", "category") and any(map(is_code, _judged(column))):
            fields.append(Field(column.name, kind, notation=CODES))
        elif kind != IGNORE:
            fields.append(Field(column.name, kind))
    return fields, warnings


def read_fields(
    fields: Sequence[Field], columns: Mapping[str, Column]
) -> tuple[list[Content], list[Field]]:
    """`columns` are by their fields' names. The fields come back with their notations."""
    if not fields:
        raise TermKernelError("No column is left to learn from.")
    read = [read_column(columns[field.name], field) for field in fields]
    return as_contents(fields, (values for values, _ in read)), [field for _, field in read]


def kind_of(column: Column) -> str:
    """One of KINDS, or why the column is of no use."""
    cells = _judged(column)
    if not cells:
        return NO_VALUES
    if _fraction(cells, cell_values.as_vector) >= LEAST_OF_A_KIND:
        return "vector"
    if all(map(cell_values.as_boolean, cells)):
        return "boolean"
    texts = [cell_text(cell).strip() for cell in column.filled.values()]
    if _numbers_the_rows(column, texts):
        return ROW_NUMBERS
    if not any(map(_LEADING_ZERO.fullmatch, texts)):  # as postcodes have
        for kind, readings in READERS.items():
            if _fraction(cells, readings) >= LEAST_OF_A_KIND:
                return kind
    is_short = fmean(len(text.split()) for text in texts) <= MOST_WORDS_IN_A_CATEGORY
    recurs = 2 * len(set(texts)) <= len(texts)
    is_named_as_text = folded(column.name) in USUAL_NAMES[0]
    return "category" if is_short and recurs and not is_named_as_text else "text"


def _judged(column: Column) -> list[object]:
    cells = list(column.filled.values())
    return cells[:: 1 + len(cells) // JUDGED_CELLS]


def _fraction(cells: Sequence[object], test: Callable[[object], object]) -> float:
    return fmean(bool(test(cell)) for cell in cells)


def _numbers_the_rows(column: Column, texts: Sequence[str]) -> bool:
    """Every row has a value of its own: a code, or a whole number that looks like a count."""
    if len(set(texts)) < max(len(texts), FEWEST_FOR_ROW_NUMBERS):
        return False
    is_named_so = ID_NAME.fullmatch(folded(column.name)) or column.name.startswith("Unnamed: ")
    if not all(re.fullmatch(r"\d{1,30}(\.0)?", text) for text in texts):
        are_words = not any(map(is_code, _judged(column)))
        return are_words and all(map(_ID.fullmatch, texts))
    numbers = [int(text.removesuffix(".0")) for text in texts]
    has_even_steps = len({b - a for a, b in pairwise(numbers)}) == 1
    has_few_gaps = max(numbers) - min(numbers) < 1.5 * len(numbers)
    return bool(is_named_so or has_even_steps or has_few_gaps)
