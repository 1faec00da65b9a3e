"""The late window while the only price source is down."""

from datetime import timedelta

import pytest

from arena.db.connection import connect
from arena.run.day import due
from arena.run.day.alerts import overdue_jobs
from arena.run.day.steps import late_job
from arena.run.day.tick import next_job, tick
from tests.conftest import rehearsal
from tests.league import ON_A_PRICED_GAME, at, log, play_morning

pytestmark = pytest.mark.starts_from("one_game_url")


@pytest.fixture(scope="module")
def one_game_url(new_database, league_url):
    url = new_database(league_url)
    with connect(url) as conn:
        arena = at(rehearsal(conn, url), 0)
        conn.execute(
            """UPDATE games SET status = 'postponed', home_runs = NULL, away_runs = NULL, ended_on = NULL
               WHERE game_date = '2025-04-01' AND game_id <> (
                   SELECT game_id FROM games WHERE game_date = '2025-04-01' ORDER BY starts_at DESC LIMIT 1)"""
        )
        conn.execute("DELETE FROM quotes WHERE known_at > %s", [arena.now()])
        play_morning(arena, 0)
    return url


@pytest.fixture
def start(arena):
    """First pitch of the one game left today, whose last price is the morning's."""
    at(arena, 0)
    [(start,)] = arena.conn.execute("SELECT starts_at FROM games WHERE game_date = '2025-04-01' AND status = 'final'")
    return start


def late(arena, start, minutes_before, on_request=False):
    arena.settings.arena_now = start - timedelta(minutes=minutes_before)
    run = late_job(arena, on_request=on_request)
    return run, log(
        arena, f"agent = 'last_call' AND game_id IN (SELECT game_id FROM games WHERE starts_at = '{start}')"
    )


def test_an_outage_is_waited_out_and_the_game_decided_on_the_first_fresh_price(arena, start):
    run, decided = late(arena, start, 60)
    assert decided.empty and run.has_failed and "ESPN" in run.error
    assert next_job(arena) == ("late", start - timedelta(minutes=55))

    arena.conn.execute(
        """INSERT INTO quotes
           SELECT game_id, 'draftkings', 'moneyline', NULL, 1.93, 1.93, %(at)s, %(at)s, 'fetched', 'x'
           FROM games WHERE starts_at = %(start)s""",
        {"at": start - timedelta(minutes=56), "start": start},
    )
    run, decided = late(arena, start, 55)
    assert decided.price.tolist() == [1.93] and not run.has_failed


def test_the_last_call_decides_by_a_skip_that_says_why(arena, start):
    assert late(arena, start, 17)[1].empty
    assert due.late_tries(arena, due.slate_games(arena)).tolist() == [start - timedelta(minutes=15)]
    run, decided = late(arena, start, 15)
    assert decided[["decision", "reason"]].to_numpy().tolist() == [["skip", "price_stale"]]
    assert "ESPN" in run.error and not run.has_failed


def test_a_person_who_asks_gets_the_decision_at_once(arena, start):
    assert late(arena, start, 60, on_request=True)[1].reason.tolist() == ["price_stale"]


def test_a_game_that_is_being_waited_for_is_overdue_only_once_the_tries_stop(arena, start):
    late(arena, start, 60)
    arena.settings.arena_now = start - timedelta(minutes=34)
    assert [alert.key for alert in overdue_jobs(arena)] == ["overdue late 2025-04-01"]
    late(arena, start, 34)
    assert overdue_jobs(arena) == []


def test_ticks_through_an_outage_leave_no_agent_undecided_and_decide_once(arena, start):
    tries = []
    for minutes_before in (58, 57, 15, 14):
        arena.settings.arena_now = start - timedelta(minutes=minutes_before)
        tries += [minutes_before for job in tick(arena) if job.name == "late"]
    assert tries == [58, 15]
    assert len(log(arena, "game_id IN (SELECT game_id FROM games WHERE status = 'final')")) == ON_A_PRICED_GAME
    assert arena.conn.execute("SELECT count(*) FROM decision_rounds WHERE decision_window = 'late'").fetchall() == [
        (1,)
    ]
