"""One language for filters, lessons and searches."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.conditions import holds, parts_of
from agents.engine.columns import COLUMNS, board_traits, board_values, check_condition
from memory.bets import Bets, prospects
from memory.lessons.rule import Rule
from models.markets.moves import price_moves
from tests.agents.boards import FIRST_PITCH, MORNING, agent, board_of, reasons, turn

VALUES = {"x": np.array([1, 2, 3, np.nan], np.float32), "y": np.array([3, 2, 0, 1], np.float32)}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("x > 1 AND\n y>=+02.", "0100"),
        ("x = 1 or x == 3 and y = 0", "1010"),
        ("(x = 1 or x = 3) and y = 0", "0010"),
        ("not x > 1", "1000"),
        ("not (x > 1 and y > 0)", "1010"),
        ("x != 2", "1011"),
        ("1 < x <= 3", "0110"),
        ("x − y * 2 > -3", "0110"),
        ("x / y > .5", "0100"),
        ("x / 10 = 0.1", "1000"),
    ],
)
def test_a_condition_means_what_it_says_in_any_spelling(condition, expected):
    again = " and ".join(f"({part})" for part in parts_of(condition))
    for text in (condition, again):
        assert "".join(str(int(passed)) for passed in holds(text, VALUES.get)) == expected


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("__import__('os').getcwd() > 1", "can't read '.'"),
        ("abs(own_form) > 1", "as a number"),
        ("price ** 9 > 1", "can't read"),
        ("own_form", "as true or false"),
        ("edge > 3%", "Write 5% as 0.05"),
        ("price > +150", "a price is decimal"),
        ("price > 2 # or not", "can't read '#'"),
        ("own_club = 'Chicago'", "is not one club"),
        ("price = 'NYY'", "as a number"),
        ("1 < 2", "names nothing"),
        ("over", "a moneyline bet has no 'over'"),
        ("own_starter_age > 30", "only an agent's filter"),
        ("-" * 400 + "price > 1", "nested at most"),
        ("(" * 240 + "home" + ")" * 240, "can't read"),
        ("home or " * 70 + "away", "at most 500 characters"),
    ],
)
def test_what_is_not_in_the_language_is_refused_with_the_reason(condition, said):
    with pytest.raises(ValueError, match=said):
        check_condition(condition, "moneyline")


PIECES = "price late home own_club 'NYY' '' and or not in is if ( ) - + * / < = != 0 1e308 1e999 . \0 é".split()


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map(" ".join)))
def test_any_text_is_a_condition_or_a_refusal(text):
    try:
        rule = Rule(condition=[text], action="skip")
    except ValueError:
        return
    with np.errstate(all="ignore"):
        assert rule.fits(dict.fromkeys(COLUMNS, np.array([True, False]))).shape == (2,)
    assert Rule.model_validate(rule.model_dump()) == rule


@pytest.mark.parametrize(
    ("condition", "fits"),
    [
        ("opp_bullpen_tired > 0.5", True),
        ("opp_bullpen_tired_share > 0.5", True),
        ("own_bullpen_tired > 0.5", False),
        ("home and underdog and not late", True),
        ("away or favourite", False),
        ("own_club = 'Cubs' and opp_club != 'NYY' and away_club = 'CIN'", True),
        ("price = 2 and 0.09 < edge < 0.11 and month = 6", True),
        ("move < -0.02", False),
        ("move > 0.02 and total_move = -0.5", True),
    ],
)
def test_a_filter_and_a_lesson_read_a_condition_alike(condition, fits):
    tired = {"home_bullpen_tired_share": 0.1, "away_bullpen_tired_share": 0.6}
    game = turn(features=tired, home_move=0.03, total_move=-0.5)
    assert reasons(agent(filter=condition), game) == ["pick" if fits else "filtered"]
    board = board_of(game)
    bets = Bets(prospects(agent(), board, board_traits(board)))
    assert Rule(condition=[condition], action="skip").fits(bets).tolist() == [fits]


def test_every_name_has_values_and_the_line_is_the_backed_sides():
    board = board_of(turn(market="run_line", line=-1.5))
    values = board_values(board, "run_line", board.prices("run_line", False), np.zeros((2, 1)))
    assert all(np.broadcast_to(values(name), (2, 1)).size for name in COLUMNS)
    assert holds("line = 1.5", values).tolist() == [[False], [True]]


def test_a_lesson_that_was_stored_as_records_is_the_same_rule():
    parts = [("own_club", "=", 112.0), ("price", "<", 1 + 100 / 180), ("wind_out", "<=", -10.0)]
    records = [dict(zip(("column", "comparison", "value"), part, strict=True)) for part in parts]
    written = Rule(condition=[f"wind_out_kph <= -10 and own_club = 'CHC' and price < {1 + 100 / 180}"], action="skip")
    assert Rule.as_stored({"condition": records, "action": "skip", "amount": 0.0}) == written


def test_a_move_is_each_books_own_and_only_up_to_the_moment():
    hour = pd.Timedelta(hours=1)
    quotes = pd.DataFrame(
        [
            ("a", "moneyline", np.nan, 1.9, 1.9, MORNING),
            ("a", "total", 8.5, 1.9, 1.9, MORNING),
            ("b", "moneyline", np.nan, 3.0, 1.4, MORNING + hour),
            ("a", "moneyline", np.nan, 1.6, 2.4, MORNING + hour),
            ("a", "total", 8.0, 1.9, 1.9, MORNING + 2 * hour),
            ("a", "moneyline", np.nan, 1.1, 8.0, FIRST_PITCH),
        ],
        columns=["book", "market", "line", "first_price", "second_price", "known_at"],
    ).assign(game_id="g")
    moments = [MORNING, MORNING + hour, FIRST_PITCH]
    turns = pd.DataFrame({"game_id": "g", "moment": moments, "starts_at": FIRST_PITCH}, index=[5, 6, 7])
    expected = [[np.nan, np.nan], [0.1, np.nan], [0.1, -0.5]]
    np.testing.assert_allclose(price_moves(turns, quotes)[["home_move", "total_move"]], expected)
    assert price_moves(turns, quotes[:0]).isna().all(axis=None)
