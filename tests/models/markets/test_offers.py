import numpy as np
import pandas as pd
import pytest

from models.markets.close import closes
from models.markets.offers import OFFER_COLUMNS, offers
from models.runs import chances
from tests.models.markets.quoting import GAMES, at, quote, turn

THREE_BOOKS = [quote("draftkings", 1.8, 2.1), quote("fanduel", 1.9, 2.0), quote("mgm", 1.7, 2.2)]


def offer(quotes, turns=None, *, book="DraftKings", market="moneyline", shopping=False, is_first=True):
    found = offers(turn() if turns is None else turns, pd.DataFrame(quotes), book)
    [row] = found.query("market == @market and shopping == @shopping and is_first == @is_first").itertuples()
    return row


def close(quotes, side="home", price=2.0, known="15:00", market="moneyline", line=np.nan, book="draftkings"):
    bet = {"market": market, "side": side, "line": line, "price": price, "book": book, "price_known_at": at(known)}
    return closes(pd.DataFrame({"game_id": "g"} | bet, index=[41]), pd.DataFrame(quotes), GAMES).loc[41]


def fair(market, line, win, total, **more):
    """A quote with 4% of vig from a book that believes this forecast."""
    first = float(chances(win, total, 9, market, line)[0])
    return quote(more.pop("book"), 1 / (1.04 * first), 1 / (1.04 * (1 - first)), market=market, line=line, **more)


def test_an_agent_gets_its_books_price_and_the_mean_of_all_books_probabilities():
    home, away = offer(THREE_BOOKS), offer(THREE_BOOKS, is_first=False)
    assert (home.book, home.price, home.other_price, away.price) == ("draftkings", 1.8, 2.1, 2.1)
    assert home.market_probability == pytest.approx((2.1 + 2.0 + 2.2) / 3.9 / 3)
    assert away.market_probability == pytest.approx((1.8 + 1.9 + 1.7) / 3.9 / 3)
    assert (home.model_probability, away.model_probability, home.push_probability) == (0.6, 0.4, 0)


def test_the_median_book_stands_in_for_a_book_with_no_price():
    quotes = [quote("a", 1.9, 2.0), quote("b", 1.7, 2.2), quote("c", 1.8, 2.1)]
    assert [offer(quotes, is_first=side).book for side in (True, False)] == ["c", "c"]


def test_a_shopper_takes_each_sides_best_price():
    home, away = (offer(THREE_BOOKS, shopping=True, is_first=side) for side in (True, False))
    assert (home.book, home.price, away.book, away.price) == ("fanduel", 1.9, "mgm", 2.2)


def test_a_shopper_prefers_half_a_run_to_a_cent():
    quotes = [quote("a", 1.92, 1.90, market="total", line=9.0), quote("b", 1.90, 1.92, market="total", line=8.5)]
    over, under = (offer(quotes, market="total", shopping=True, is_first=side) for side in (True, False))
    assert (over.line, over.price, under.line, under.price) == (8.5, 1.90, 9.0, 1.90)


@pytest.mark.parametrize(("market", "lines"), [("total", (8.0, 9.5)), ("run_line", (-1.5, 1.5))])
def test_books_that_agree_at_different_lines_are_converted_before_averaging(market, lines):
    quotes = [fair(market, lines[0], 0.535, 8.82, book="draftkings"), fair(market, lines[1], 0.535, 8.82, book="b")]
    own = offer(quotes, market=market)
    assert own.market_probability == pytest.approx(1 / (1.04 * own.price), abs=1e-4)


def test_the_visitors_handicap_is_the_opposite_of_the_home_clubs():
    quotes = [quote("draftkings", 2.4, 1.6, market="run_line", line=-1.5)]
    home, away = (offer(quotes, market="run_line", is_first=side) for side in (True, False))
    assert (home.line, away.line) == (-1.5, 1.5)
    assert 0.4 < home.model_probability < 0.5
    assert home.model_probability + away.model_probability == pytest.approx(1)


def test_only_each_books_latest_known_quote_counts():
    quotes = [quote("draftkings", 1.5 + n / 10, 2.1, known) for n, known in enumerate(["14:55", "14:57", "15:01"], 2)]
    assert offer(quotes, shopping=True).price == 1.8


def test_a_late_turn_never_gets_an_archives_open():
    opening = pd.DataFrame([quote("sbr", 1.8, 2.1, "22:00", stamp="morning")])
    none = offers(turn("22:45", "late"), opening, "draftkings")
    assert (len(none), list(none)) == (0, OFFER_COLUMNS)


@pytest.mark.parametrize(
    "bad",
    [
        pytest.param(quote("draftkings", 2.5, 1.6, quoted="12:59"), id="stale"),
        pytest.param(quote("draftkings", 2.5, 2.5), id="impossible"),
        pytest.param(quote("draftkings", 2.5, 1.6, known="14:30"), id="missing from the newest fetch"),
    ],
)
def test_a_bad_quote_is_offered_only_when_there_is_no_good_one(bad):
    both = [bad, quote("fanduel", 1.9, 2.0)]
    assert {offer(both).book, offer(both, shopping=True).book} == {"fanduel"}
    assert offer(both).market_probability == pytest.approx(2.0 / 3.9)
    assert offer([bad]).price == 2.5


