"""Names, headlines, rationales and errors that look like Markdown, HTML or formulas."""

import csv
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
from psycopg.types.json import Jsonb

from arena.db.connection import connect
from tests.arena.reports.standings.logged import add_decision, add_forecast, add_quote, insert
from tests.dashboard.site import follow

ODD = "=<img src=/x><u>u</u> **b** ![i](/y) $1$ :red[r]"
NOW = datetime(2025, 6, 2, 16, tzinfo=UTC)


@pytest.fixture(scope="module")
def odd_url(new_database):
    url = new_database()
    with connect(url) as conn:
        definition = Jsonb({"name": "ace", "nickname": ODD, "style": ODD})
        insert(conn, "agent_versions", agent="ace", version=1, is_control=False, definition=definition)
        add_decision(conn, "2025-05-30", back_calculated=True)
        add_decision(conn, "2025-06-01", run=ODD)
        game_id = add_decision(conn, "2025-06-02", rationale=ODD, book=ODD)
        add_decision(conn, "2025-06-01", outcome="lost")
        add_forecast(conn, game_id, 0.6)
        add_quote(conn, game_id, "15:00", 2.0, 1.85, book=ODD)
        insert(conn, "starters", game_id=game_id, is_home=True, player=ODD, known_at="2025-06-01", stamp="fetched")
        article = {"title": ODD, "summary": ODD, "source": ODD, "url": "javascript:void(0)", "known_at": str(NOW)}
        call = {"model": "claude", "purpose": "judge", "reply": ODD, "error": None}
        signal = {"judge": "claude", "action": "reduce", "hurts": "home", "multiplier": 0.8, "reason": ODD}
        shown = {"cited": [1], "bundle": Jsonb([article]), "calls": Jsonb([call]), "judged_at": "2025-06-02 15:00Z"}
        insert(conn, "signals", run="live", game_id=game_id, decision_window="morning", **signal, **shown)
        insert(conn, "spend", day="2025-06-02", purpose="judge", model="claude", cost=0.002)
        insert(conn, "jobs", job="news", started_at=NOW, seconds=1, error=ODD)
        insert(conn, "source_states", source=ODD, failed_at=NOW, error=ODD)
    return url


def test_outside_text_stays_text_on_every_page(visit, odd_url):
    page = visit(odd_url, "model", ARENA_NOW=NOW)
    least = {
        "": 1,
        "today": 4,
        "agent": 2,
        "decision?run=live&agent=ace&game=2025-06-02-CIN-CHC-1": 9,
        "news": 1,
        "system": 3,
        "sql?" + urlencode({"q": f'SELECT rationale AS "{ODD}" FROM decision_log'}): 2,
        "sql?" + urlencode({"q": f'SELECT "{ODD}"'}): 1,
        "?" + urlencode({"run": ODD}): 1,
    }
    for path, times in least.items():
        assert follow(page, f"./{path}").count(ODD) >= times, path
        assert page.get_by_test_id("stMain").locator("img, u, strong, .katex, a[href^=javascript]").count() == 0, path


def test_a_visitor_sees_an_article_but_not_the_feed_or_file_that_it_came_from(visit, odd_url):
    page = visit(odd_url, "decision?run=live&agent=ace&game=2025-06-02-CIN-CHC-1", ARENA_NOW=NOW, ARENA_PUBLIC=1)
    assert page.locator(".arena ol li").inner_text().count(ODD) == 2  # its title and its summary


def test_a_downloaded_csv_runs_no_formula(visit, odd_url):
    query = "SELECT rationale, -stake AS out FROM decision_log WHERE game_date = '2025-06-02'"
    page = visit(odd_url, "sql?" + urlencode({"q": query}))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert list(csv.reader(lines)) == [["rationale", "out"], [f"'{ODD}", "-10.0"]]


def test_back_calculated_history_is_dashed_noted_and_marked(visit, odd_url):
    page = visit(odd_url)
    assert "Dashed stretches are back-calculated" in page.inner_text("body")
    assert page.locator('.marks path[stroke-dasharray="5,4"]').count() > 0
    assert "1 back-calculated picks made +$10" in follow(page, "./agent")
    assert page.get_by_role("row").filter(has_text="back-calculated").all_inner_texts()[0].count("30 May 2025") == 1
    assert "Back-calculated" in follow(page, "./decision?run=live&agent=ace&game=2025-05-30-CIN-CHC-1")


def test_times_are_the_viewers_and_odds_follow_the_switch_from_page_to_page(visit, odd_url):
    page = visit(odd_url, "today?day=2025-06-02", timezone_id="America/Chicago")
    assert "18:10 CDT" in page.inner_text(".card")
    assert "CHC +100" in page.inner_text(".card")
    page.get_by_text("Decimal", exact=True).click()
    page.get_by_text("CHC 2.00").click()
    page.get_by_text("Prices over time").wait_for()
    assert "CHC 2.00" in page.inner_text(".figures")
    assert "odds=Decimal" in page.url
