"""A row's prediction does not depend on the rows beside it."""

from datetime import date, timedelta
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from command_line import attempt, rows_of
from termkernel import TermKernelClassifier, TermKernelError
from termkernel.data import streaming

# How training writes a date and a number. The last shows no notation.
STYLES = {
    "american": ("%m/%d/%Y", "{:,.2f}".format),
    "european": ("%d/%m/%Y", lambda number: f"{number:.2f}".replace(".", ",")),
    "plain": ("%Y-%m-%d", "{:.0f}".format),
}
DAYS = ["02/11/2025", "03/08/2025", "13/11/2025", "14/03/2025", "11/13/2025", "2025-11-02", ""]
PRICES = ["1,250", "1.250", "2.5", "2,5", "1,250.50", "1.250,50", "900", "Pending"]
ROW = st.fixed_dictionaries(
    {
        "text": st.sampled_from(["please help", "42"]),
        "day": st.sampled_from(DAYS),
        "price": st.sampled_from(PRICES),
        "shop": st.sampled_from(["north", "7"]),
    }
)
ROWS = st.lists(ROW, min_size=2, max_size=12)


@pytest.fixture(scope="module", params=STYLES)
def trained(request, tmp_path_factory):
    """The style's name, the model and its file. The class tells both the season and the price."""
    date_format, write_number = STYLES[request.param]
    rng = np.random.default_rng(0)
    days = [date(2023, 1, 1) + timedelta(int(each)) for each in rng.integers(0, 1095, 160)]
    prices = rng.choice([2, 1200], 160) * rng.uniform(0.5, 1.5, 160)
    X = pd.DataFrame(
        {
            "text": rng.choice(["please help", "thank you"], 160),
            "day": [day.strftime(date_format) for day in days],
            "price": list(map(write_number, prices)),
            "shop": rng.choice(["north", "south"], 160),
        }
    )
    y = [
        f"{'spring' if day.month < 7 else 'autumn'} {'dear' if price > 10 else 'cheap'}"
        for day, price in zip(days, prices, strict=True)
    ]
    model = TermKernelClassifier().fit(X, y)
    path = tmp_path_factory.mktemp("alone") / "m"
    model.save(path)
    return request.param, model, path


def alone(model, row):
    try:
        return model.decision_function([row])[0]
    except TermKernelError:
        return None


def predict(path, rows, rows_at_once):
    pd.DataFrame(rows).to_csv(path.with_name("new.csv"), index=False)
    with patch.object(streaming, "ROWS_AT_ONCE", rows_at_once):
        return attempt("predict", path, path.with_name("new.csv"))


@settings(max_examples=20)
@given(ROWS)
def test_through_the_estimator(trained, rows):
    _, model, _ = trained
    each = [alone(model, row) for row in rows]
    read = [row for row, found in zip(rows, each, strict=True) if found is not None]
    if read:
        expected = np.array([found for found in each if found is not None])
        assert model.decision_function(read) == pytest.approx(expected, abs=1e-5)
    for row in (row for row in rows if row not in read):
        with pytest.raises(TermKernelError, match=f"row {len(read)}:"):
            model.predict([*read, row, row, row])


@pytest.mark.slow
@settings(max_examples=10)
@given(ROWS, st.integers(1, 4))
def test_through_the_command(trained, rows, rows_at_once):
    _, model, path = trained
    read = [row for row in rows if alone(model, row) is not None]
    if read:
        found = [row["predicted"] for row in rows_of(predict(path, read, rows_at_once))]
        assert found == [model.predict([row])[0] for row in read]
    assert bool(predict(path, rows, rows_at_once).exit_code) == (read != rows)


def test_other_dates_do_not_turn_a_date_round(trained):
    style, model, _ = trained
    days = ["02/11/2025", "13/11/2025", "14/11/2025", "15/11/2025"]
    rows = pd.DataFrame({"text": "please help", "day": days, "price": "2", "shop": "north"})
    if style == "european":
        assert model.predict(rows)[0] == "autumn cheap"
        return
    if style == "american":
        assert model.predict(rows[:1])[0] == "spring cheap"
    cause = "13/11/2025.*month-first" if style == "american" else "02/11/2025.*two ways"
    with pytest.raises(TermKernelError, match=cause):
        model.predict(rows)
