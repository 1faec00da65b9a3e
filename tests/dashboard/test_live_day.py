"""A day played by the real scheduler behind open pages, with three books, a feed and Claude on loopback."""

import re
import threading
import time

import pytest
from pydantic import SecretStr

from arena.roster.entrants import checked_agent, enter
from arena.service import heartbeat
from dashboard.frame import SCREENS
from features.clubs import CLUBS
from tests.arena.ingest.sources.service import odds_event
from tests.arena.run.day.played_day import PlayedDay, moment
from tests.dashboard.site import PATIENCE_MS, PHONE, drawn, follow
from tests.dashboard.test_pages import SPILLS
from tests.league import log
from tests.news.newsroom import open_newsroom, rss, says

pytestmark = pytest.mark.starts_from("league_url")
BOOKS = {"draftkings": (-165, 145), "fanduel": (-161, 140), "betmgm": (-170, 150)}
ROSTER = """
[[agent]]
name = "early"
sides = "home"
min_edge = -1
max_edge = 1
[[agent]]
name = "tardy"
window = "late"
sides = "home"
min_edge = -1
max_edge = 1
"""
ARTICLE = "https://news.example/private-feed/1"


@pytest.fixture
def day(arena, tmp_path, monkeypatch):
    def odds(_):
        events = []
        for _, start, home, away, *_ in playing.games:
            each = [odds_event(start.isoformat(), *BOOKS[book], home=home, away=away, book=book) for book in BOOKS]
            if start.date() == arena.today():
                events.append(each[0] | {"bookmakers": [event["bookmakers"][0] for event in each]})
        return playing.lie("odds", events, None)

    with PlayedDay(arena) as playing, open_newsroom() as playing.newsroom:
        settings, playing.answers["/odds"] = arena.settings, odds
        settings.arena_odds_url, settings.odds_api_key = playing.url, SecretStr("odds-hush")
        settings.anthropic_base_url, settings.anthropic_api_key = playing.newsroom.url, SecretStr("sk-hush")
        settings.arena_feeds, playing.newsroom.pages["/feed"] = f"{playing.newsroom.url}/feed", rss()
        settings.arena_agents = tmp_path / "roster.toml"
        settings.arena_agents.write_text(ROSTER)
        monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 1)
        playing.scheduler = heartbeat.Heartbeat(settings, arena.url, arena.now)
        yield playing
        assert playing.scheduler.stop(PATIENCE_MS / 1000)


def until_done(day, name, when):
    """Move the clock, and wait for the scheduler to finish that job."""
    day.at(when)
    query = "SELECT FROM job_log WHERE job = %s AND started_at = %s AND seconds IS NOT NULL"
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not day.arena.conn.execute(query, [name, moment(when)]).rowcount:
        assert time.monotonic() < deadline, f"the scheduler never ran {name}"
        time.sleep(0.1)


def test_pages_follow_a_day_from_first_start_through_an_outage_to_a_late_veto(visit, day, arena, database_url):
    def opened(path, **options):
        roster = arena.settings.arena_agents
        return visit(
            database_url, path, ARENA_NOW=arena.now(), ARENA_AGENTS=roster, ODDS_API_KEY="odds-hush", **options
        )

    may_answer = threading.Event()
    day.lie = lambda route, reply, _: may_answer.wait(60) and reply if route == "schedule" else (403, {}, {})
    day.at("02T15:00")
    page = opened("sql", ARENA_PUBLIC=1)
    day.scheduler.start()
    while not day.asked("/schedule"):
        time.sleep(0.05)
    text = follow(page, "./today")
    may_answer.set()
    assert "Now reading the schedule and scores. The first start" in text and "arena slate" not in text
    page.locator(".card").nth(5).wait_for()  # with no click or reload
    until_done(day, "morning", "02T15:00")
    page.get_by_text("Now making").wait_for(state="detached")
    for screen in SCREENS[:3]:
        text = follow(page, f"./{screen.name}".replace("leaderboard", ""))
        assert "No source of prices is answering" in text and "403" not in text, screen

    day.lie = lambda route, reply, _: reply
    until_done(day, "morning", "02T15:15")
    day.at("02T18:00")
    enter(arena, checked_agent({"name": "newcomer", "sides": "away", "min_edge": -1, "max_edge": 1}, ""))
    until_done(day, "latecomers", "02T18:00")
    assert log(arena, "agent = 'newcomer'").decision_window.tolist() == ["morning"] * 6

    [(game_id, club)] = arena.conn.execute(
        "SELECT game_id, home FROM games WHERE game_date = %s ORDER BY starts_at, game_id LIMIT 1", [arena.today()]
    )
    day.newsroom.pages["/feed"] = rss(
        (f"{CLUBS[club].nickname}' ace scratched", "A sore elbow, the MLB club said.", ARTICLE)
    )
    day.newsroom.replies = [says("veto", "home", 0, [1], "Their ace is out.")]
    until_done(day, "late", "02T22:40")

    page = opened("today", viewport=PHONE, color_scheme="dark")
    card = page.locator(f".card:has(a[href*='{game_id}'])")
    assert page.locator(".notice.bad").count() == 0 and page.evaluate(SPILLS) == []
    assert re.search(r"BetMGM \+150.*FanDuel −161", card.inner_text(), re.DOTALL)
    assert "too late for 1 bet, which stands" in card.inner_text()
    bets = {text.split()[0]: text for text in card.locator("a.pick:visible").all_inner_texts()}
    assert [name for name, text in bets.items() if "vetoed" in text] == ["tardy"] and len(bets) == 3
    assert re.search(r"tardy.*vetoed \$10.00", follow(page, "./news"), re.DOTALL)
    assert "No source of prices" not in follow(page, "./system") and page.locator(".notice.bad").count() == 0
    decision = f"decision?run=live&game={game_id}&agent=tardy"
    assert "Their ace is out." in follow(page, f"./{decision}") and page.locator(f"a[href='{ARTICLE}']").count() == 1
    visitor = opened(decision, ARENA_PUBLIC=1)
    assert "ace scratched" in drawn(visitor) and "private-feed" not in visitor.content()