def test_a_price_from_before_a_change_of_starter_gives_way_to_a_later_one():
    quotes = [quote("draftkings", 2.5, 1.6, "14:55"), quote("fanduel", 1.9, 2.0)]
    assert offer(quotes).book == "draftkings"
    assert offer(quotes, turn(starter_changed_at=at("14:58"))).book == "fanduel"


def test_a_turn_without_a_forecast_still_has_prices():
    quotes = [quote("draftkings", 1.9, 1.9, market="total", line=9.0)]
    over = offer(quotes, turn(home_win_probability=np.nan, expected_total=np.nan), market="total")
    assert np.isnan(over.model_probability)
    assert (over.market_probability, over.push_probability) == (0.5, pytest.approx(0.1, abs=0.01))


def test_a_turn_is_named_by_its_position():
    turns = pd.concat([turn("14:00"), turn("15:00")]).set_axis([8, 5])
    assert offers(turns, pd.DataFrame(THREE_BOOKS), "mgm")["turn"].tolist() == [1] * 4


def test_clv_is_the_expected_return_at_the_mean_closing_probability():
    quotes = [quote("draftkings", 1.8, 2.1, "22:45"), quote("fanduel", 1.7, 2.2, "22:45")]
    assert close(quotes).tolist() == pytest.approx([4.3 / 7.8, 2 * 4.3 / 7.8 - 1, np.nan, 1.8], nan_ok=True)
    assert close(quotes, "away", book="fanduel")[["closing_probability", "closing_price"]].tolist() == pytest.approx(
        [3.5 / 7.8, 2.2]
    )


def test_with_no_move_clv_is_minus_the_vig():
    assert close([quote("draftkings", 1.9, 1.9, "22:30")], price=1.9).clv == pytest.approx(-0.05)


@pytest.mark.parametrize(
    "late",
    [
        pytest.param(quote("draftkings", 1.8, 2.1, "22:29"), id="too early"),
        pytest.param(quote("draftkings", 1.8, 2.1, "23:00", quoted="22:59"), id="in play"),
        pytest.param(quote("draftkings", 1.8, 2.1, "22:50", quoted="20:00"), id="frozen"),
        pytest.param(quote("draftkings", 3.0, 3.0, "22:50"), id="impossible"),
        pytest.param(quote("draftkings", 1.9, 1.9, "22:50", "total", 8.5), id="another market"),
    ],
)
def test_without_a_quote_from_the_last_half_hour_there_is_no_close(late):
    assert close([late]).isna().all()


def test_a_bet_on_the_close_has_no_clv_and_its_own_closing_price():
    found = close([quote("draftkings", 1.8, 2.1, "22:45")], price=1.8, known="22:45")
    assert found.tolist() == pytest.approx([np.nan, np.nan, np.nan, 1.8], nan_ok=True)


def test_a_total_that_moved_is_converted_to_the_bets_line_with_its_pushes():
    found = close([fair("total", 9.5, 0.535, 10.0, book="b", known="22:45")], "over", 1.9, market="total", line=9.0)
    over, push = chances(0.535, 10.0, 9, "total", 9.0)
    assert push > 0.08
    assert found.tolist()[:3] == pytest.approx([over, (1 - push) * (1.9 * over - 1), 9.5], abs=1e-4)


def test_a_run_line_that_flipped_is_converted_at_the_games_own_total():
    quotes = [
        fair(market, line, 0.535, 7.0, book="b", known="22:45") for market, line in [("run_line", 1.5), ("total", 7)]
    ]
    found = close(quotes, "away", market="run_line", line=1.5)
    assert found.closing_probability == pytest.approx(1 - chances(0.535, 7.0, 9, "run_line", -1.5)[0], abs=1e-4)
    assert found.closing_line == -1.5


def test_a_mistyped_total_is_no_close():
    assert close([quote("sbr", 1.9, 1.9, "22:45", "total", 98.0)], "over", market="total", line=9.0).isna().all()


def test_a_skip_with_no_side_has_no_close():
    assert close([quote("draftkings", 1.8, 2.1, "22:45")], side=None).isna().all()


@pytest.mark.parametrize("has_prop", [False, True])
def test_of_two_standing_prices_the_later_is_the_close_whether_or_not_a_prop_is_priced(has_prop):
    stood = {"stood_until": at("23:30")}
    quotes = [quote("draftkings", 1.91, 1.91, "20:00") | stood, quote("draftkings", 1.8, 2.05, "21:00") | stood]
    prop = quote("draftkings", 1.9, 1.9, "22:50", "strikeouts", 5.5) | {"subject": "1"}
    assert close(quotes + [prop] * has_prop).closing_price == 1.8


@pytest.mark.parametrize(
    "retyped",
    [lambda quotes: quotes.astype({"market": object, "book": object}), pd.DataFrame.convert_dtypes],
    ids=["objects", "nullable"],
)
def test_quotes_in_other_types_of_column_give_the_same_offers(retyped):
    quotes = pd.DataFrame([*THREE_BOOKS, quote("odd", 2.1, 1.8), fair("total", 8.5, 0.55, 9.0, book="mgm")])
    found, expected = (offers(turn(), its, "draftkings") for its in (retyped(quotes), quotes))
    numbers = ["line", "price", "model_probability", "market_probability"]
    pd.testing.assert_frame_equal(found[numbers].astype(float), expected[numbers])
