"""A Python strategy in the live run."""

from dataclasses import replace
from datetime import timedelta

import pytest
from pydantic import SecretStr

from agents.definition import Agent
from arena.errors import ArenaError
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.roster.entrants import current_roster, enter
from arena.run.backtest import run_backtest
from arena.run.day.decision_round import decide_round
from arena.run.snapshot import Snapshot
from memory.log import agent_versions
from tests.arena.run.day.played_day import PlayedDay
from tests.league import at, log, play_morning, todays_games

pytestmark = pytest.mark.starts_from("league_url")

PLAYER = Agent(name="coded", strategy="live_rules:pick", memory=True, needs_starters=False)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """It backs the home club, and notes each game that it is asked about in the file `asked`."""
    monkeypatch.syspath_prepend(tmp_path)
    path = tmp_path / "live_rules.py"
    path.write_text(
        "from agents.custom import Pick\n"
        "def pick(game):\n"
        f"    print(game.game_id, file=open({str(tmp_path / 'asked')!r}, 'a'), flush=True)\n"
        "    return Pick('home', 'With the key a-secret-key.')\n"
    )
    return path


def asked(module):
    return module.with_name("asked").read_text().split()


def test_it_is_asked_once_a_game_and_the_audit_reads_its_stored_answers(arena, module):
    enter(arena, PLAYER)
    arena.settings.odds_api_key = SecretStr("a-secret-key")
    play_morning(arena, 0)
    play_morning(arena, 0)
    own = log(arena, "agent = 'coded'")
    assert sorted(asked(module)) == sorted(own.game_id) and len(own) == 6 and "pick" in set(own.reason)
    [(inputs,)] = arena.conn.execute("SELECT inputs FROM decision_rounds ORDER BY decision_round LIMIT 1")
    assert {pick.rationale for pick in Snapshot.from_bytes(inputs).picks.values()} == {"With the key ***."}
    module.write_text("raise SystemExit(255)")
    assert audit_days(arena, live_days(arena)).differences == 0
    assert agent_versions(arena.conn, [PLAYER]) == {"coded": 2}


def test_inputs_that_were_stored_without_answers_are_audited_by_asking_again(arena, module):
    enter(arena, PLAYER)
    play_morning(arena, 0)
    [(inputs,)] = arena.conn.execute("SELECT inputs FROM decision_rounds")
    arena.conn.execute(
        "UPDATE decision_rounds SET inputs = %b", [replace(Snapshot.from_bytes(inputs), picks=None).to_bytes()]
    )
    assert audit_days(arena, live_days(arena)).differences == 0
    assert len(asked(module)) == 2 * 6


def test_a_game_that_begins_while_it_thinks_gets_no_bet(arena, module):
    enter(arena, PLAYER)
    games = todays_games(at(arena, 0))
    [(start,)] = arena.conn.execute("SELECT min(starts_at) FROM games WHERE game_id = ANY(%s)", [games])
    arena.now = lambda: start - timedelta(seconds=0 if module.with_name("asked").exists() else 1)
    rows = decide_round(arena, games, "late")
    assert (rows.decided_at == start).all() and "game_started" in set(rows[rows.agent == "coded"].reason)


@pytest.mark.starts_from("three_days_url")
def test_a_backtest_with_memory_asks_once_a_game_and_logs_no_key(arena, module):
    arena.settings.odds_api_key = SecretStr("a-secret-key")
    run_backtest(at(arena, 3), [2025], "again", [PLAYER])
    assert len(asked(module)) == len(set(asked(module))) >= 17
    said = " ".join(log(arena, run="again").rationale)
    assert "With the key ***." in said and "a-secret-key" not in said


def test_a_roster_files_strategy_whose_code_has_gone_stops_no_other_agent(arena, tmp_path):
    arena.settings.arena_agents = tmp_path / "roster.toml"
    arena.settings.arena_agents.write_text('[[agent]]\nname = "coded"\nstrategy = "gone:pick"')
    with pytest.raises(ArenaError, match="there is no module 'gone'"):
        current_roster(arena, find_code=True)
    with PlayedDay(arena) as day:
        run = day.tick("02T15:00")["morning"]
    assert "coded failed on 6 games" in run.error and "there is no module 'gone'" in run.error
    assert set(log(arena, "agent = 'coded'").reason) == {"agent_error"}
    assert set(log(arena, "agent = 'home'").reason) == {"pick"}
