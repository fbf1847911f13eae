"""Telling each column's kind from its cells, and reading them as its values."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean

import numpy as np

from termkernel.data import amounts, cell_values, notations
from termkernel.data.classes import class_key
from termkernel.data.columns import USUAL_NAMES, join_text
from termkernel.data.fields import KINDS, VECTOR_TYPE, Content, Field, Value, as_contents
from termkernel.data.label_checks import ID_NAME
from termkernel.data.notations import NOTATIONS, READERS
from termkernel.errors import TermKernelError, suggest
from termkernel.io.notes import listed
from termkernel.io.table import cell_text, folded, tidy
from termkernel.options import kind_option

CODES = "codes"  # as the notation of a text or category: in training, it had cells of other kinds
IGNORE = "ignore"
CHOICES = (*KINDS, *NOTATIONS, IGNORE)  # what a user may say of a column
ROW_NUMBERS = "only numbers the rows"
NO_VALUES = "is empty"
JUDGED_CELLS = 1000
# A column of numbers or dates in which a few cells are neither is refused, and not read as words.
LEAST_OF_A_KIND = 0.8
FEWEST_FOR_ROW_NUMBERS = 10
FEWEST_DIFFERENT_DATES = 10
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

    @cached_property
    def first_alike(self) -> dict[int, int]:
        """For each filled cell, the position of the first that has the same text."""
        firsts: dict[str, int] = {}
        return {
            position: firsts.setdefault(cell, position) if isinstance(cell, str) else position
            for position, cell in self.filled.items()
        }

    @property
    def different(self) -> dict[int, object]:
        """The filled cells without the repeats of a text, by their positions."""
        return {position: self.cells[position] for position in self.first_alike.values()}

    def error(self, position: int, problem: str) -> TermKernelError:
        return TermKernelError(
            f"{self.place(position)}: the column {listed([self.name])} holds "
            f"{listed([cell_text(self.cells[position])])}, {problem}"
        )


def read_column(column: Column, field: Field) -> tuple[list[Value], Field]:
    """Read each cell by the field alone. A new field of vectors comes back with their length."""
    values: dict[int, Value]
    if field.kind in READERS:
        values = _by_notation(column, field)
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
    """Whether it is a number or a date."""
    return not amounts.may_be_a_code(cell) and any(read(cell) for read in READERS.values())


def _by_notation(column: Column, field: Field) -> dict[int, Value]:
    values: dict[int, Value] = {}
    for position, first in column.first_alike.items():
        if first != position:
            values[position] = values[first]
            continue
        try:
            values[position] = notations.read_cell(column.cells[position], field)
        except notations.UnreadableCellError as error:
            raise column.error(position, str(error)) from None
    return values


def _vectors(column: Column, field: Field) -> tuple[dict[int, Value], Field]:
    values: dict[int, Value] = {}
    for position, cell in column.filled.items():
        vector = cell_values.as_vector(cell)
        if vector is None and cell_values.is_cut_vector(cell):
            raise column.error(
                position,
                "which is no whole list: it was cut short when it was printed. Save the vectors "
                "with tolist(), or in a .npy or Parquet file.",
            )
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
    if field.notation == CODES:
        return
    for position, cell in column.different.items():
        if kind := _another_kind(cell, field.kind):
            raise column.error(
                position,
                f"which is a {kind}, but the column was a {field.kind} before, and had none. "
                "Correct the cell, or see whether the columns are mixed up.",
            )


def _another_kind(cell: object, kind: str) -> str | None:
    """A message may be just a number or a date, and a whole number may name a new category."""
    if not isinstance(cell, str) and cell_values.as_vector(cell):
        return "vector"
    if kind == "text" or not is_code(cell):
        return None
    numbers = READERS["number"](cell).values()
    if not numbers:
        return "date"
    return None if any(number.is_integer() for number in numbers) else "number"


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
        elif kind != IGNORE:
            fields.append(_settled(column, kind))
    return fields, warnings


def _settled(column: Column, kind: str) -> Field:
    """`kind` may be a notation that the user has named."""
    field = Field(column.name, NOTATIONS.get(kind, kind))
    if field.kind == "number":
        _refuse_credits_without_debits(column)
    if kind in NOTATIONS:
        field = field._replace(notation=kind)
        for position, cell in column.different.items():
            if not notations.fits(cell, field):
                raise column.error(position, f"which is not written as you said: {kind}.")
    elif kind in READERS:
        field = field._replace(notation=notations.shown_notation(column.filled.values(), kind))
    elif kind in ("text", "category"):
        has_codes = any(map(is_code, _judged(column)))
        if has_codes or any(_another_kind(cell, kind) for cell in column.different.values()):
            field = field._replace(notation=CODES)
    return field


def _refuse_credits_without_debits(column: Column) -> None:
    """A card's statement marks only the credits, and there they are the negative amounts."""
    marks = {position: amounts.ledger_mark(cell) for position, cell in column.different.items()}
    if set(marks.values()) != {"CR", None}:
        return
    for position, mark in marks.items():
        if not mark and any(READERS["number"](column.cells[position]).values()):
            raise column.error(
                position,
                "beside amounts with CR, so it may be a credit or a debit. Mark the debits with "
                "DR, or write all the amounts with signs.",
            )


def read_fields(
    fields: Sequence[Field], columns: Mapping[str, Column]
) -> tuple[list[Content], list[Field]]:
    """`columns` are by their fields' names. The fields come back with their vectors' lengths."""
    if not fields:
        raise TermKernelError("No column is left to learn from.")
    read = [read_column(columns[field.name], field) for field in fields]
    return as_contents(fields, (values for values, _ in read)), [field for _, field in read]


def kind_of(column: Column) -> str:
    """One of KINDS, or why the column is of no use."""
    cells = _judged(column)
    if not cells:
        return NO_VALUES
    if _fraction(cells, cell_values.is_meant_as_vector) >= LEAST_OF_A_KIND:
        return "vector"
    if all(map(cell_values.as_boolean, cells)):
        return "boolean"
    texts = [cell_text(cell).strip() for cell in column.filled.values()]
    if _numbers_the_rows(column, texts):
        return ROW_NUMBERS
    has_leading_zeros = any(map(_LEADING_ZERO.fullmatch, texts))  # as postcodes have
    if not has_leading_zeros and (kind := _number_or_date(cells)):
        return kind
    is_short = fmean(len(text.split()) for text in texts) <= MOST_WORDS_IN_A_CATEGORY
    recurs = 2 * len(set(texts)) <= len(texts)
    is_named_as_text = folded(column.name) in USUAL_NAMES[0]
    return "category" if is_short and recurs and not is_named_as_text else "text"


def _number_or_date(cells: Sequence[object]) -> str | None:
    cells = [cell for cell in cells if not cell_values.is_placeholder(cell)]
    if not cells or _fraction(cells, amounts.may_be_a_code) >= LEAST_OF_A_KIND:
        return None
    for kind, readings in READERS.items():
        if _fraction(cells, readings) >= LEAST_OF_A_KIND:
            return kind
    # A word of the user's own for "no date" may fill most rows, so each value counts once.
    different = list(dict.fromkeys(map(cell_text, cells)))
    are_dates = _fraction(different, READERS["date"]) >= LEAST_OF_A_KIND
    return "date" if are_dates and len(different) >= FEWEST_DIFFERENT_DATES else None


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
