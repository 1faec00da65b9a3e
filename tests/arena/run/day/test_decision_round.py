from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pandas as pd
import pytest

from arena.cli.day import print_slate
from arena.db.connection import connect
from arena.errors import ArenaError
from arena.roster.entrants import current_roster
from arena.roster.pauses import pause, paused, resume
from arena.run.backtest import run_backtest
from arena.run.day.decision_round import decide_round
from arena.run.day.due import morning_games, slate_games
from arena.run.day.hand_picks import HandPick, new_player, place_picks
from arena.run.day.missed import mark_missed
from arena.run.day.slate import what_is_left
from arena.run.snapshot import Snapshot
from tests.conftest import rehearsal
from tests.league import ON_A_PRICED_GAME, ON_ANY_GAME, at, log, play_late, play_morning, todays_games

pytestmark = pytest.mark.starts_from("league_url")


def test_every_agent_decides_each_game_once_and_a_repeat_adds_nothing(arena):
    play_morning(arena, 0)
    assert "last_call" not in set(log(arena).agent)
    assert play_morning(arena, 0).empty
    play_late(arena)
    decided = log(arena)
    assert len(decided) == ON_A_PRICED_GAME * 6
    assert not decided.duplicated(["agent", "game_id"]).any()
    assert (decided.rationale.str.len() > 10).all()
    assert play_late(arena).empty


@pytest.mark.starts_from("first_morning_url")
def test_a_decision_round_logs_the_beliefs_that_its_agents_were_shown(arena):
    at(arena, 0)
    [(inputs,)] = arena.conn.execute("SELECT inputs FROM decision_rounds")
    shown = Snapshot.from_bytes(inputs).board.turns.set_index("game_id")["close_mean"].to_dict()
    assert len(shown) == 6
    assert dict(arena.conn.execute("SELECT game_id, close_mean FROM beliefs").fetchall()) == pytest.approx(shown)


def test_the_printed_slate_numbers_a_game_by_the_schedule_and_not_by_its_id(arena, capsys):
    rows = play_morning(arena, 0)
    game_id = rows[(rows.decision == "pick") & ~rows.is_control].game_id.iloc[0]
    query = "UPDATE games SET game_number = 2 WHERE game_id = %s RETURNING away, home"
    [(away, home)] = arena.conn.execute(query, [game_id])
    print_slate(arena)
    assert game_id.endswith("-1") and f"{away} at {home}, game 2" in capsys.readouterr().out


def test_two_decision_rounds_at_once_place_no_second_bet(arena, database_url):
    def morning(_):
        with connect(database_url) as conn:
            return len(play_morning(rehearsal(conn, database_url), 0))

    with ThreadPoolExecutor(2) as pool:
        logged = sorted(pool.map(morning, range(2)))
    assert logged == [0, len(log(arena))]
    assert logged[1] > 0


def test_a_game_with_no_morning_price_is_put_off_and_then_skipped_by_name(arena):
    unpriced = todays_games(at(arena, 0))[0]
    arena.conn.execute("DELETE FROM quotes WHERE game_id = %s", [unpriced])
    assert unpriced not in set(play_morning(arena, 0).game_id)
    late = play_late(arena)
    assert late[late.game_id == unpriced].reason.tolist() == ["no_price"] * ON_ANY_GAME
    forecasts = arena.conn.execute("SELECT decision_window FROM prediction_log WHERE game_id = %s", [unpriced])
    assert sorted(forecasts) == [("late",), ("morning",)]


def test_a_game_that_begins_while_the_arena_is_thinking_gets_no_bet(arena):
    games = todays_games(at(arena, 0))
    [(start,)] = arena.conn.execute("SELECT max(starts_at) FROM games WHERE game_id = ANY(%s)", [games])
    readings = iter([start - timedelta(seconds=1)])
    arena.now = lambda: next(readings, start)
    assert set(decide_round(arena, games, "late").reason) == {"game_started"}


def test_a_missing_result_stops_the_agents_on_that_clubs_next_game(arena):
    yesterday = todays_games(at(arena, 0))[0]
    [clubs] = arena.conn.execute(
        """UPDATE games SET status = 'live', home_runs = NULL, away_runs = NULL, ended_on = NULL WHERE game_id = %s
           RETURNING home, away""",
        [yesterday],
    )
    play_morning(arena, 1)
    jake = log(arena, "agent = 'big_jake'")
    assert ((jake.reason == "last_game_missing") == (jake.home.isin(clubs) | jake.away.isin(clubs))).all()


