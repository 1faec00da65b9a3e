"""Real days against the recorded services, from an empty database."""

import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from arena.db.connection import connect
from arena.forecasts.fits import fit_for
from arena.ingest.downloads.history import ensure_history
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.regrade import audit_log
from arena.run.day.slate import play_settle, play_slate
from arena.run.day.tick import next_job, tick
from features.clubs import find_club
from tests.conftest import rehearsal
from tests.league import ON_A_PRICED_GAME, ON_ANY_GAME, log

pytestmark = pytest.mark.starts_from("fetched_url")


@pytest.fixture(scope="module")
def first_slate(new_database, replay_server):
    """`arena slate` on an empty database while no service has prices: it fetches history, and decides nothing."""
    url = new_database()
    replay_server.set(now="2025-06-01T15:00Z", fail={"espn": 500}, news=[])
    settings = replay_server.environment | {"DATABASE_URL": url, "ARENA_NOW": "2025-06-01T15:00Z"}
    command = [sys.executable, "-m", "arena", "slate"]
    return url, subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


@pytest.fixture(scope="module")
def fetched_url(first_slate):
    return first_slate[0]


@pytest.fixture(scope="module")
def next_year_url(new_database, fetched_url, replay_server):
    url = new_database(fetched_url)
    replay_server.set(fail={})
    with connect(url) as conn:
        arena = rehearsal(conn, url)
        replay_server.point(arena, "2026-04-02T12:00Z")
        ensure_history(arena)
        fit_for(arena, arena.today())  # with every past season's features, which each test would otherwise build
    return url


def errors(jobs):
    return [job.error for job in jobs if job.error]


def assert_audit_is_clean(arena):
    findings = [*audit_log(arena.conn), audit_days(arena, live_days(arena))]
    assert [finding for finding in findings if finding.differences] == []


def test_a_first_slate_fetches_history_and_names_a_dead_service(first_slate, arena):
    _, done = first_slate
    assert "Seasons from Retrosheet" in done.stderr
    assert done.returncode == 1
    assert "ESPN" in done.stderr.splitlines()[-1]
    assert "Try again" in done.stderr.splitlines()[-1]
    assert arena.conn.execute("SELECT count(*) FROM game_log WHERE status = 'final'").fetchall()[0][0] > 20_000
    assert log(arena).empty


def test_a_week_of_slates_has_the_profits_that_the_published_prices_and_scores_give(arena, replay, shared_data):
    for day in range(1, 8):
        replay.point(arena, f"2025-06-0{day}T15:00Z")
        assert errors(play_slate(arena, "morning")) == []
        decided = len(log(arena))
        play_slate(arena, "morning")
        assert len(log(arena)) == decided
        replay.point(arena, f"2025-06-0{day + 1}T11:00Z")
        assert errors(play_settle(arena)) == []
    assert (log(arena, "NOT is_challenger").groupby("game_id").size() == ON_ANY_GAME).all()

    sheet = pd.read_excel(shared_data / "odds-other/consensus-2025.xlsx", "Betting Odds", engine="calamine")
    sheet = sheet[sheet.Date.between("2025-06-01", "2025-06-07")].drop_duplicates(["Date", "Home"], keep=False)
    sheet = sheet.assign(game_date=pd.to_datetime(sheet.Date), home=sheet.Home.map(find_club))
    picks = log(arena, "decision = 'pick' AND market = 'moneyline' AND outcome <> 'void'").merge(sheet)
    assert len(picks[~picks.is_control]) > 20
    for pick in picks.to_dict("records"):
        own, other = ("Home", "Away") if pick["side"] == "home" else ("Away", "Home")
        american = int(pick[f"{own} ML"])
        winnings = pick["stake"] * (american / 100 if american > 0 else 100 / -american)
        due = winnings if pick[f"{own} Score"] > pick[f"{other} Score"] else -pick["stake"]
        assert pick["profit"] == pytest.approx(due, abs=0.00501)
    assert_audit_is_clean(arena)


