"""A cell as a number or an amount of money. Babel knows the notations and the currencies."""

import math
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from functools import cache, lru_cache
from numbers import Number
from typing import Any

import regex

from termkernel.data.cell_values import ANY_NOTATION, Readings, as_typed

DECIMAL_POINT = "1,234.5"
DECIMAL_COMMA = "1.234,5"

_LONGEST = 100
_LOCALES = {DECIMAL_POINT: "en", DECIMAL_COMMA: "de"}
_INDIAN_LOCALE = "en_IN"  # which writes 12,34,567
# Those whose currencies have letters for a sign, such as kr and zł.
_LOCALES_OF_SIGNS = ("bg", "cs", "da", "hu", "id", "ms", "pl", "sv", "en_PK")
_OTHER_SIGNS = {"eur", "euro", "Euro", "usd", "gbp", "Fr", "lei", "руб", "грн", "円", "元"}

_PARTS = regex.compile(
    r"(?P<before>\D*?)"
    r"(?P<figures>(?:\d+|(?<!\p{L})[.,]\d+)(?:[.,'’ ]\d+)*[.,]?)(?P<exponent>[eE][+-]?\d{1,3})?"
    r"(?P<after>\D*)"
)
_NO_CENTS = regex.compile(r"(?<=\d)[.,][-–]{1,2}(?!\d)")  # as in 12,- €
_CURRENCY = regex.compile(r"\p{Lu}{0,3}\p{Sc}\p{Lu}{0,2}|\p{L}+\.?")
_LEDGER_MARK = regex.compile(r"(?<![\p{L}])(?:(?P<credit>CR|Cr)|DR|Dr)\.?$")
_ACCOUNTING_ZERO = regex.compile(r"\p{Sc} ?-|- ?\p{Sc}")
_SPACING = regex.compile(r"[ '’]")
# What may stand around the figures, which are #, once the currency is gone.
_FACTORS = {"#": "1", "+#": "1", "-#": "-1", "#-": "-1", "(#)": "-1"}
_FACTORS |= {"#%": "0.01", "+#%": "0.01", "-#%": "-0.01", "(#%)": "-0.01", "(#)%": "-0.01"}
_CODE = regex.compile(
    r"\p{L}+-?\d+|(?:ALL|AMD|BOB|CAD|CUP|GEL|MAD|MOP|PEN|PHP|RM|SOS|TOP|TRY) \d+(?:\.\d)?"
)


def number_readings(cell: object) -> Readings:
    """A currency is dropped, 5% is 0.05, and an amount in brackets or with DR is negative."""
    if isinstance(cell, timedelta):
        return {ANY_NOTATION: cell.total_seconds()}
    if isinstance(cell, Number) and not isinstance(cell, bool | complex):
        readings = {ANY_NOTATION: float(str(cell))}  # so that a float32 is the number that it shows
    elif isinstance(cell, str) and len(cell) <= _LONGEST:
        readings = _written_number(as_typed(cell))
    else:
        return {}
    return readings if all(map(math.isfinite, readings.values())) else {}


def may_be_a_code(cell: object) -> bool:
    """Such as CAD-17, TOP 10 and PHP 7.4, whose letters name a currency only by chance."""
    return isinstance(cell, str) and bool(_CODE.fullmatch(cell.strip()))


def ledger_mark(cell: object) -> str | None:
    """CR or DR, if the amount ends with one."""
    found = _LEDGER_MARK.search(cell.strip()) if isinstance(cell, str) else None
    return found and ("CR" if found["credit"] else "DR")


def marks_in(cell: object) -> set[str]:
    """The points and commas among its figures."""
    return set(regex.findall(r"[.,](?=\d)", as_typed(str(cell))))


def _written_number(text: str) -> Readings:
    if text.isdecimal():
        return {ANY_NOTATION: float(text)}
    parts = _PARTS.fullmatch(_NO_CENTS.sub("", text))
    if not parts:
        return {ANY_NOTATION: 0.0} if _ACCOUNTING_ZERO.fullmatch(text) else {}
    before, figures, exponent, after = parts.groups("")
    factor = _factor(before, after)
    if factor is None:
        return {}
    from babel.numbers import parse_decimal  # a model without numbers predicts without it

    plain = _SPACING.sub("", figures) + exponent
    readings = {
        notation: float(factor * parse_decimal(plain, _locale(_LOCALES[notation])))
        for notation in _fitting_notations(_shape(figures))
    }
    if len(readings) > 1 and not marks_in(figures):
        return {ANY_NOTATION: readings[DECIMAL_POINT]}
    return readings


def _shape(figures: str) -> str:
    """Of the digits, only a leading zero has a say in the notation: 0,125 is not 125."""
    ones = "".join("1" if sign.isdecimal() else sign for sign in figures)
    return "0" + ones[1:] if figures.startswith("0") else ones


@lru_cache(maxsize=4096)
def _fitting_notations(shape: str) -> list[str]:
    """Babel's strict parser is slow, so it is asked once for all the numbers of one shape."""
    fitting = []
    for notation, locale in _LOCALES.items():
        thousands = notation[1]
        if _SPACING.search(shape) and thousands in shape:
            continue
        is_indian = notation == DECIMAL_POINT and _is_proper(shape, _INDIAN_LOCALE)
        if _is_proper(_SPACING.sub(thousands, shape), locale) or is_indian:
            fitting.append(notation)
    return fitting


def _is_proper(figures: str, locale: str) -> bool:
    from babel.numbers import parse_decimal

    with suppress(ValueError, ArithmeticError):
        parse_decimal(figures, _locale(locale), strict=True)
        return True
    return False


@lru_cache(maxsize=4096)
def _factor(before: str, after: str) -> Decimal | None:
    """What the signs around the figures do to them. None if they belong to no number."""
    mark = ledger_mark(after)
    around = f"{before}#{_LEDGER_MARK.sub('', after)}"
    around = _CURRENCY.sub(lambda sign: "" if _is_currency(sign[0]) else sign[0], around)
    around = around.replace(" ", "").replace("\N{MINUS SIGN}", "-")
    if around not in _FACTORS or (mark and around != "#"):
        return None
    return Decimal(-1 if mark == "DR" else _FACTORS[around])


def _is_currency(sign: str) -> bool:
    if not regex.search(r"\p{Sc}", sign):
        return sign.removesuffix(".") in _lettered_currencies()
    return True


@cache
def _lettered_currencies() -> set[str]:
    """Only those in use, since the codes of former ones include BAD, BAN and SIT."""
    from babel.numbers import get_territory_currencies

    territories = _locale("en").territories
    codes = {code for territory in territories for code in get_territory_currencies(territory)}
    signs = {
        sign.removesuffix(".")
        for locale in _LOCALES_OF_SIGNS
        for sign in _locale(locale).currency_symbols.values()
    }
    return codes | _OTHER_SIGNS | {sign for sign in signs if len(sign) == 2}


@cache
def _locale(name: str) -> Any:
    from babel import Locale

    return Locale.parse(name)