@pytest.mark.starts_from("first_morning_url")
def test_days_that_the_arena_slept_through_are_marked_missed(arena):
    at(arena, 0)
    mark_missed(at(arena, 2))
    mark_missed(arena)
    slept = log(arena, "game_date = '2025-04-02'")
    assert len(slept) == ON_A_PRICED_GAME * 6
    assert set(slept.reason) <= {"missed", "called_off"}
    assert set(log(arena, "agent = 'last_call'").decision) == {"skip"}
    assert log(arena, "game_date > '2025-04-02'").empty


def test_a_paused_agent_skips_and_resuming_one_leaves_the_rest_paused(arena):
    pause(arena)
    resume(arena, "Big Jake")
    assert len(paused(arena)) == len(current_roster(arena)) - 1
    rows = play_morning(arena, 0)
    assert ((rows.reason == "paused") == (rows.agent != "big_jake")).all()
    resume(arena)
    assert paused(arena) == set()


@pytest.mark.starts_from("first_morning_url")
def test_a_rehearsed_database_refuses_the_real_clock(arena):
    at(arena, 0)
    games, arena.settings.arena_now = todays_games(arena), None
    with pytest.raises(ArenaError, match="holds a rehearsal"):
        decide_round(arena, games, "late")


@pytest.mark.starts_from("three_days_url")
def test_a_backtest_of_live_days_logs_the_same_forecasts_and_bets(arena):
    run_backtest(at(arena, 3), [2025], "again", current_roster(arena))
    same = [
        "agent",
        "game_id",
        "decision_window",
        "reason",
        "side",
        "price",
        "edge",
        "stake",
        "outcome",
        "profit",
        "clv",
    ]
    live = log(arena)
    assert (live.decision == "pick").sum() > 3 * 6 * 3
    pd.testing.assert_frame_equal(log(arena, run="again")[same], live[same], atol=1e-6)
    assert arena.conn.execute("SELECT count(DISTINCT fit_key) FROM predictions").fetchall() == [(1,)]


@pytest.mark.starts_from("first_morning_url")
def test_a_late_agent_that_missed_the_first_day_is_not_taken_for_a_joiner(arena):
    at(arena, 0)
    assert mark_missed(at(arena, 1)).startswith("Marked ")


@pytest.mark.starts_from("first_morning_url")
def test_an_outside_agents_early_pick_does_not_strike_the_rosters_bankrolls(arena):
    at(arena, 0)
    guest = new_player(arena, "guest")
    game_id = todays_games(at(arena, 1, hours=-6))[0]
    arena.conn.execute("UPDATE games SET starts_at = %s WHERE game_id = %s", [at(arena, 1, -5.5).now(), game_id])
    arena.conn.execute(
        """UPDATE games SET (status, home_runs, away_runs, ended_on) = ('postponed', NULL, NULL, NULL)
           WHERE game_date = '2025-04-01' AND home = (SELECT home FROM games WHERE game_id = %s)""",
        [game_id],
    )  # so that it waits for no result
    arena.conn.execute(
        "INSERT INTO quotes VALUES (%(game)s, 'a', 'moneyline', NULL, 1.9, 1.9, %(now)s, %(now)s, 'fetched', 'test')",
        {"game": game_id, "now": at(arena, 1, hours=-6).now()},
    )
    assert len(place_picks(arena, guest, [HandPick(game_id=game_id, side="home", rationale="A hunch.")])) == 1
    play_morning(arena, 1)
    [(inputs,)] = arena.conn.execute("SELECT inputs FROM decision_rounds ORDER BY decision_round DESC LIMIT 1")
    snapshot = Snapshot.from_bytes(inputs)
    won = log(arena, "agent = 'home' AND game_date = '2025-04-01'").profit.sum()
    home = [agent.name for agent in snapshot.agents].index("home")
    assert (snapshot.bankrolls.bankroll_cents[home], snapshot.bankrolls.open_cents[home]) == (
        round(100_000 + 100 * won),
        0,
    )


@pytest.mark.starts_from("first_morning_url")
def test_a_slate_says_so_when_the_late_window_is_open_already(arena):
    at(arena, 0)
    assert "next late window opens at" in what_is_left(arena, "morning")
    [(arena.settings.arena_now,)] = arena.conn.execute("SELECT min(late_at) FROM games WHERE game_date = '2025-04-01'")
    assert "late window is open" in what_is_left(arena, "morning")


def test_an_early_slate_that_found_no_prices_leaves_the_scheduler_its_morning(arena):
    assert decide_round(at(arena, 0, hours=-3), todays_games(arena), "morning").empty
    assert len(morning_games(at(arena, 0), slate_games(arena), on_request=False)) == 6
    arena.conn.execute("DELETE FROM quotes")
    decide_round(arena, todays_games(arena), "morning")
    assert len(morning_games(arena, slate_games(arena), on_request=False)) == 6
    assert what_is_left(arena, "morning").startswith("No prices yet for 6 of 6 games")
