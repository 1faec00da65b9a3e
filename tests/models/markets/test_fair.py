import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

from models.forecasters.market import FORECASTER
from models.markets.fair import limit_price, power_devig
from models.markets.offers import offers
from tests.models.markets.quoting import quote, turn

EVEN = [quote(book, 1.91, 1.91) for book in "abc"]


def shopped(quotes):
    """The first side's best offer, and the second's, as the other books price them."""
    quotes = pd.DataFrame(quotes)
    priced = FORECASTER.priced(
        offers(turn(), quotes, "a"), turn()[["game_id", "window", "moment", "starts_at", "scheduled_innings"]], quotes
    )
    return tuple(priced[priced["shopping"]].itertuples())


@pytest.mark.parametrize(("first", "second"), [(1.05, 15.0), (1.05, 5.1), (2.3, 1.62), (2.0, 2.0), (9.0, 1.06)])
def test_the_power_method_finds_the_power_at_which_the_sides_add_up_to_one(first, second):
    power = brentq(lambda k: first**-k + second**-k - 1, 0.5, 5)
    assert power_devig(first, second) == pytest.approx(first**-power, abs=1e-9)


def test_the_book_that_is_bet_has_no_say_in_its_fair_price():
    home, away = shopped([*EVEN, quote("lagging", 2.06, 1.78)])
    assert (home.book, home.model_probability, home.edge_before_trust) == ("lagging", 0.5, pytest.approx(0.03))
    assert (away.book, away.model_probability) == ("a", pytest.approx((1 + power_devig(1.78, 2.06)) / 3))


@pytest.mark.parametrize(
    "third",
    [
        quote("c", 1.91, 1.91, quoted="12:00"),
        quote("c", 1.4, 3.0),
        quote("c", 1.91, 1.91, known="15:01"),
        quote("kalshi", 1.91, 1.91) | {"first_size_cents": 50_000, "second_size_cents": 50_000},
    ],
    ids=["stale", "contradicted", "later", "an exchange"],
)
def test_it_takes_three_other_books_with_good_prices(third):
    home, _ = shopped([*EVEN[:2], third, quote("lagging", 2.06, 1.78)])
    assert np.isnan(home.model_probability)


def totals(line, books, over=1.91, under=1.91):
    return [quote(book, over, under, market="total", line=line) for book in books]


def test_books_at_the_bets_own_line_decide_where_there_are_enough():
    over, _ = shopped(totals(8.5, "abc") + totals(9, "de", 2.0, 1.83) + totals(8.5, "z", 2.06, 1.78))
    assert (over.book, over.model_probability) == ("z", 0.5)


def test_other_lines_are_read_for_a_game_but_never_for_a_subject():
    quotes = totals(9, "abc") + totals(8.5, "z")
    over, _ = shopped(quotes)
    assert over.book == "z" and 0.53 < over.model_probability < 0.56  # about one game in eleven has nine runs
    assert np.isnan(shopped([each | {"subject": "CHC"} for each in quotes])[0].model_probability)


def test_a_run_line_is_priced_for_each_side_at_its_own_handicap():
    quotes = [quote(book, 2.4, 1.6, market="run_line", line=-1.5) for book in "abcd"]
    home, away = shopped(quotes)
    assert [home.model_probability, away.model_probability] == pytest.approx(power_devig([2.4, 1.6], [1.6, 2.4]))


def test_the_limit_price_allows_for_pushes_and_is_never_rounded_to_a_worse_one():
    assert limit_price(0.5, 0.1, 0.018) == pytest.approx(2.04)
    assert limit_price(0.55, 0, 0) == pytest.approx(1 + 100 / 122)  # -122.2 breaks even, and -123 does not
