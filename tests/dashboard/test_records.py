"""A chart's caption says only what the chart shows."""

import pandas as pd
import pytest

from dashboard.records import band_drift


@pytest.mark.parametrize(("middle", "words"), [(960, "It sinks"), (1000, "leaves out the vig"), (1040, "It rises")])
def test_the_band_of_luck_is_said_to_go_the_way_that_it_does(middle, words):
    own = pd.DataFrame({"back_calculated": False, "luck_low": [1000, middle - 90], "luck_high": [1000, middle + 90]})
    assert words in band_drift(own)
