"""A column's kind, and its cells as people type them."""

from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from messages import says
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


def settled(cells, kind):
    return settle_fields([column(cells)], {"c": kind})[0][0]


def values(cells, kind):
    """As training reads them."""
    return later(cells, settled(cells, kind))


def later(cells, field):
    return read_column(column(cells), field)[0]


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
        (["260,52 EUR", "R$ 260,52", "260,52 zł", "kr. 260,52", "EUR260,52"], [260.52] * 5),
        (["260.52 CR", "1,000.00 DR", "5 Cr", "0.00"], [260.52, -1000, 5, 0]),
        (["($435.57)", "$(435.57)", "435.57-", "CHF-435.57", "-US$435.57"], [-435.57] * 5),
        (
            ["12,- €", "(5%)", " $ -   ", "₹12,34,567.50", "1,200.00"],
            [12, -0.05, 0, 1234567.5, 1200],
        ),
        (["TBD", "Unknown", "２．５"], [None, None, 2.5]),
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
        assert values(cells, notation) == pytest.approx(numbers)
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
        ["03/Apr/25 12:00 AM", "2025/04/03 12:00:00 AM EST", "2025.04.03.", "2025年4月3日"],
        ["3. April 2025", "jeudi 3 avril 2025", "3 de abril de 2025", "3 апреля 2025 г."],
        [
            "Thu Apr  3 00:00:00 +0000 2025",
            "03/Apr/2025:00:00:00 -0700",
            "Do., 03.04.2025 0:00 Uhr",
        ],
        ["April 3, 2025 at 12 AM", "Thu, 3 Apr 2025 00:00:00 +0200 (CEST)", "2025-Apr-03"],
    ],
)
def test_dates(cells):
    assert set(values(cells, "date")) - {days(2025, 4, 13)} == {days(2025, 4, 3)}


@pytest.mark.parametrize(
    ("cells", "kind", "cause"),
    [
        (["950", "1,500"], "number", r"row 3: .*'1,500'.*two ways.*c:1,234.5"),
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
        (["3", "12 kg"], "number", "row 3: .*'c'.*'12 kg'.*no number"),
        (["inf"], "number", "no number"),
        (["1,23,4"], "number", "no number"),
        ([True], "number", "no number"),
        (["yes", "maybe"], "boolean", "no boolean"),
        ([[1, 2], [1, 2, 3]], "vector", "row 3.*length 3.* be 2"),
        (["[0.1 0.2 ... 0.9]"], "vector", "no whole list"),
        ([np.array([1, np.nan])], "vector", "finite"),
        (["5.00 CR", "7.00"], "number", "row 3.*credit or a debit"),
        (["2025-01-01", "soon"], "date", "row 3.*'soon'.*no date"),
    ],
)
def test_refusals_name_the_cell_and_the_cause(cells, kind, cause):
    with pytest.raises(TermKernelError, match=cause):
        values(cells, kind)


@pytest.mark.parametrize(
    ("training", "kind", "cell", "value"),
    [
        (["12/31/2025"], "date", "02/11/2025", days(2025, 2, 11)),
        (["12/31/2025"], "date", "2025-11-13", days(2025, 11, 13)),
        (["12/31/2025"], "date", "13/11/2025", "contradicts.*month-first"),
        (["2025-12-31"], "date", "13/11/2025", days(2025, 11, 13)),
        (["2025-12-31"], "date", "02.11.2025", days(2025, 11, 2)),
        (["2025-12-31"], "date", "11.13.2025", "contradicts.*day-first"),
        (["2025-12-31"], "date", "02/11/2025", "two ways.*c:day-first"),
        (["2025-12-31"], "month-first", "02/11/2025", days(2025, 2, 11)),
        (["1,5"], "number", "1,250", 1.25),
        (["1,5"], "number", "1.250,5", 1250.5),
        (["1,5"], "number", "1.250", "two ways"),  # training had no point
        (["1,5"], "number", "2.5", "contradicts"),
        (["1.000,5"], "number", "1.250", 1250),
        (["7", 1.5], "number", "2,5", 2.5),
        (["7", 1.5], "number", "1.250", "two ways.*c:1,234.5"),
        (["red"], "category", "7", "7"),
        (["red"], "category", 1.5, "was a category before"),
        (["red"], "category", "2025-12-31", "was a category before"),
        (["red"] * 2001 + ["2.5"], "category", "1.5", "1.5"),
        (["hello"], "text", 42, "42"),
        (["hello"], "text", [1, 2], "was a text before"),
    ],
)
def test_a_new_cell_is_read_by_training_alone(training, kind, cell, value):
    field = settled(training, kind)
    for count in (1, 20):
        if isinstance(value, str) and not value[0].isdigit():
            with pytest.raises(TermKernelError, match=f"row 2.*{value}"):
                later([cell] * count, field)
        else:
            assert read_column(column([cell] * count), field) == ([value] * count, field)


