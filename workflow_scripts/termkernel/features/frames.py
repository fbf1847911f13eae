"""Rows with fields as a DataFrame, each column with the type of its kind."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from termkernel.data.fields import VECTOR_TYPE, Field, Value


def frame_of(fields: Sequence[Field], rows: Sequence[Mapping[str, Value]]) -> pd.DataFrame:
    """A missing text is empty, and any other missing value is pandas' own."""
    return pd.DataFrame(
        {field.name: _column(field.kind, [row.get(field.name) for row in rows]) for field in fields}
    )


def _column(kind: str, values: list[Any]) -> pd.Series:
    if kind == "text":
        return pd.Series([value or "" for value in values], dtype=object)
    if kind == "number":
        return pd.Series(values, dtype=float)
    if kind == "date":
        seconds = (pd.Series(values, dtype=float) * 86_400).round()
        return pd.to_datetime(seconds, unit="s")
    if kind == "vector":
        values = [value and np.frombuffer(value, VECTOR_TYPE) for value in values]
    return pd.Series([np.nan if value is None else value for value in values], dtype=object)
