"""Telling each column's kind from its cells. No label is looked at."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from termkernel.corpus import cell_values
from termkernel.corpus.column_values import (
    CODES,
    NOTATIONS,
    READERS,
    Column,
    check_notation,
    is_code,
    read_column,
)
from termkernel.corpus.columns import USUAL_NAMES
from termkernel.corpus.fields import KINDS, Content, Field, as_contents
from termkernel.corpus.label_checks import ID_NAME
from termkernel.errors import TermKernelError, suggest
from termkernel.options import kind_option
from termkernel.tables.notes import listed
from termkernel.tables.table import cell_text, folded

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
