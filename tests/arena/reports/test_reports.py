import math
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from arena.reports import agent
from arena.reports.curves import bankroll_curves
from arena.reports.decision import rail_checks, read_decision
from arena.reports.entrants import entrants
from arena.reports.forecasts import run_scorecards
from arena.reports.slate import read_slate, why_no_slate
from arena.reports.standings.runs import Period, played_runs
from tests.arena.reports.standings.logged import add_decision, add_forecast, add_game, add_quote, insert

JUNE = Period("live", date(2025, 6, 1), date(2025, 6, 30))


def test_a_curve_starts_at_the_seasons_bankroll_and_its_band_is_centred_on_the_vig(conn):
    add_decision(conn, "2025-05-01", stake=50, outcome="lost")
    add_decision(conn, "2025-06-01", stake=100)
    add_decision(conn, "2025-06-03", stake=20, outcome="lost")
    add_decision(conn, "2025-06-04", stake=500, outcome=None)
    curve = bankroll_curves(conn, JUNE)
    assert curve.dollars.tolist() == [950, 1050, 1030]
    spread = 1.96 * math.sqrt((100**2 + 20**2) * 4 * 0.48 * 0.52)
    assert curve.iloc[-1][["luck_low", "luck_high"]].tolist() == pytest.approx([945.2 - spread, 945.2 + spread])


def test_luck_alone_ends_inside_the_band_about_95_times_in_100(conn):
    stakes = np.random.default_rng(0).integers(5, 60, 60)
    with conn.transaction():
        for day, stake in enumerate(stakes.tolist()):
            add_decision(conn, date(2025, 4, 1) + timedelta(day), stake=stake, price=2.4, market_probability=0.4)
    end = bankroll_curves(conn, Period("live", date(2025, 4, 1), date(2025, 9, 1))).iloc[-1]
    bankrolls = 1000 + ((np.random.default_rng(1).random((20_000, 60)) < 0.4) * 2.4 - 1) @ stakes
    assert ((end.luck_low < bankrolls) & (bankrolls < end.luck_high)).mean() == pytest.approx(0.95, abs=0.01)


def test_over_several_seasons_a_curve_adds_up_profit(conn):
    add_decision(conn, "2023-06-01", stake=100)
    add_decision(conn, "2025-06-01", stake=30, outcome="lost")
    [run] = played_runs(conn)
    assert run.seasons == [2023, 2025]
    assert bankroll_curves(conn, Period("live", run.first_day, run.last_day)).dollars.tolist() == [0, 100, 70]


def test_the_real_record_does_not_start_from_back_calculated_winnings(conn):
    add_decision(conn, "2025-06-01", stake=100, back_calculated=True)
    add_decision(conn, "2025-06-02", stake=10)
    curves = bankroll_curves(conn, JUNE).groupby("back_calculated").dollars.agg(list)
    assert curves.to_dict() == {True: [1000, 1100], False: [1000, 1010]}
    assert agent.splits(conn, JUNE, "ace").profit.unique().tolist() == [10]


def test_splits_put_each_graded_pick_in_one_row_of_each_kind(conn):
    add_decision(conn, "2025-05-01", price=1.4, clv=0.01)
    add_decision(conn, "2025-06-01", price=2.0, outcome="lost", side="away", stake=30, clv=0.05)
    add_decision(conn, "2025-06-02", outcome="void")
    add_decision(conn, "2025-06-03", stake=0)
    splits = dict(list(agent.splits(conn, Period("live"), "ace").groupby("split")))
    assert splits["market"].set_index("side").profit.to_dict() == {"away": -30, "home": 4}
    assert splits["price"].set_index("band").profit.to_dict() == {0: 4, 3: -30}
    assert splits["month"].roi.tolist() == [0.4, -1]
    assert splits["season"][["picks", "roi", "clv"]].iloc[0].tolist() == pytest.approx([2, -26 / 40, 0.03])


def test_skips_are_scored_by_the_bet_passed_on_and_a_good_one_is_a_good_price(conn):
    good = add_decision(conn, "2025-06-01", stake=0, outcome="lost", clv=0.08)
    add_decision(conn, "2025-06-02", stake=0, price=2.5, clv=-0.04)
    add_decision(conn, "2025-06-03", stake=0, reason="no_price", side=None, outcome=None)
    commonest = agent.skip_reasons(conn, JUNE, "ace").iloc[0]
    assert commonest.tolist() == pytest.approx(["no_edge", 2, 2 / 3, 0.02, 0.25])
    assert agent.good_bets_passed(conn, JUNE, "ace").game_id.tolist() == [good]


def test_pages_of_decisions_lose_and_repeat_none(conn):
    games = [add_decision(conn, date(2025, 6, day)) for day in range(1, 18)]
    (first, more), (second, no_more) = (agent.latest_decisions(conn, JUNE, "ace", "pick", page) for page in (1, 2))
    assert ([*first.game_id, *second.game_id], more, no_more) == (games[::-1], True, False)


