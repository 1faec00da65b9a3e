import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.markets.prices import american_text, book_key, devig, expected_return, from_american, is_possible, vig


@pytest.mark.parametrize(
    ("american", "price"),
    [(150, 2.5), (-200, 1.5), (100, 2.0), (-100, 2.0), (101, 2.01), (-125, 1.8), (-219.5, 1.455581), (1400, 15.0)],
)
def test_an_american_price_becomes_decimal_odds(american, price):
    assert from_american(american) == pytest.approx(price)


@pytest.mark.parametrize("number", [0, 1.91, 99.5, -99.5, -1, np.nan])
def test_a_number_that_is_no_american_price_is_not_read_as_one(number):
    assert np.isnan(from_american(number))


@pytest.mark.parametrize(
    ("price", "text"),
    [(2.5, "+150"), (1.5, "−200"), (1.926, "−108"), (2.0, "+100"), (1.999, "+100"), (1.99, "−101"), (1.01, "−10000")],
)
def test_a_price_is_written_as_a_bettor_would(price, text):
    assert american_text(price) == text


@pytest.mark.parametrize("price", [None, np.nan, np.inf, 1.0, 0.5, -110])
def test_what_is_no_price_is_written_as_nothing(price):
    assert american_text(price) == ""


@given(st.integers(101, 5000), st.sampled_from([1, -1]))
def test_an_american_price_survives_the_round_trip(size, sign):
    assert american_text(from_american(sign * size)) == f"{'+' if sign > 0 else '−'}{size}"


def test_the_vig_comes_off_both_sides_in_proportion():
    # -150 implies 0.6 and +125 implies 4/9: together 47/45.
    assert vig(5 / 3, 2.25) == pytest.approx(2 / 45)
    assert devig(5 / 3, 2.25) == pytest.approx(27 / 47)
    assert devig(2.25, 5 / 3) == pytest.approx(20 / 47)


@given(st.floats(0.1, 0.9), st.floats(0, 0.1))
def test_devigging_recovers_the_probability_that_a_book_marked_up(probability, markup):
    first, second = 1 / (probability * (1 + markup)), 1 / ((1 - probability) * (1 + markup))
    assert devig(first, second) == pytest.approx(probability)


@pytest.mark.parametrize(
    ("first", "second"),
    [(1.909, 1.909), (2.0, 2.0), (1.05, 12.0), (1.06, 15.0), (1.74, 1.74), (2.001, 2.002), (2 / 1.15, 2 / 1.15)],
)
def test_prices_that_a_book_could_offer_are_possible(first, second):
    assert is_possible(first, second)
    assert is_possible(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param(1.049, 12.0, id="too short"),
        pytest.param(1.06, 15.1, id="too long"),
        pytest.param(2.003, 2.003, id="both sides win"),
        pytest.param(1.738, 1.738, id="too much vig"),
        pytest.param(-110, -110, id="American odds read as decimal"),
        pytest.param(150, 1.6, id="one American price read as decimal"),
        pytest.param(np.nan, 1.9, id="missing"),
        pytest.param(0.0, 1.9, id="zero"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_prices_that_no_book_could_offer_are_not_possible(first, second):
    assert not is_possible(first, second)
    assert not is_possible(second, first)


def test_a_push_returns_the_stake():
    assert expected_return(0.55, 0.0, 2.0) == pytest.approx(0.10)
    # Of 100 bets 20 push, 48 win 1.5 each and 32 lose 1.
    assert expected_return(0.6, 0.2, 2.5) == pytest.approx((48 * 1.5 - 32) / 100)


@pytest.mark.parametrize(
    ("name", "key"),
    [("DraftKings", "draftkings"), (" Draft Kings ", "draftkings"), ("Bet365", "bet365"), ("espn_bet", "espnbet")],
)
def test_a_book_has_one_key_however_it_is_spelled(name, key):
    assert book_key(name) == key


def test_a_series_comes_back_as_a_series_on_the_same_index():
    american = pd.Series([150, -200, 50], index=[7, 8, 9])
    prices = from_american(american)
    pd.testing.assert_series_equal(prices, pd.Series([2.5, 1.5, np.nan], index=[7, 8, 9]))
    assert american_text(prices).to_dict() == {7: "+150", 8: "−200", 9: ""}
    assert is_possible(prices, pd.Series([1.6, 1.6, 1.6], index=[7, 8, 9])).to_dict() == {7: True, 8: False, 9: False}
    assert book_key(pd.Series(["Fan Duel"], index=[3])).to_dict() == {3: "fanduel"}
