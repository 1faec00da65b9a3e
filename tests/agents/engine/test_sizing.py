import numpy as np
import pytest

from agents.custom import Pick
from agents.engine.sizing import full_kelly
from tests.agents.boards import agent, bankrolls_of, decided, reasons, stakes, turn


@pytest.mark.parametrize(
    ("fields", "money", "cents"),
    [
        ({"stake": 12.34}, {"bankroll_cents": 150_000, "losing_streak": 2}, 1234),
        ({"stake": 1.15}, {}, 115),
        ({"stake": 1}, {}, 100),
        ({"sizing": "share", "share": 0.015}, {"bankroll_cents": 123_456}, 1851),
        ({"sizing": "share", "share": 0.009}, {}, 900),
        ({"sizing": "share", "share": 0.01}, {"open_cents": 50_000, "staked_cents": 5000}, 1000),
        # 55% at evens is a full Kelly of 10%.
        ({"sizing": "kelly", "kelly": 0.25}, {}, 2500),
        ({"sizing": "kelly", "kelly": 0.25}, {"bankroll_cents": 80_000, "losing_streak": 3}, 2000),
        ({"sizing": "kelly", "kelly": 1.0, "stake_cap": 0.03}, {}, 3000),
        ({"sizing": "kelly", "kelly": 0.25}, {"staked_cents": 19_000}, 1000),
        ({"sizing": "kelly", "kelly": 0.25}, {"staked_cents": 19_900}, 100),
        ({"sizing": "progression", "stake": 8}, {}, 800),
        ({"sizing": "progression", "stake": 8}, {"losing_streak": 2}, 1800),
        ({"sizing": "progression", "stake": 8}, {"losing_streak": 9}, 2700),
        ({"sizing": "progression", "stake": 8, "step": 2, "max_steps": 5}, {"losing_streak": 9}, 5000),
    ],
)
def test_each_rule_stakes_whole_cents_from_the_opening_bankroll(fields, money, cents):
    assert stakes(agent(**fields), turn(), bankrolls=bankrolls_of(**money)) == [cents]


def test_full_kelly_is_the_edge_over_the_odds_and_never_negative():
    assert full_kelly(np.array([0.4, 0.7, 0.3]), np.array([3.0, 1.5, 3.0])) == pytest.approx([0.1, 0.1, 0])


def test_kelly_fills_the_day_in_order_of_edge_and_is_then_refused_by_name():
    bettor, games = agent(sizing="kelly", kelly=0.25, daily_cap=0.05), [turn(0.55), turn(0.56), turn(0.54)]
    assert stakes(bettor, *games) == [2000, 3000, 0]
    assert reasons(bettor, *games) == ["pick", "pick", "daily_cap"]
    assert decided(bettor, *games).asked_cents.tolist() == [[2500, 3000, 2000]]


@pytest.mark.parametrize("fields", [{}, {"sizing": "share"}, {"sizing": "progression"}])
def test_other_rules_are_not_shrunk_to_fit_the_day(fields):
    assert reasons(agent(**fields), turn(), bankrolls=bankrolls_of(staked_cents=19_500)) == ["daily_cap"]


def test_a_stake_under_a_dollar_is_a_skip():
    assert reasons(agent(sizing="share"), turn(), bankrolls=bankrolls_of(bankroll_cents=9999)) == ["stake_too_small"]
    assert reasons(agent(sizing="kelly", min_edge=-1), turn(0.48)) == ["stake_too_small"]


def test_a_stake_that_came_with_a_pick_is_taken_whole_or_refused():
    outsider = agent(outside=True, sizing="kelly", kelly=0.25, daily_cap=0.06)
    picks = {(0, 0): Pick("home", stake=51), (0, 1): Pick("home", stake=45.5), (0, 2): Pick("home", stake=20)}
    games = turn(0.58), turn(0.57), turn(0.56), turn(0.55)
    picks[0, 3] = Pick("home")
    assert reasons(outsider, *games, picks=picks) == ["stake_cap", "pick", "daily_cap", "pick"]
    assert stakes(outsider, *games, picks=picks) == [0, 4550, 0, 1450]
    assert decided(outsider, *games, picks=picks).asked_cents.tolist() == [[5100, 4550, 2000, 2500]]


def test_a_named_pick_needs_no_edge():
    assert stakes(agent(outside=True), turn(0.55), picks={(0, 0): Pick("away")}) == [1000]
