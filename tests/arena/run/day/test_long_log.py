"""The day reads only what has changed, and ends with the log that reading everything would give."""

import pytest

from arena.forecasts.beliefs import update_beliefs
from arena.reports.audit.regrade import audit_log
from arena.roster.entrants import changed_agent, enter, find_agent, retire
from arena.run import joiners
from arena.run.day.missed import mark_missed
from arena.run.day.tick import tick
from arena.run.joiners import continue_back_calculation, is_back_calculating, join
from arena.run.settlement import settle
from tests.arena.run.day.played_day import PlayedDay
from tests.league import ON_A_PRICED_GAME, at, log, play_morning, todays_games

pytestmark = pytest.mark.starts_from("three_days_url")
BET = ["game_id", "decision", "reason", "side", "price", "stake", "outcome", "profit", "back_calculated"]


def twin(arena, name):
    return changed_agent(find_agent(arena, "big_jake"), {"name": name, "nickname": "", "memory": False})


def test_a_change_to_a_long_settled_game_is_caught_and_the_log_equals_the_plain_regrade(arena):
    settle(at(arena, 40))
    for change in (
        "home_runs = away_runs, away_runs = home_runs",
        "ended_on = game_date + 3",
        "ended_on = game_date",
        "starts_at = starts_at - interval '12 hours'",
    ):
        arena.conn.execute(f"UPDATE games SET {change} WHERE game_date = '2025-04-01'")
        assert settle(arena) != "Nothing to settle."
        assert [finding.check for finding in audit_log(arena.conn)[:4] if finding.differences] == []
    assert arena.conn.execute("SELECT count(*) FROM changed_games WHERE step = 'settle'").fetchall() == [(0,)]


def test_a_change_that_is_not_known_yet_is_settled_once_it_is(arena):
    arena.conn.execute("UPDATE games SET ended_on = game_date + 9 WHERE game_date = '2025-04-01'")
    assert settle(at(arena, 4)) == "Nothing to settle."
    assert "corrected" in settle(at(arena, 10))


def test_a_game_that_is_stored_long_after_its_day_is_marked_as_missed(arena):
    late = "FROM games WHERE game_date = '2025-04-05'"
    arena.conn.execute(f"CREATE TEMP TABLE kept AS SELECT * {late}; DELETE {late}")
    mark_missed(at(arena, 9))
    columns = "game_id, season, game_date, game_number, starts_at, home, away, is_night, status, home_runs, away_runs"
    arena.conn.execute(f"INSERT INTO games ({columns}, ended_on) SELECT {columns}, ended_on FROM kept")
    retired = retire(arena, "big_jake")
    assert mark_missed(arena) == f"Marked {(ON_A_PRICED_GAME - 1) * 6} decisions as missed."
    enter(arena, retired)
    mark_missed(arena)
    assert len(log(arena, "game_date = '2025-04-05'")) == ON_A_PRICED_GAME * 6


def test_a_long_past_is_back_calculated_later_with_the_same_rows_and_the_agent_plays_meanwhile(arena, monkeypatch):
    join(at(arena, 4), [twin(arena, "at_once")])
    monkeypatch.setattr(joiners, "ROUNDS_AT_ONCE", 2)
    assert "will be back-calculated" in join(arena, [twin(arena, "later")])
    play_morning(arena, 4)
    assert set(log(arena, "agent = 'later'").game_date.astype(str)) == {"2025-04-05"}

    assert continue_back_calculation(at(arena, 6)) == "Back-calculated 18 decisions of later."
    mark_missed(arena)
    settle(arena)
    assert not is_back_calculating(arena)
    assert log(arena, "agent = 'later'")[BET].equals(log(arena, "agent = 'at_once'")[BET])


@pytest.mark.starts_from("league_url")
def test_the_scheduler_back_calculates_only_while_no_decision_is_near(arena, monkeypatch):
    monkeypatch.setattr(joiners, "ROUNDS_AT_ONCE", 0)
    with PlayedDay(arena) as day:
        day.tick("02T15:00")
        join(day.at("03T14:00"), [twin(arena, "later")])
        assert "back_calculation" not in day.tick("03T14:58")
        assert list(day.tick("03T15:00"))[-2:] == ["morning", "back_calculation"]
        assert day.log().xs("later", level="agent").back_calculated.tolist() == [True] * 6 + [False] * 6
        assert tick(arena) == []


@pytest.mark.starts_from("first_morning_url")
def test_each_new_price_gets_one_belief_though_earlier_ones_are_not_read_again(arena):
    at(arena, 0)
    game_id = todays_games(arena)[0]
    quote = (
        "INSERT INTO quotes VALUES (%(game)s, 'a', 'moneyline', NULL, 1.9, 1.9, %(now)s, %(now)s, 'fetched', 'test')"
    )
    for hours in (3, 4):
        arena.conn.execute(quote, {"game": game_id, "now": at(arena, 0, hours).now()})
        update_beliefs(arena)
        update_beliefs(arena)
    query = "SELECT price_known_at FROM beliefs WHERE game_id = %s AND believed_at > %s ORDER BY 1"
    believed = arena.conn.execute(query, [game_id, at(arena, 0, 2.5).now()]).fetchall()
    assert believed == [(at(arena, 0, hours).now(),) for hours in (3, 4)]
