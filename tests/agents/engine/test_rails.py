import pandas as pd
import pytest

from agents.custom import Pick
from agents.engine.controls import CONTROLS
from agents.engine.rails import OFFER_RAILS, STAKE_RAILS
from tests.agents.boards import FIRST_PITCH, MORNING, agent, bankrolls_of, decide_round, reasons, turn

SECOND, HOUR = pd.Timedelta(seconds=1), pd.Timedelta(hours=1)
AT_FIRST_PITCH = {"window": "late", "moment": FIRST_PITCH}
JUST_BEFORE = FIRST_PITCH - SECOND

# For each rail: a turn and a bankroll on which it refuses $10 on the home club.
REFUSED = [
    ("paused", {}, {"paused": True}),
    ("game_started", {"has_started": True}, {}),
    ("game_started", AT_FIRST_PITCH | {"known_at": JUST_BEFORE}, {}),
    ("price_in_play", AT_FIRST_PITCH | {"quoted_at": JUST_BEFORE}, {}),
    ("price_in_play", AT_FIRST_PITCH | {"known_at": JUST_BEFORE, "quoted_at": FIRST_PITCH}, {}),
    ("price_impossible", {"prices": (150.0, 170.0)}, {}),
    ("price_impossible", {"prices": (2.1, 2.1)}, {}),
    ("price_stale", {"quoted_at": MORNING - 2 * HOUR - SECOND}, {}),
    ("price_before_starter_change", {"known_at": MORNING - SECOND, "starter_changed_at": MORNING}, {}),
    ("price_before_starter_change", {"quoted_at": MORNING - 301 * SECOND, "starter_changed_at": MORNING}, {}),
    ("price_contradicted", {"is_contradicted": True}, {}),
    ("last_game_missing", {"last_game_missing": True}, {}),
    ("edge_too_large", {"model": 0.63}, {}),
    ("bankroll", {}, {"open_cents": 98_001, "staked_cents": 1000}),
    ("stake_cap", {}, {"bankroll_cents": 19_999}),
    ("daily_cap", {}, {"staked_cents": 19_001}),
    ("size_on_offer", {"size_cents": 999}, {}),
]
ALLOWED = [
    ({"window": "late", "moment": JUST_BEFORE}, {}),
    ({"quoted_at": MORNING - 2 * HOUR}, {}),
    ({"quoted_at": MORNING - 300 * SECOND, "starter_changed_at": MORNING}, {}),
    ({"model": 0.625}, {}),
    ({}, {"open_cents": 98_000, "staked_cents": 1000}),
    ({}, {"bankroll_cents": 20_000}),
    ({}, {"staked_cents": 19_000}),
    ({"size_cents": 1000}, {}),
]


def test_every_rail_has_a_case_here():
    assert {rail for rail, _, _ in REFUSED} == {*OFFER_RAILS, *STAKE_RAILS}


@pytest.mark.parametrize(("rail", "known", "money"), REFUSED)
def test_a_rail_refuses_by_name_whoever_proposed_the_bet(rail, known, money):
    assert reasons(agent(), turn(**known), bankrolls=bankrolls_of(**money)) == [rail]
    submitted = {(0, 0): Pick("home", stake=10)}
    assert reasons(agent(outside=True), turn(**known), bankrolls=bankrolls_of(**money), picks=submitted) == [rail]


@pytest.mark.parametrize(("known", "money"), ALLOWED)
def test_a_bet_exactly_at_a_rails_limit_passes(known, money):
    assert reasons(agent(), turn(**known), bankrolls=bankrolls_of(**money)) == ["pick"]


def test_a_control_is_spared_only_the_rails_that_guard_the_model():
    home = CONTROLS[2]
    assert reasons(home, turn(last_game_missing=True), turn(has_started=True)) == ["pick", "game_started"]
    # A shopper's best price can be far over the market's opinion.
    assert reasons(home.model_copy(update={"shopping": True}), turn(best=(3.0, 1.4))) == ["pick"]


def test_no_stake_is_over_the_size_on_offer():
    assert reasons(CONTROLS[2], turn(size_cents=99), turn(size_cents=100), turn()) == ["size_on_offer", "pick", "pick"]
    # A quarter of Kelly on an edge of 10% at evens is $25.
    rows = decide_round(agent(sizing="kelly", kelly=0.25), turn(size_cents=740), turn(size_cents=60), turn())
    assert rows["stake_cents"].tolist() == [740, 0, 2500]
    assert rows["reason"][1] == "size_on_offer"
    assert "$7.40 (held by the size on offer from $25" in rows["rationale"][0]


def test_a_cautious_agent_refuses_the_edge_that_a_bold_one_refuses():
    # At evens the model's 63% is an edge of 26%, and half trusted it is one of 10%.
    assert reasons(agent(trust=0.5), turn(0.63), turn(0.62)) == ["edge_too_large", "pick"]
    own_view = {(0, 0): Pick("home", stake=10, probability=0.55)}
    assert reasons(agent(outside=True), turn(0.63), picks=own_view) == ["pick"]


def test_no_price_is_not_called_an_impossible_one():
    assert reasons(agent(), turn(prices=None, window="late")) == ["no_price"]


def test_a_started_game_with_no_price_is_not_put_off():
    assert reasons(agent(), turn(prices=None, has_started=True)) == ["game_started"]


def test_the_days_exposure_counts_the_bets_just_made():
    assert reasons(agent(daily_cap=0.025), turn(0.57), turn(0.56), turn(0.55)) == ["pick", "pick", "daily_cap"]


def test_a_smaller_bet_can_still_fit_after_a_refusal():
    picks = {(0, 0): Pick("home", stake=40), (0, 1): Pick("home", stake=40), (0, 2): Pick("home", stake=20)}
    outsider = agent(outside=True, daily_cap=0.06)
    assert reasons(outsider, turn(0.57), turn(0.56), turn(0.55), picks=picks) == ["pick", "daily_cap", "pick"]


def test_the_caps_are_the_agents_own_to_set():
    plunger = agent(stake=400, stake_cap=0.4, daily_cap=1.0, max_edge=0.5)
    assert reasons(plunger, turn(0.7), turn(0.69), turn(0.68)) == ["pick", "pick", "bankroll"]
