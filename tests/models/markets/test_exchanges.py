import pandas as pd
import pytest

from models.markets.looks import look_moments
from models.markets.offers import judged_quotes, offers
from tests.models.markets.quoting import at, quote, turn
from tests.models.markets.test_offers import THREE_BOOKS, close, offer


def exchange(first=1.95, second=1.98, sizes=(50_000, 20_000), **more):
    return quote("kalshi", first, second, **more) | {"first_size_cents": sizes[0], "second_size_cents": sizes[1]}


@pytest.mark.parametrize("known", ["15:00", "15:30"], ids=["fetched together", "fetched later"])
@pytest.mark.parametrize("books", [THREE_BOOKS, THREE_BOOKS[1:], THREE_BOOKS[2:]], ids=len)
def test_beside_books_an_exchange_changes_nothing_for_an_agent_that_does_not_shop(books, known):
    def at_its_book(quotes):
        return offers(turn("15:30"), pd.DataFrame(quotes), "draftkings").query("not shopping")

    for prices in [(1.95, 1.98), (2.6, 1.56)]:
        pd.testing.assert_frame_equal(at_its_book([*books, exchange(*prices, known=known)]), at_its_book(books))


def test_a_shopper_takes_an_exchanges_better_price_only_if_it_is_deep_fresh_and_believable():
    def bought(its, books=THREE_BOOKS):
        return offer([*books, its], shopping=True)

    assert (bought(exchange()).book, bought(exchange()).size_cents) == ("kalshi", 50_000)
    assert bought(exchange(sizes=(9_999, 50_000))).book == "fanduel"
    assert bought(exchange(known="14:00")).book == "fanduel"
    assert offer([*THREE_BOOKS, exchange(known="16:00")], turn("16:00"), shopping=True).book == "fanduel"
    assert bought(exchange(2.6, 1.56)).book == "fanduel"
    judged = judged_quotes(turn(), pd.DataFrame([THREE_BOOKS[0], exchange(2.6, 1.56)]))
    assert dict(zip(judged["book"], judged["is_contradicted"], strict=True)) == {"draftkings": False, "kalshi": True}


def test_a_pitchers_ladder_is_shopped_at_the_books_line():
    his = {"subject": "1", "market": "strikeouts"}
    ladder = [exchange(2.05, 1.88, line=4.5) | his, exchange(1.62, 2.45, line=3.5) | his]
    bought = offer([quote("mgm", 1.55, 2.35, line=3.5) | his, *ladder], market="strikeouts", shopping=True)
    assert (bought.book, bought.line, bought.market_probability) == ("kalshi", 3.5, pytest.approx(2.35 / 3.9))


def test_alone_an_exchange_is_the_market_but_does_not_use_up_a_morning_too_early():
    alone = offer([exchange()], is_first=False)
    assert (alone.price, alone.size_cents, alone.market_probability) == (1.98, 20_000, pytest.approx(1.95 / 3.93))
    assert offers(turn(starters_announced=False), pd.DataFrame([exchange()]), "").empty
    assert offers(turn(), pd.DataFrame([exchange(sizes=(200, 50_000))]), "").empty
    assert offer([exchange(sizes=(200, 50_000), known="22:00")], turn("22:00", "late")).size_cents == 200


def test_the_close_is_the_books_and_an_exchanges_only_without_them():
    book, its = quote("draftkings", 1.8, 2.1, "22:45"), exchange(known="22:59")
    assert close([book, its]).closing_probability == pytest.approx(2.1 / 3.9)
    assert close([its]).closing_probability == pytest.approx(1.98 / 3.93)


def test_an_exchanges_hours_do_not_draw_a_backtest_away_from_the_books_looks():
    hours = [exchange(known="16:00"), exchange(known="17:00")]
    assert look_moments(turn(), pd.DataFrame(hours)).item() == at("16:00")
    assert look_moments(turn(), pd.DataFrame([*hours, quote("mgm", 1.8, 2.1, "16:55")])).item() == at("16:55")