def test_a_short_year_is_the_same_in_every_spelling():
    assert values(["5-Jan-65", "05/01/65", "Jan 5, 65"], "day-first") == [days(1965, 1, 5)] * 3
    assert values(["5-Jan-39", "05/01/39"], "day-first") == [days(2039, 1, 5)] * 2


def test_the_time_is_that_of_the_local_clock():
    cells = ["08/Feb/25 3:29 p.m.", "2025/02/08 3:29:00 PM EST", "2025-02-08T15:29:00-05:00"]
    assert values(cells, "date") == [days(2025, 2, 8, 15, 29)] * 3


def test_a_word_for_no_date_is_missing_or_named():
    cells = [f"{day}-Jul-2025" for day in range(1, 13)]
    assert kind_of(column(["Pending"] * 30 + cells[:2])) == "date"
    assert values(["Pending", cells[0]], "date") == [None, days(2025, 7, 1)]
    assert values(["Pending", "done"], "category") == ["pending", "done"]
    assert kind_of(column(["in transit"] * 30 + cells)) == "date"  # which stops at that cell


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "may",
            "March 3",
            "10:30",
            "Sat 3",
            "45 May 50",
            "3 boxes 2025",
            "2025-04-03 10:30 hello",
        ),
        *("1.2.10", "1.2.3.4", "v2.5", "4711-03", "MAR-2041", "OUT-12-15", "CAD-17", "A4", "1_000"),
        *("TOP 10", "PHP 7.4", "BAD 12", "12 kg", "1 cup", "5-10", "65+", "(030) 1234", "$5 off"),
        *("#12", "12#", "Dr 5", "$5k", "12 34 567", "No.5"),
    ],
)
def test_words_versions_and_codes_are_neither_numbers_nor_dates(cell):
    assert kind_of(column([cell] * 4)) == "category"


@pytest.mark.parametrize(
    "cell",
    ["[ 0.12 -0.13 ... -0.42\n 1.5 ]", "[0.1, 0.2, 0.3...", "[0.1 0.2", "tensor([0.1, ..., 2e-3])"],
)
def test_a_vector_that_was_cut_is_refused(cell):
    assert kind_of(column([cell])) == "vector"
    with pytest.raises(TermKernelError, match=r"row 2.*cut short"):
        values([cell], "vector")


def test_spellings_of_one_value_are_one():
    assert values(["Red ", "red", "NA"], "category") == ["red", "red", None]
    assert values([1, "1", 1.0, "1,0"], "category") == ["1"] * 4
    assert values([True, "TRUE", "Yes", 1, "n", "0"], "boolean") == ["true"] * 4 + ["false"] * 2
    assert len(set(values([[1, 0.5], "[1, 0.5]", "[1.  0.5]", np.array([1, 0.5])], "vector"))) == 1
    assert values(["tensor([1., 0.5], dtype=torch.float64)"], "vector") == values(
        [[1, 0.5]], "vector"
    )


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
        ([f"CAD-{number}" for number in range(40)], "ticket", ROW_NUMBERS),
        (["USD 100", "TRY 50", "260,52 EUR"], "fee", "number"),
        (["", None], "spare", NO_VALUES),
    ],
)
def test_kinds(cells, name, kind):
    assert kind_of(column(cells, name)) == kind


def test_the_user_overrules_a_kind():
    columns = [column(list(range(20)), "n"), column(["1.500", "7"], "price"), column([1, 2], "x")]
    fields, warnings = settle_fields(columns, {"price": "1.234,5", "x": "ignore"})
    assert read_column(columns[1], *fields)[0] == [1500, 7]
    assert says(warnings[0], "'n'", "numbers", "rows")
    assert settle_fields(columns[:1], {"n": "number"}) == ([Field("n", "number")], [])
    with pytest.raises(TermKernelError, match=r"18/04/2025.*not written"):
        settle_fields([column(["18/04/2025"])], {"c": "month-first"})
    with pytest.raises(TermKernelError, match="Did you mean 'category'"):
        settle_fields(columns, {"x": "categorical"})
