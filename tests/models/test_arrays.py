from datetime import date

import pandas as pd
import pytest

from models.arrays import moments


@pytest.mark.parametrize("dtype", [object, "datetime64[s]", "date32[pyarrow]"])
def test_days_are_the_same_moments_in_any_type_of_column(dtype):
    days = pd.Series([date(2025, 6, 1), None], dtype=dtype)
    assert moments(days).astype(str).tolist() == ["2025-06-01T00:00:00.000000", "NaT"]
