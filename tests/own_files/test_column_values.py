"""A column's kind, and its cells as people type them."""

from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termkernel import TermKernelError
from termkernel.data.fields import Field
from termkernel.data.kinds import (
    NO_VALUES,
    ROW_NUMBERS,
    Column,
    kind_of,
    read_column,
    settle_fields,
)


def column(cells, name="c"):
    return Column(name, cells, lambda position: f"row {position + 2}")


def values(cells, kind, notation=""):
    return read_column(column(cells), Field("c", kind, notation))[0]


def days(*parts):
    return (datetime(*parts) - datetime(1970, 1, 1)).total_seconds() / 86_400


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", "1,5", " 1.50 ", 1.5, np.float32(1.5)], [1.5] * 5),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1.234", "1.234.567"], [1234, 1_234_567]),
        (["0,125", "3,250"], [0.125, 3.25]),
        (["1.234,5", "1 234,5", "1\xa0234,5", "1'234.5", "1,234.5"], [1234.5] * 5),
        (["−3", "+3", "3e2", "1,5E-3", ",5"], [-3, 3, 300, 0.0015, 0.5]),
        (["$1,200.50", "-€3", "4 €", "7%", "7,5 %"], [1200.5, -3, 4, 0.07, 0.075]),
        (["", "NA", "n/a", "NULL", None, float("nan"), "2"], [None] * 6 + [2]),
    ],
)
def test_numbers(cells, numbers):
    assert values(cells, "number") == numbers


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5), st.integers(0, 4), st.booleans()
)
def test_a_number_is_read_rightly_or_refused_in_either_notation(wholes, decimals, is_grouped):
    numbers = [whole / 10**decimals for whole in wholes]
    english = [f"{number:{',' if is_grouped else ''}.{decimals}f}" for number in numbers]
    german = [cell.translate(str.maketrans(".,", ",.")) for cell in english]
    for cells, notation in ((english, "1,234.5"), (german, "1.234,5")):
        assert values(cells, "number", notation) == pytest.approx(numbers)
        try:
            assert values([*cells, "7"], "number") == pytest.approx([*numbers, 7])
        except TermKernelError as error:
            assert "two ways" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-04-03", "2025/4/3", "3 April 2025", "Apr 3rd, 2025"],
        ["03.04.2025", "3.4.2025", "03.04.25"],
        ["04.03.2025", "04.13.2025"],
        ["03-Apr-25", "Thu, 3 Apr 2025", date(2025, 4, 3), np.datetime64("2025-04-03")],
        ["2025-04-03T00:00:00+02:00", "2025-04-03 00:00:00Z", "04/03/2025 12:00 AM", "4/13/2025"],
        ["03/04/2025", "3-4-25", "13/04/2025"],
    ],
)
def test_dates(cells):
    assert set(values(cells, "date")) - {days(2025, 4, 13)} == {days(2025, 4, 3)}


@pytest.mark.parametrize(
    ("cells", "kind", "cause"),
    [
        (["950", "1,500"], "number", r"row 3: .*'1,500', which can be read in two ways.*c:1,234.5"),
        (["950", "1.500"], "number", "two ways"),
        (["2.809 €", "1.900 €"], "number", "two ways"),
        (["25-03-14", "24-12-30"], "date", "two ways.*year-first"),
        (["1.2.10"], "date", "no date"),
        (["1.5", "2,5", "1,500"], "number", "two ways"),
        (["03/04/2025", "01/01/2025"], "date", "two ways.*c:day-first.*c:month-first"),
        (["13/04/2025", "04/13/2025", "03/04/2025"], "date", "row 4.*two ways"),
        (["2025-13-01"], "date", "no date"),
        (["31.02.2025"], "date", "no date"),
        (["45000"], "date", "no date"),
        (["3", "12 kg"], "number", "row 3: the column 'c' holds '12 kg', which is no number"),
        (["inf"], "number", "no number"),
        (["1,23,4"], "number", "no number"),
        ([True], "number", "no number"),
        (["yes", "maybe"], "boolean", "no boolean"),
        ([[1, 2], [1, 2, 3]], "vector", "row 3.*length 3, where it should be 2"),
        (["[0.1 0.2 ... 0.9]"], "vector", "no whole list"),
        ([np.array([1, np.nan])], "vector", "finite"),
        ([1.5, 2.5], "category", "was a category before"),
        (list("0123456789"), "text", "was a text before"),
    ],
)
def test_refusals_name_the_cell_and_the_cause(cells, kind, cause):
    with pytest.raises(TermKernelError, match=cause):
        values(cells, kind)


