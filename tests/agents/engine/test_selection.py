import numpy as np
import pandas as pd
import pytest

from agents.engine.controls import CONTROLS
from agents.engine.placing import decide
from agents.engine.season import play
from agents.explain.records import decision_rows
from tests.agents.boards import MORNING, agent, bankrolls_of, board_of, decide_round, result, turn


def one(player, row):
    return decide_round(player, row).iloc[0]


def test_an_agent_backs_the_side_with_the_edge_at_its_own_probability():
    # The market has the visitors at 2/3.8; half trust in a model that says 60% makes that 56.316%.
    row = one(agent(trust=0.5), turn(0.40, (2.0, 1.8)))
    assert (row.decision, row.reason, row.side, row.price, row.book) == ("skip", "no_edge", "away", 1.8, "draftkings")
    assert row.model_probability == pytest.approx(0.563158, abs=1e-6)
    assert row.edge == pytest.approx(0.013684, abs=1e-6)
    assert one(agent(trust=0.5, min_edge=0.01), turn(0.40, (2.0, 1.8))).stake_cents == 1000


def test_an_edge_exactly_at_the_threshold_is_taken():
    assert one(agent(min_edge=0.125), turn(0.5625)).decision == "pick"


def test_learned_trust_is_the_markets_own_column():
    row = one(agent(trust="learned", market="total"), turn(0.7, (1.9, 1.9), market="total", line=8.5))
    assert row.model_probability == pytest.approx(0.54)


def test_a_chance_of_a_push_shrinks_the_edge():
    row = one(agent(market="total"), turn(0.4, (1.9, 1.9), market="total", line=8.0, push=0.1))
    assert (row.side, row.line, row.edge) == ("under", 8.0, pytest.approx(0.9 * 0.14))


def test_only_a_shopper_takes_the_best_price():
    offered = turn(best=(2.1, 1.85))
    assert [one(agent(shopping=shops), offered).price for shops in (False, True)] == [2.0, 2.1]


@pytest.mark.parametrize(
    ("fields", "side", "reason"),
    [
        ({"sides": "underdogs"}, "home", "pick"),
        ({"sides": "favourites"}, "away", "no_edge"),
        ({"sides": "home"}, "home", "pick"),
        ({"sides": "away"}, "away", "no_edge"),
        ({"max_price": 2.0, "min_price": 2.0}, "home", "pick"),
        ({"max_price": 1.95}, "home", "price_range"),
        ({"max_price": 1.95, "min_edge": -1}, "away", "pick"),
        ({"min_price": 2.05}, "home", "price_range"),
        ({"filter": "own_rating > opp_rating"}, "home", "filtered"),
        ({"filter": "own_rating < opp_rating and park_runs = 0.1"}, "home", "pick"),
        ({"filter": "own_rating > 0", "min_edge": -1}, "away", "pick"),
        ({"filter": "away_rating >= 0.5 AND park_runs != 0.1"}, "home", "filtered"),
    ],
)
def test_a_skip_names_the_rule_and_the_bet_that_it_came_closest_to(fields, side, reason):
    row = one(agent(**fields), turn(features={"home_rating": -0.2, "away_rating": 0.5, "park_runs": 0.1}))
    assert (row.side, row.reason) == (side, reason)


def test_a_dead_heat_has_neither_favourite_nor_underdog():
    assert {one(agent(sides=kind), turn(0.6, (1.9, 1.9))).reason for kind in ("favourites", "underdogs")} == {
        "wrong_side"
    }


def test_the_run_lines_favourite_is_the_club_that_gives_runs_even_at_plus_money():
    row = one(agent(market="run_line", sides="favourites"), turn(0.45, (2.4, 1.6), market="run_line", line=-1.5))
    assert (row.side, row.line, row.reason) == ("home", -1.5, "pick")


def test_betting_with_a_starter_unannounced_is_the_agents_setting():
    offered = turn(starters_announced=False)
    assert [one(agent(needs_starters=needs), offered).reason for needs in (True, False)] == [
        "starter_unannounced",
        "pick",
    ]


def test_without_a_forecast_an_agent_skips_and_says_so():
    assert one(agent(min_edge=-1), turn(np.nan)).reason == "no_forecast"


def test_picks_a_day_go_to_the_largest_edges():
    rows = decide_round(agent(picks_per_day=2), turn(0.53), turn(0.57), turn(0.55))
    assert rows.reason.tolist() == ["pick_limit", "pick", "pick"]
    assert decide_round(agent(picks_per_day=2), turn(), bankrolls=bankrolls_of(picks=2)).reason.tolist() == [
        "pick_limit"
    ]


