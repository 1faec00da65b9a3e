"""The kinds of array that prices, stakes and moments travel in."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Moments = NDArray[np.datetime64]

INSTANT = timedelta(microseconds=1)  # the least by which two moments differ


def moments(values: Any) -> Moments:
    """Days or moments as NumPy holds them: UTC, with no zone."""
    if isinstance(values, pd.Series) and isinstance(values.array, pd.arrays.DatetimeArray):
        return values.to_numpy("datetime64[us]")
    return pd.DatetimeIndex(pd.to_datetime(values, utc=True, cache=False)).tz_localize(None).to_numpy("datetime64[us]")


def group_numbers(*columns: Any) -> NDArray[np.intp]:
    """For each row, a number from zero up that it shares with those that equal it. Missing values are equal."""
    numbers = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        codes, distinct = pd.factorize(getattr(column, "array", column), use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(distinct) + codes)[0]
    return numbers


def among(texts: pd.Series, wanted: Any) -> pd.Series:
    """`texts.isin(wanted)`, for which pandas would make a Python object of each one that is wanted."""
    found = pc.is_in(pa.array(texts, pa.large_string()), pa.array(pd.Series(wanted, dtype="str"), pa.large_string()))
    return pd.Series(np.asarray(found, bool), texts.index)