def test_model_and_market_are_scored_on_the_same_games(conn):
    won, lost = add_decision(conn, "2025-06-01"), add_game(conn, "2025-06-02", home_runs=0)
    for game_id, chance in ((won, 0.6), (lost, 0.7), (add_game(conn, "2025-06-03"), 0.01)):
        add_forecast(conn, game_id, chance)
    add_forecast(conn, won, 0.99, "late", "22:50")
    add_quote(conn, won, "15:00", 1.2, 4.8)
    add_quote(conn, won, "22:55", 1.9, 1.9)
    add_quote(conn, won, "23:30", 1.1, 8.0)
    add_quote(conn, lost, "22:55", 2.4, 1.6)
    [card] = run_scorecards(conn, JUNE)
    assert (card.forecast_games, len(card.outcomes)) == (3, 2)
    expected = {"model": -math.log(0.6 * 0.3) / 2, "close": -math.log(0.5 * 0.6) / 2, "constant": math.log(2)}
    assert {who: score.log_loss for who, score in card.scores.items()} == pytest.approx(expected)
    assert card.calibration()[["forecast", "happened"]].to_numpy().ravel() == pytest.approx([0.65, 0.5, 0.45, 0.5])


def test_a_card_shows_the_best_price_before_first_pitch(conn):
    game_id = add_decision(conn, "2025-06-01")
    add_quote(conn, game_id, "22:55", 1.80, 2.05)
    add_quote(conn, game_id, "22:55", 1.87, 1.95, book="fanduel")
    add_quote(conn, game_id, "23:40", 9.0, 1.07, book="fanduel")
    slate = read_slate(conn, "live", date(2025, 6, 1), datetime(2025, 6, 5, tzinfo=UTC), "draftkings")
    assert slate.best_prices[["book", "price"]].to_numpy().tolist() == [["fanduel", 1.87], ["draftkings", 2.05]]


def test_a_decision_shows_only_what_was_known_when_it_was_made(conn):
    game_id = add_decision(conn, "2025-06-01", model_probability=0.54)
    add_forecast(conn, game_id, 0.6)
    add_forecast(conn, game_id, 0.4, "late", "22:50")
    for player, known_at in (("Early Wynn", "12:00"), ("Late Change", "20:00")):
        moment = f"2025-06-01 {known_at}Z"
        insert(conn, "starters", game_id=game_id, is_home=True, player=player, known_at=moment, stamp="fetched")
    seen = read_decision(conn, "live", game_id, "ace")
    assert (seen.game.home_starter, seen.game.home_win_probability) == ("Early Wynn", 0.6)
    assert {it.part: it.effect for it in seen.drivers} == pytest.approx({"home_rating": 0.048, "park_runs": -0.024})
    assert seen.score == ("final", 3, 5)
    assert read_decision(conn, "live", game_id, "nobody") is None


def test_a_rail_is_said_to_have_passed_only_if_the_bet_reached_it():
    def results(reason, has_price=True):
        checks = {check.rail: check.result for check in rail_checks(reason, has_price=has_price)}
        return [checks[rail] for rail in ("game_started", "price_stale", "daily_cap")]

    assert results("pick") == ["passed", "passed", "passed"]
    assert results("price_stale") == ["passed", "refused", "not reached"]
    assert results("no_edge") == ["passed", "passed", "not reached"]
    assert results("no_price", has_price=False) == ["passed", "not reached", "not reached"]
    assert results("missed") == ["not reached"] * 3


def test_an_agent_keeps_its_place_when_it_is_edited_or_others_join(conn):
    for name, version in (("zed", 1), ("moe", 1), ("zed", 2), ("abe", 1)):
        insert(conn, "agent_versions", agent=name, version=version, is_control=False, definition="{}")
    assert {name: entrant.place for name, entrant in entrants(conn).items()} == {"zed": 0, "moe": 1, "abe": 2}


def test_an_empty_day_is_explained_from_what_is_stored(arena):
    assert "has not been read" in why_no_slate(arena)
    insert(arena.conn, "jobs", job="settle", started_at=arena.now(), error="MLB Stats API: no answer")
    assert "the schedule failed" in why_no_slate(arena)
    insert(arena.conn, "jobs", job="settle", started_at=arena.now())
    add_game(arena.conn, "2025-05-31")
    add_game(arena.conn, "2025-06-02", status="scheduled")
    assert why_no_slate(arena) == "No games today: it is an off day. The next games are on Monday 2 June 2025."
    told = "No games on Sunday 1 June 2025: it is the off season. Opening day is Thursday 26 March 2026."
    insert(arena.conn, "jobs", job="settle", started_at=arena.now(), summary=f"Nothing to settle. {told}")
    assert why_no_slate(arena) == told
