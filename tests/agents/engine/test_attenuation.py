import numpy as np
import pytest

from agents.engine.attenuation import trim
from agents.engine.controls import CONTROLS
from agents.engine.signals import Signal, news_multipliers
from tests.agents.boards import advice_of, agent, decide_round, decided, news, reasons, stakes, turn


@pytest.mark.parametrize(
    ("signal", "on_home", "on_away", "on_total"),
    [
        (news("silent", "both", 0.8), 1000, 1000, 1000),
        (news("unavailable", None, np.nan), 1000, 1000, 1000),
        (news("reduce", "home", 0.8), 800, 1000, 800),
        (news("reduce", "away", 0.9), 1000, 900, 900),
        (news("reduce", "both", 0.1), 750, 750, 750),
        (news("reduce", "both", 1.5), 1000, 1000, 1000),
        (news("reduce", "both", np.nan), 1000, 1000, 1000),
        (news("veto", "home", 1.0), 0, 1000, 0),
        (news("veto", "away", 0.0), 1000, 0, 0),
    ],
)
def test_news_touches_a_hurt_side_and_any_total(signal, on_home, on_away, on_total):
    assert stakes(agent(), turn(0.55, **signal), turn(0.4, **signal)) == [on_home, on_away]
    totals = [turn(model, market="total", line=8.5, **signal) for model in (0.55, 0.4)]
    assert stakes(agent(market="total"), *totals) == [on_total] * 2


def test_a_stored_multiplier_is_held_to_what_its_action_allows():
    actions, touched = ["reduce", "reduce", "silent", "veto", "veto"], [True, True, True, True, False]
    assert news_multipliers(actions, [1.5, 0.5, 0.5, 0.5, 0.5], touched).tolist() == [1, 0.75, 1, 0, 1]


def test_a_vetoed_bet_is_a_skip_that_remembers_its_stake():
    row = decide_round(agent(), turn(**news("veto", "home", 0.0))).iloc[0]
    assert (row.decision, row.reason, row.news_action) == ("skip", "news_veto", "veto")
    assert (row.sized_cents, row.stake_before_news_cents, row.stake_cents) == (1000, 1000, 0)


def test_news_does_not_rename_a_skip_or_a_trimmed_pick():
    vetoed, trimmed = news("veto", "both", 0.0), news("reduce", "both", 0.8)
    games = turn(0.6, **trimmed), turn(0.55, **vetoed)
    assert reasons(agent(picks_per_day=1), *games) == ["pick", "pick_limit"]


def test_money_and_picks_that_a_veto_frees_are_not_used_again():
    games = turn(0.57, **news("veto", "home", 0.0)), turn(0.55)
    assert reasons(agent(daily_cap=0.015), *games) == ["news_veto", "daily_cap"]
    assert reasons(agent(picks_per_day=1), *games) == ["news_veto", "pick_limit"]


def test_a_trim_is_never_deeper_than_it_says_nor_a_cent_shallower():
    cents, multipliers = np.array([102.0, 100, 100, 100, 100, 100]), np.array([0.75, 0.55, -1, 2, np.nan, 0.001])
    assert trim(cents, multipliers).tolist() == [77, 55, 0, 100, 100, 1]


def test_lessons_then_recall_then_news_each_take_their_share():
    advice = advice_of(lesson_multiplier=0.5, recall_multiplier=0.8)
    made = decided(agent(), turn(**news("reduce", "home", 0.75)), advice=advice)
    assert (made.sized_cents.item(), made.stake_before_news_cents.item(), made.stake_cents.item()) == (1000, 400, 300)


def test_whichever_stops_a_bet_first_names_the_skip():
    vetoed = turn(**news("veto", "both", 0.0))
    assert reasons(agent(), vetoed, advice=advice_of(lesson_multiplier=0, recall_multiplier=0)) == ["lesson"]
    assert reasons(agent(), vetoed, advice=advice_of(recall_multiplier=0)) == ["recall"]
    assert reasons(agent(), vetoed, advice=advice_of(recall_multiplier=0.001)) == ["news_veto"]
    assert reasons(agent(), turn(), advice=advice_of(recall_multiplier=0.001)) == ["pick"]
    assert reasons(agent(), turn(), advice=advice_of(lesson_multiplier=0.001, recall_multiplier=0)) == ["recall"]


def test_advice_is_for_one_side_and_controls_are_deaf_to_it():
    advice = advice_of(2, recall_multiplier=[0.5, 0.25])
    assert stakes(agent(), turn(0.55), turn(0.4), advice=advice) == [500, 250]
    assert stakes(CONTROLS[2], turn(), turn(), advice=advice) == [100, 100]


def test_a_lesson_moves_the_threshold_by_two_points_at_most_and_loosens_no_rail():
    games = turn(0.519), turn(0.521), turn(0.539), turn(0.541), turn(0.63)
    bettor = agent(min_edge=0.06)
    assert stakes(bettor, *games, advice=advice_of(5, edge_shift=-1)) == [0, 1000, 1000, 1000, 0]
    assert stakes(bettor, *games, advice=advice_of(5, edge_shift=1)) == [0, 0, 0, 1000, 0]
    assert stakes(bettor, *games, advice=advice_of(5, edge_shift=np.nan)) == [0, 0, 1000, 1000, 0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (("boost", "home", 1.0), "'boost' is not a signal's action"),
        (("reduce", None, 0.9), "a reduce must hurt home, away or both"),
        (("veto", "nobody", 0.0), "a veto must hurt home, away or both"),
        (("reduce", "home", 0.74), "0.74 is not a multiplier for reduce"),
        (("reduce", "home", 1.01), "1.01 is not a multiplier"),
        (("veto", "home", 0.5), "0.5 is not a multiplier"),
        (("silent", None, 0.9), "0.9 is not a multiplier"),
        (("silent", None, 1.1), "1.1 is not a multiplier"),
        (("reduce", "home", np.nan), "nan is not a multiplier"),
    ],
)
def test_a_signal_out_of_bounds_cannot_be_made(fields, message):
    with pytest.raises(ValueError, match=message):
        Signal(*fields)


def test_signals_at_their_bounds_can():
    made = [Signal(), Signal("unavailable"), Signal("reduce", "both", 0.75), Signal("veto", "away", 0)]
    assert [signal.multiplier for signal in made] == [1, 1, 0.75, 0]
