"""The kinds of array that prices, stakes and moments travel in."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Moments = NDArray[np.datetime64]

INSTANT = timedelta(microseconds=1)  # the least by which two moments differ


def moments(values: Any) -> Moments:
    """Days or moments as NumPy holds them: UTC, with no zone."""
    return pd.DatetimeIndex(pd.to_datetime(values, utc=True, cache=False)).tz_localize(None).to_numpy("datetime64[us]")