def test_an_earlier_bet_never_gives_way_to_a_later_games_better_price():
    later = MORNING + pd.Timedelta(hours=1)
    rows = decide_round(agent(picks_per_day=1), turn(0.53), turn(0.6, moment=later))
    assert rows.reason.tolist() == ["pick", "pick_limit"]


def test_each_game_is_decided_once_and_a_morning_with_no_price_is_put_off():
    board = board_of(
        turn(game_id="priced"),
        turn(game_id="priced late", prices=None),
        turn(game_id="never", prices=None),
        turn(game_id="priced", window="late"),
        turn(game_id="priced late", window="late"),
        turn(game_id="never", window="late", prices=None),
    )
    players = [agent(name="early"), agent(name="late", window="late")]
    rows = decision_rows(players, board, play(players, board, pd.DataFrame([result()])))
    assert sorted(rows[["agent", "game_id", "decision_window", "reason"]].itertuples(index=False, name=None)) == [
        ("early", "never", "late", "no_price"),
        ("early", "priced", "morning", "pick"),
        ("early", "priced late", "late", "pick"),
        ("late", "never", "late", "no_price"),
        ("late", "priced", "late", "pick"),
        ("late", "priced late", "late", "pick"),
    ]


def test_a_game_that_is_decided_already_is_left_alone():
    decisions = decide([agent()], board_of(turn(), turn()), bankrolls_of(), np.array([[False, True]]))
    assert decisions.decided.tolist() == decisions.picked.tolist() == [[False, True]]


def test_a_decision_round_refuses_a_board_of_two_days():
    with pytest.raises(ValueError, match="one day"):
        decide_round(agent(), turn(), turn(days_on=1))


def test_a_board_refuses_turns_that_are_out_of_order():
    with pytest.raises(ValueError, match="sorted"):
        board_of(turn(window="late"), turn())


RANDOM, FAVOURITE, HOME = CONTROLS


@pytest.mark.parametrize("control", CONTROLS, ids=lambda control: control.name)
def test_a_control_bets_a_dollar_whatever_the_model_and_the_news_say(control):
    veto = {"news_action": "veto", "news_hurts": "both", "news_multiplier": 0.0}
    rows = decide_round(
        control, turn(0.99, **veto), turn(np.nan), turn(0.01, starters_announced=False, last_game_missing=True)
    )
    assert rows.stake_cents.tolist() == [100] * 3
    assert rows.model_probability.equals(rows.market_probability)
    assert rows.news_action.isna().all()


def test_the_controls_back_the_favourite_and_the_home_club():
    offered = turn(prices=(2.0, 1.8)), turn(prices=(1.5, 2.7)), turn(prices=(1.9, 1.9))
    assert decide_round(FAVOURITE, *offered).side.tolist() == ["away", "home", "home"]
    assert decide_round(HOME, *offered).side.tolist() == ["home"] * 3


def test_the_random_control_follows_the_games_id_and_nothing_else():
    # SHA-256 of "a" begins ca, and of "d" 18: even. Of "e" it begins 3f, and of "f" 25: odd.
    sides = {"a": "home", "d": "home", "e": "away", "f": "away"}
    for games, prices in [("adef", (2.0, 1.8)), ("fa", (1.4, 3.0)), ("e", (3.0, 1.4))]:
        rows = decide_round(RANDOM, *(turn(game_id=game, prices=prices) for game in games))
        assert rows.side.tolist() == [sides[game] for game in games]


def test_a_control_plays_a_full_day_after_a_dreadful_season():
    rows = decide_round(HOME, *[turn()] * 20, bankrolls=bankrolls_of(bankroll_cents=2000))
    assert rows.stake_cents.tolist() == [100] * 20


def test_any_bets_at_the_first_turn_that_clears_its_threshold_and_else_skips_late():
    def played(morning, late):
        turns = turn(morning, game_id="g"), turn(late, game_id="g", window="late")
        return decide_round(agent(window="any"), *turns)[["decision_window", "reason"]].to_numpy().tolist()

    assert played(0.55, 0.6) == [["morning", "pick"]]
    assert played(0.5, 0.55) == [["late", "pick"]]
    assert played(0.9, 0.5) == [["late", "no_edge"]]


def test_learned_trust_takes_the_offset_from_the_models_view_and_a_fixed_trust_does_not():
    timid = turn(0.5, (1.6, 2.4), trust_offset_moneyline=-0.08)  # the market gives the home club 60%
    learned, fixed = (one(agent(trust=trust, min_edge=-1), timid) for trust in ("learned", 0.4))
    assert (learned.side, learned.model_probability) == ("away", pytest.approx(0.4 + 0.4 * 0.02))
    assert fixed.model_probability == pytest.approx(0.4 + 0.4 * 0.1)