def test_new_rows_follow_their_own_cells_and_else_those_of_training():
    _, german = read_column(column(["1,5", "2"]), Field("c", "number"))
    assert read_column(column(["1,250"]), german)[0] == [1.25]
    assert read_column(column(["1,250", "2.5"]), german)[0] == [1250, 2.5]
    with pytest.raises(TermKernelError, match="two ways"):  # training had no point
        read_column(column(["1.250"]), german)
    _, american = read_column(column(["12/31/2025"]), Field("c", "date"))
    assert read_column(column(["04/03/2025"]), american)[0] == [days(2025, 4, 3)]
    with pytest.raises(TermKernelError, match="two ways"):  # one stray cell turns no other round
        read_column(column(["04/03/2025", "13/04/2025"]), american)
    british = ["03/04/2025", "13/04/2025", "14/04/2025", "15/04/1955"]
    assert read_column(column(british), american)[0][0] == days(2025, 4, 3)
    assert values(["01/13/55"], "date") == [days(1955, 1, 13)]


def test_spellings_of_one_value_are_one():
    assert values(["Red ", "red", "NA"], "category") == ["red", "red", None]
    assert values([1, "1", 1.0, "1,0"], "category", "codes") == ["1"] * 4
    assert values([True, "TRUE", "Yes", 1, "n", "0"], "boolean") == ["true"] * 4 + ["false"] * 2
    assert len(set(values([[1, 0.5], "[1, 0.5]", "[1.  0.5]", np.array([1, 0.5])], "vector"))) == 1


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("cells", "name", "kind"),
    [
        (RNG.integers(18, 80, 40).tolist(), "age", "number"),
        (RNG.choice(10**6, 40, False).tolist(), "price", "number"),
        (RNG.choice(10**6, 40, False).tolist(), "order id", ROW_NUMBERS),
        (np.sort(RNG.choice(10**4, 40, False)).tolist(), "price", "number"),
        (RNG.permutation(40).tolist(), "n", ROW_NUMBERS),
        (list(map(str, range(1000, 9000, 70))), "ticket", ROW_NUMBERS),
        ([f"T-{number}" for number in range(40)], "ticket", ROW_NUMBERS),
        ([f"2025-01-{day:02}" for day in range(1, 30)], "opened", "date"),
        (["01234", "99999"] * 9, "postcode", "category"),
        (["red", "dark green"] * 9, "colour", "category"),
        (["hello", "thanks"] * 9, "body", "text"),
        ([f"my parcel {word} is late" for word in "abcdefgh"], "remark", "text"),
        (["Yes", "no", ""], "urgent", "boolean"),
        (["[1, 2]", None], "embedding", "vector"),
        (["3", "4", "5", "6", "about 7"], "weight", "number"),
        (["", None], "spare", NO_VALUES),
    ],
)
def test_kinds(cells, name, kind):
    assert kind_of(column(cells, name)) == kind


def test_the_user_overrules_a_kind():
    columns = [column(list(range(20)), "n"), column(["1.500", "7"], "price"), column([1, 2], "x")]
    fields, warnings = settle_fields(columns, {"price": "1.234,5", "x": "ignore"})
    assert read_column(columns[1], *fields)[0] == [1500, 7]
    assert "'n' only numbers the rows" in warnings[0]
    assert settle_fields(columns[:1], {"n": "number"}) == ([Field("n", "number")], [])
    with pytest.raises(TermKernelError, match="not written as you said"):
        settle_fields([column(["18/04/2025"])], {"c": "month-first"})
    with pytest.raises(TermKernelError, match="Did you mean 'category'"):
        settle_fields(columns, {"x": "categorical"})
