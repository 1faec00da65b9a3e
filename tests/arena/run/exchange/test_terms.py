from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from agents.engine.grading import profit_cents
from arena.run.exchange.terms import stakes

PRICES, CENTS = st.floats(1.05, 4), st.integers(100, 20_000)


@given(PRICES, PRICES, CENTS, CENTS, st.integers())
def test_a_match_beats_both_limits_and_each_side_wins_the_others_stake(one, other, most_one, most_other, seed):
    if found := stakes((one, other), (most_one, most_other), Random(seed)):
        ours, theirs = found
        assert 100 <= ours <= most_one and 100 <= theirs <= most_other
        assert ours == most_one or theirs == most_other
        assert 1 + theirs / ours > one and 1 + ours / theirs > other
        assert profit_cents(ours, (1 + theirs / ours) - 1) == theirs
    else:
        assert 1 / one + 1 / other < 1.02 or min(most_one, most_other) < 2100


def test_the_price_is_spread_over_the_overlap_and_is_never_its_middle():
    dice = Random(1)
    found = [stakes((1 / 0.6, 1 / 0.5), (5000, 5000), dice) for _ in range(2000)]
    shares = np.array([ours / (ours + theirs) for ours, theirs in found])
    assert np.histogram(shares, 5, (0.5, 0.6))[0].min() > 330 and np.abs(shares - 0.55).min() > 0.0009


def test_limits_that_only_touch_are_not_matched_since_the_price_would_be_both():
    assert stakes((2.0, 2.0), (1000, 1000), Random(0)) is None