@pytest.mark.starts_from("next_year_url")
def test_the_ticks_of_a_day_with_a_doubleheader_price_settle_and_close_each_game(arena, replay):
    replay.point(arena, "2026-08-17T15:00Z")
    while arena.now() < datetime(2026, 8, 18, 8, tzinfo=UTC):
        assert errors(tick(arena)) == []
        assert tick(arena) == []
        replay.point(arena, max(next_job(arena)[1], arena.now() + timedelta(minutes=15)))
    tick(arena)

    decided = log(arena)
    assert decided.groupby("game_id").size().tolist() == [ON_A_PRICED_GAME] * 11
    assert "missed" not in set(decided.reason)
    home = decided[decided.agent == "home"]
    pair = home[home.duplicated("home", keep=False)]
    assert (len(pair), pair.price.nunique()) == (2, 2)
    assert home.outcome.isin(["won", "lost"]).all()
    assert home.clv.notna().sum() >= 8
    in_play = "SELECT count(*) FROM price_log JOIN game_log USING (game_id) WHERE known_at >= starts_at"
    assert arena.conn.execute(in_play).fetchall() == [(0,)]
    assert_audit_is_clean(arena)


@pytest.mark.starts_from("next_year_url")
def test_a_postponed_games_bets_are_void_and_its_make_up_is_decided_afresh(arena, replay, cli, shared_data):
    replay.point(arena, "2026-04-25T15:00Z")
    play_settle(arena)
    cli("import", shared_data / "odds-other/seven-books-2026.csv.gz", ARENA_NOW=arena.now())
    [(rained_out,)] = arena.conn.execute("SELECT game_id FROM game_log WHERE game_date = '2026-04-25' AND home = 'NYM'")
    arena.conn.execute(
        "INSERT INTO quotes VALUES (%(game)s, 'a', 'moneyline', NULL, 1.9, 1.9, %(now)s, %(now)s, 'fetched', 'test')",
        {"game": rained_out, "now": arena.now()},
    )
    play_slate(arena, "morning")
    replay.point(arena, "2026-04-26T15:00Z")
    play_slate(arena, "morning")

    bets = log(arena, "agent = 'home' AND home = 'NYM'")
    assert bets.game_date.astype(str).tolist() == ["2026-04-25", "2026-04-26", "2026-04-26"]
    assert bets.iloc[0][["decision", "outcome", "profit"]].tolist() == ["pick", "void", 0]
    assert bets.outcome[1:].isna().all()


@pytest.mark.parametrize(("moment", "says"), [("2025-07-16T15:00Z", "off day"), ("2025-12-15T15:00Z", "off season")])
def test_a_day_with_no_games_says_why(arena, replay, cli, moment, says):
    # These box scores would only take time to fetch.
    arena.conn.execute("UPDATE lookups SET asked_at = %s", [moment])
    replay.set(now=moment)
    done = cli("slate", **replay.environment, ARENA_NOW=moment)
    assert (done.returncode, done.stdout) == (0, "")
    assert says in done.stderr.splitlines()[-1]


def test_while_the_schedule_is_down_a_tick_fails_and_the_morning_waits_and_then_catches_up(arena, replay, cli):
    replay.set(now="2025-06-02T15:00Z", fail={"mlb": 500})
    done = cli("tick", **replay.environment, ARENA_NOW="2025-06-02T15:00Z")
    assert done.returncode == 1
    assert re.match(r"Failed: .*settle.*MLB Stats API: answered 500", done.stderr.splitlines()[-1])
    assert log(arena).empty

    replay.set(now="2025-06-02T15:15Z", fail={"feed": 500, "weather": 500, "odds": 500})
    done = cli("tick", "--json", **replay.environment, ARENA_NOW="2025-06-02T15:15Z", ODDS_API_KEY="rehearsal-key")
    assert done.returncode == 0
    assert [job["job"] for job in json.loads(done.stdout) if job["error"]] == ["news", "morning"]
    assert "last_game_missing" not in set(log(arena).reason)
    assert len(log(arena, "agent = 'big_jake'")) == 7
