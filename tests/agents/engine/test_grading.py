import numpy as np
import pandas as pd
import pytest

from agents.engine.grading import grade_bets
from tests.agents.boards import result

HOME, AWAY = ("moneyline", "home", np.nan), ("moneyline", "away", np.nan)
RAINED = {"is_shortened": True, "innings": 6}


def graded(bet, game, price=1.91, stake_cents=1000):
    bets = pd.DataFrame(
        [("g0", *bet, price, stake_cents)], columns="game_id market side line price stake_cents".split()
    )
    return tuple(grade_bets(bets, pd.DataFrame([result(**game)])).iloc[0])


@pytest.mark.parametrize(
    ("bet", "game", "outcome"),
    [
        # Unless it says otherwise, the home club won 5-3 in nine innings.
        (HOME, {}, "won"),
        (AWAY, {}, "lost"),
        (AWAY, {"away_runs": 6, "innings": 13}, "won"),
        (HOME, {"away_runs": 6}, "lost"),
        (HOME, {"away_runs": 5}, "push"),
        (("run_line", "home", -1.5), {}, "won"),
        (("run_line", "home", -1.5), {"home_runs": 4}, "lost"),
        (("run_line", "away", 1.5), {"home_runs": 4}, "won"),
        (("run_line", "away", 1.5), {}, "lost"),
        (("run_line", "away", 2.0), {}, "push"),
        (("run_line", "home", -1.5), {"innings": 7, "scheduled_innings": 7}, "won"),
        (("total", "over", 7.5), {}, "won"),
        (("total", "under", 7.5), {}, "lost"),
        (("total", "under", 8.5), {}, "won"),
        (("total", "over", 8.5), {}, "lost"),
        (("total", "over", 8.0), {}, "push"),
        (("total", "under", 8.0), {}, "push"),
        (HOME, {"status": "postponed"}, "void"),
        (("total", "over", 7.5), {"status": "cancelled"}, "void"),
        (HOME, {"days_taken": 1}, "won"),
        (HOME, {"days_taken": 2}, "void"),
        (HOME, RAINED, "won"),
        (AWAY, RAINED | {"innings": 5}, "lost"),
        (HOME, RAINED | {"innings": None}, "won"),
        (HOME, RAINED | {"innings": 4}, "void"),
        (HOME, RAINED | {"away_runs": 5}, "push"),
        (("run_line", "home", -1.5), RAINED, "void"),
        (("total", "over", 7.5), RAINED, "won"),
        (("total", "under", 7.5), RAINED, "lost"),
        (("total", "over", 8.0), RAINED, "void"),
        (("total", "under", 8.5), RAINED, "void"),
    ],
)
def test_the_house_rules(bet, game, outcome):
    assert graded(bet, game) == (outcome, {"won": 910, "lost": -1000}.get(outcome, 0))


@pytest.mark.parametrize(
    ("bet", "game"),
    [
        (HOME, {"status": "scheduled"}),
        (HOME, {"status": "live", "is_shortened": True, "innings": 3}),
        (HOME, {"status": "suspended"}),
        (HOME, {"game_id": "another"}),
        (("moneyline", None, np.nan), {}),
        (("moneyline", None, np.nan), {"status": "postponed"}),
        (("total", "over", np.nan), {}),
        (("moneyline", "draw", np.nan), {}),
    ],
)
def test_an_open_bet_or_one_with_no_side_has_no_outcome(bet, game):
    assert all(map(pd.isna, graded(bet, game)))


@pytest.mark.parametrize(
    ("price", "stake_cents", "profit"),
    [(1 + 100 / 110, 1000, 909), (1 + 100 / 108, 2100, 1944), (2.15, 110, 127), (1.5, 101, 51), (2.5, 0, 0)],
)
def test_a_win_is_paid_to_the_nearest_cent_and_a_half_goes_to_the_bettor(price, stake_cents, profit):
    assert graded(HOME, {}, price, stake_cents) == ("won", profit)


def test_each_game_of_a_doubleheader_grades_its_own_bets_on_the_bets_index():
    results = pd.DataFrame([result("day-1", 1, 0), result("day-2", 0, 1)])
    bet = {"market": "moneyline", "side": "home", "line": None, "price": 2.5, "stake_cents": 200}
    grades = grade_bets(pd.DataFrame({"game_id": ["day-2", "day-1", "day-2"]} | bet, [7, 3, 5]), results)
    assert grades.profit_cents.to_dict() == {7: -200, 3: 300, 5: -200}
    assert grades.dtypes["profit_cents"] == "Int64"
    assert grades.columns.tolist() == ["outcome", "profit_cents"]
