import pandas as pd
import pytest

from models.markets.close import closing_quotes
from models.markets.consensus import home_chances
from models.markets.offers import judged_quotes, offers
from models.markets.price_record import market_looks
from tests.models.markets.quoting import GAMES, quote, turn

# A 60% favourite, who covers a run and a half 41% of the time.
HOME, AWAY = 1.6, 2.4
RUN_LINE = {"first": 2.35, "second": 1.63, "market": "run_line", "line": -1.5}
OTHER_RUN_LINE = {"first": 1.63, "second": 2.35, "market": "run_line", "line": 1.5}


def set_aside(*rows):
    judged = judged_quotes(turn(), pd.DataFrame(rows)).query("is_contradicted")
    return sorted(judged["book"] + " " + judged["market"])


def crowd(first=HOME, second=AWAY, **columns):
    return [quote(book, first, second, **columns) for book in "abc"]


def test_a_book_with_its_sides_swapped_is_not_offered_and_joins_no_mean():
    quotes = pd.DataFrame(
        [row for known in ("15:00", "22:45") for row in (*crowd(known=known), quote("dk", AWAY, HOME, known))]
    )
    offered = offers(turn(), quotes, "dk")
    assert offered["price"].tolist() == [HOME, AWAY] * 2 and not offered["is_contradicted"].any()
    assert offered["market_probability"].tolist() == pytest.approx([0.6, 0.4] * 2)
    assert offered["edge_before_trust"].tolist() == pytest.approx([-0.04] * 4)
    assert market_looks(turn(), quotes)["home_price_probability"].tolist() == pytest.approx([0.6])
    assert home_chances(closing_quotes(quotes, GAMES)).tolist() == pytest.approx([0.6])


def test_an_honest_outlier_survives_and_a_smaller_gap_that_is_a_swap_does_not():
    assert set_aside(*crowd(), quote("dk", 1.7, 2.19)) == []
    assert set_aside(*crowd(1.86, 2.0), quote("dk", 2.0, 1.86)) == ["dk moneyline"]


def test_a_run_line_or_a_total_far_from_the_other_books_is_set_aside():
    totals = [
        quote(book, 1.9, 1.9, market="total", line=line) for book, line in zip("abcd", (9, 9, 8.5, 7), strict=True)
    ]
    assert set_aside(*totals, *crowd(**RUN_LINE), quote("d", **OTHER_RUN_LINE)) == ["d run_line", "d total"]


def test_a_total_with_its_over_and_under_swapped_is_set_aside():
    total = {"market": "total", "line": 8.5}
    assert set_aside(*crowd(1.8, 2.05, **total), quote("d", 2.05, 1.8, **total)) == ["d total"]


@pytest.mark.parametrize("swapped", ["bc", "abc"])
def test_books_that_are_swapped_together_are_told_by_their_run_lines(swapped):
    earlier = [*crowd(known="12:00"), *crowd(known="12:00", **RUN_LINE)]
    moneylines = [quote(book, *((AWAY, HOME) if book in swapped else (HOME, AWAY))) for book in "abc"]
    assert set_aside(*earlier, *moneylines, *crowd(**RUN_LINE)) == [f"{book} moneyline" for book in "abc"]
    assert set_aside(*earlier, *crowd(AWAY, HOME), *crowd(**OTHER_RUN_LINE)) == []


def test_of_two_books_that_disagree_only_one_that_its_run_line_bears_out_is_kept():
    pair = quote("a", HOME, AWAY), quote("b", AWAY, HOME)
    assert set_aside(*pair) == ["a moneyline", "b moneyline"]
    assert set_aside(*pair, quote("a", **RUN_LINE), quote("b", **RUN_LINE)) == ["b moneyline", "b run_line"]


EARLIER = [quote("a", HOME, AWAY, "12:00"), quote("a", known="12:00", **RUN_LINE)]


@pytest.mark.parametrize(
    ("rows", "markets"),
    [
        ([quote("a", AWAY, HOME), quote("a", **RUN_LINE)], ["moneyline", "run_line"]),
        ([*EARLIER, quote("a", AWAY, HOME), quote("a", **RUN_LINE)], ["moneyline"]),
        ([*EARLIER, quote("a", HOME, AWAY), quote("a", **OTHER_RUN_LINE)], ["run_line"]),
        ([EARLIER[0], quote("a", AWAY, HOME)], ["moneyline"]),
        # Swapped all day, so that its earlier price is no witness for it.
        (
            [quote("a", AWAY, HOME, "12:00"), EARLIER[1], quote("a", AWAY, HOME), quote("a", **RUN_LINE)],
            ["moneyline", "run_line"],
        ),
        # The ace is scratched, and the favourite falls to 50%.
        ([*EARLIER, quote("a", 1.91, 1.91), quote("a", 2.95, 1.42, market="run_line", line=-1.5)], []),
        ([EARLIER[0], quote("a", 1.91, 1.91)], []),
    ],
)
def test_a_lone_book_is_held_against_its_own_run_line_and_earlier_price(rows, markets):
    assert set_aside(*rows) == [f"a {market}" for market in markets]


def test_a_market_with_only_a_contradicted_price_is_offered_for_the_rail_to_name_and_has_no_close():
    quotes = pd.DataFrame([*EARLIER, quote("a", AWAY, HOME, "22:45"), quote("a", known="22:45", **RUN_LINE)])
    offered = offers(turn("22:45", "late"), quotes, "a")
    assert offered.groupby("market")["is_contradicted"].all().to_dict() == {"moneyline": True, "run_line": False}
    assert closing_quotes(quotes, GAMES)["market"].tolist() == ["run_line"]
