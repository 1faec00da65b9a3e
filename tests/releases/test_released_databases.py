"""Each zip here is a simulated arena as a release stored it. They are never rewritten, and all must open whole."""

import json

import pytest

from agents.definition import Agent
from arena.db.backup import restore
from arena.db.connection import connect
from arena.db.migrate import migrate, migrations
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.prices import audit_prices
from arena.reports.audit.regrade import audit_log
from arena.roster.entrants import current_roster
from arena.roster.pauses import paused
from arena.run.boards import run_board
from arena.run.joiners import back_calculate
from tests.arena.reports.standings.logged import add_decision, insert
from tests.league import at, log, play_late, play_morning
from tests.releases.keep import HERE, LAST_DAY, seen_through_views


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0", "0.3.1"])
def test_a_released_database_opens_whole_and_plays_on(arena, release):
    restore(arena.conn, HERE / f"{release}.zip")
    stored = json.loads((HERE / f"{release}.json").read_text())
    assert seen_through_views(arena.conn, {view: seen["columns"].split() for view, seen in stored.items()}) == stored
    assert min(stored[view]["rows"] for view in ("decision_log", "prediction_log", "signal_log", "lesson_log")) > 0

    at(arena, LAST_DAY)
    names = {agent.name for agent in current_roster(arena) if not agent.challenger}
    assert ("late_joiner" in names, "one_shot" in names, paused(arena)) == (True, False, {"professor"})
    assert len(log(arena, "corrected_at IS NOT NULL")) > 0
    assert [len(run_board(arena, run).turns) for run in ("live", "backtest")] == [24, 24]
    for run in ("live", "backtest"):
        features = run_board(arena, run).features
        assert features["open_air"].eq(features["roof_closed"] == 0).all() and features["open_air"].nunique() == 2
    findings = [*audit_log(arena.conn), *audit_prices(arena), audit_days(arena, live_days(arena))]
    assert len(live_days(arena)) == 3 and [finding for finding in findings if finding.differences] == []

    joiners = [
        Agent(name="new_shopper", forecaster="market"),
        Agent(name="new_watcher", window="any"),
        Agent(name="new_props", market="strikeouts"),
    ]
    back_calculate(arena, joiners)
    assert set(log(arena, "starts_with(agent, 'new_')").agent) == {agent.name for agent in joiners}

    play_late(arena)
    play_morning(arena, LAST_DAY + 1)
    assert set(play_late(arena).agent) == names


def test_a_stored_backtest_that_saw_observed_weather_after_its_prices_becomes_a_what_if(new_database):
    with connect(new_database(like="dbname=template0")) as old:
        old.execute("CREATE EXTENSION vector; CREATE TABLE migrations (number integer)")
        for number in range(1, 10):
            old.execute(migrations()[number].encode())
            old.execute("INSERT INTO migrations VALUES (%s)", [number])
        runs = [("timed", "15:00", "morning"), ("closes", "22:55", "morning"), ("forecast", "15:00", "fetched")]
        for number, (run, clock, stamp) in enumerate(runs, 1):
            game_id = add_decision(old, f"2022-06-0{number}", run=run, price_known_at=f"2022-06-0{number} {clock}Z")
            insert(old, "weather", game_id=game_id, stamp=stamp, known_at=f"2022-06-0{number} 15:00Z")
        add_decision(old, "2022-06-09", run="exchange")
        migrate(old)
        assert old.execute("SELECT run FROM standings WHERE verdict IS NULL").fetchall() == [("timed",)]
        assert old.execute("SELECT run FROM decision_log WHERE run ^@ 'exch'").fetchall() == [("exchange-backtest",)]
