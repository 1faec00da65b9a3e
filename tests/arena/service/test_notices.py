import json
from datetime import UTC, datetime, timedelta

import pandas as pd
from pydantic import SecretStr

from agents.definition import Agent
from arena.errors import SourceError
from arena.facts.games import store_games
from arena.ingest.sources.health import source_states
from arena.run.day.alerts import alerts
from arena.run.day.jobs import job
from arena.run.day.notices import send_notices
from memory.log import agent_versions

DAY = pd.Timestamp("2025-06-01")
GAME = {"season": 2025, "game_date": DAY, "game_number": 1, "home": "CHC", "away": "CIN", "is_night": False}
GAME |= {"starts_at": datetime(2025, 6, 1, 18, 20, tzinfo=UTC), "status": "scheduled"}


def heard(chat):
    return [(body["title"], body["message"]) for body in (json.loads(r.body) for r in chat.asked("/hook"))]


def pick(arena, agent, market="moneyline", side="home", line=None, is_control=False):
    [game_id] = store_games(arena.conn, pd.DataFrame([GAME]))
    agent_versions(arena.conn, [Agent(name=agent)])
    arena.conn.execute(
        """INSERT INTO decisions (run, agent, game_id, agent_version, is_control, decision_window, decided_at, decision,
               reason, rationale, market, side, line, book, price, model_probability, edge, sized_cents,
               stake_before_news_cents, stake_cents)
           VALUES ('live', %s, %s, 1, %s, 'morning', %s, 'pick', '', '', %s, %s, %s, 'fanduel', 2.5, 0.425, 0.0625,
               1000, 1000, 1000)""",
        [agent, game_id, is_control, arena.now(), market, side, line],
    )


def fail(arena, cause="answered 500."):
    with job(arena, "news"):
        raise SourceError("A feed", cause)


def test_picks_and_then_results_are_each_sent_once(arena, chat):
    pick(arena, "ann")
    pick(arena, "bob")
    pick(arena, "cat", "total", "under", 8.5)
    pick(arena, "coin", is_control=True)
    send_notices(arena)
    arena.settings.arena_now += timedelta(hours=1)
    pick(arena, "dan")
    send_notices(arena)
    store_games(arena.conn, pd.DataFrame([GAME | {"status": "final", "home_runs": 9, "away_runs": 1, "ended_on": DAY}]))
    arena.conn.execute(
        """UPDATE decisions SET settled_at = now(), outcome = CASE side WHEN 'home' THEN 'won' ELSE 'lost' END,
                                profit_cents = CASE side WHEN 'home' THEN 1500 ELSE -1000 END"""
    )
    send_notices(arena)
    send_notices(arena)
    assert heard(chat) == [
        (
            "Rehearsal: Picks of 2025-06-01",
            "CIN at CHC, 18:20 UTC: CHC to win at +150 (FanDuel), no worse than +140; $20.00 from ann, bob\n"
            "CIN at CHC, 18:20 UTC: Under 8.5 at +150 (FanDuel), no worse than +140; $10.00 from cat",
        ),
        (
            "Rehearsal: Results of 2025-06-01",
            "ann: 1-0, +$15.00\nbob: 1-0, +$15.00\ndan: 1-0, +$15.00\ncat: 0-1, −$10.00",
        ),
    ]


def test_a_slate_too_long_for_one_message_loses_no_pick_even_if_a_part_must_be_sent_again(arena, chat):
    for number in range(40):
        pick(arena, f"agent_{number}", "total", "over", 100 + number)
    chat.answers["/hook"] = lambda _: (500, {}, {}) if len(chat.requests) == 2 else {}
    send_notices(arena)
    arena.settings.arena_now += timedelta(minutes=11)
    send_notices(arena)
    first, refused, second = (text for _, text in heard(chat))
    assert refused == second and len(first) <= 1900
    assert [line.split()[-1] for line in f"{first}\n{second}".splitlines()] == [f"agent_{n}" for n in range(40)]


def test_a_job_that_keeps_failing_is_told_once_a_day_and_stops_alerting_when_it_mends(arena, chat):
    for hours in (0, 1, 1, 22):
        arena.settings.arena_now += timedelta(hours=hours)
        fail(arena)
        send_notices(arena)
    assert [text for _, text in heard(chat)] == ["The news job had an error at 15:00 UTC. A feed: answered 500."] * 2
    with job(arena, "news"):
        pass
    assert alerts(arena) == []


def test_outside_text_can_neither_ping_a_channel_nor_make_a_link(arena, chat):
    fail(arena, "@everyone <!channel> [claim](http://127.0.0.1/) \x1b[2J")
    send_notices(arena)
    [(_, text)] = heard(chat)
    assert not any(live in text for live in ("@everyone", "<!channel>", "](", "\x1b"))
    assert "@everyone <!channel>" in text.replace("\u200b", "")


def test_a_failing_notifier_stops_nothing_and_only_it_is_tried_again(arena, chat):
    hook = arena.settings.arena_notify.get_secret_value()
    arena.settings.arena_notify = SecretStr(f"{hook.replace('hook', 'down')},{hook}")
    fail(arena)
    send_notices(arena)
    send_notices(arena)
    assert (len(chat.asked("/down")), len(heard(chat))) == (1, 1)
    assert source_states(arena)["error"].dropna().tolist() == [
        "Notifier 1 (JSON): did not take a notice. Check ARENA_NOTIFY."
    ]
    chat.answers["/down"] = {}
    arena.settings.arena_now += timedelta(minutes=10)
    send_notices(arena)
    send_notices(arena)
    assert (len(chat.asked("/down")), len(heard(chat))) == (2, 1)


def test_an_unreadable_notify_address_stops_nothing_and_is_not_repeated(arena):
    arena.settings.arena_notify = SecretStr("nosuch://token-of-mine")
    fail(arena)
    send_notices(arena)
    [error] = source_states(arena)["error"]
    assert "ARENA_NOTIFY" in error
    assert "token-of-mine" not in error


def test_a_scheduler_that_has_gone_quiet_shows_as_overdue_jobs(arena):
    store_games(arena.conn, pd.DataFrame([GAME]))
    arena.settings.arena_now = datetime(2025, 5, 31, 14, tzinfo=UTC)
    with job(arena, "settle"):
        pass
    seen = {}
    for hour, minute in ((15, 10), (15, 30), (17, 50)):
        arena.settings.arena_now = datetime(2025, 6, 1, hour, minute, tzinfo=UTC)
        seen[hour, minute] = [alert.key.split()[1] for alert in alerts(arena)]
    assert seen == {(15, 10): [], (15, 30): ["morning"], (17, 50): ["settle", "morning", "late"]}


def test_a_pick_that_is_void_before_its_notice_goes_out_is_not_announced(arena, chat):
    pick(arena, "ann")
    arena.conn.execute("UPDATE decisions SET settled_at = %s, outcome = 'void', profit_cents = 0", [arena.now()])
    send_notices(arena)
    assert [title for title, _ in heard(chat) if "Picks" in title] == []
