import numpy as np
import pytest

from tests.agents.boards import agent, decided, turn

# The market has the home club at 50%, with a vig of 4%.
PRICES = (1 / 0.52, 1 / 0.52)


def decides_now(model, close_mean, close_spread=0.005, belief_has_skill=True, **fields):
    belief = {"close_mean": close_mean, "close_spread": close_spread, "belief_has_skill": belief_has_skill}
    return decided(agent(window="anticipate", **fields), turn(model, PRICES, **belief)).decided.item()


@pytest.mark.parametrize(
    ("model", "close_mean", "now"), [(0.56, 0.52, True), (0.56, 0.48, False), (0.44, 0.48, True), (0.44, 0.52, False)]
)
def test_it_bets_now_if_the_line_should_move_its_way_and_waits_if_the_price_should_improve(model, close_mean, now):
    assert decides_now(model, close_mean) is now


def test_it_bets_now_while_the_belief_is_no_better_than_a_coin_or_is_missing():
    assert decides_now(0.56, 0.48, belief_has_skill=False)
    assert decides_now(0.56, np.nan)


def test_a_thin_edge_waits_when_the_line_is_lively_because_it_can_then_pass():
    # Now is worth 2.9%. A close that is 5 points either way offers about 14% or, on the other side, nothing.
    assert decides_now(0.535, 0.503, close_spread=0.001)
    assert not decides_now(0.535, 0.503, close_spread=0.04)


def test_with_no_bet_now_it_waits_only_if_one_could_appear():
    assert not decides_now(0.52, 0.5, close_spread=0.02)
    assert decides_now(0.5, 0.5, close_spread=0.002)


def test_it_does_not_wait_for_a_price_that_its_own_rules_would_turn_down():
    assert decides_now(0.56, 0.48, max_price=1.93)


def test_the_late_window_decides_whatever_the_belief():
    late = turn(0.56, PRICES, window="late", close_mean=0.48, close_spread=0.005, belief_has_skill=True)
    assert decided(agent(window="anticipate"), late).stake_cents.item() == 1000
