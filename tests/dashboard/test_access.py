import os
import time

import pytest
from pydantic import SecretStr

from agents.engine.reasons import REASONS
from arena.service.sessions import begin_session, is_signed_in
from arena.settings import Settings
from dashboard.frame import SCREENS
from tests.arena.reports.standings.logged import add_decision, insert
from tests.dashboard.site import drawn, follow

PASSWORD = "open sésame"


def sign_in(page, password):
    page.get_by_role("textbox", name="Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def test_with_a_password_no_page_shows_anything_until_it_is_given(visit, conn, database_url):
    add_decision(conn, "2025-06-01", agent="secretive")
    page = visit(database_url, "system", ARENA_PASSWORD=PASSWORD)
    for screen in SCREENS:
        assert follow(page, f"./{screen.name}".replace("leaderboard", "")).startswith("Sign in"), screen
    follow(page, "./agent")
    sign_in(page, "open sesame")
    page.get_by_text("That is not the password").wait_for()
    assert "secretive" not in drawn(page)

    sign_in(page, PASSWORD)
    page.get_by_role("heading", name="secretive").wait_for()
    drawn(page)
    page.reload()
    assert "secretive" in drawn(page)
    [cookie] = [cookie for cookie in page.context.cookies() if cookie["name"] == "arena_owner"]
    assert cookie["httpOnly"] and "same" not in cookie["value"]

    follow(page, "./system")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    drawn(other_tab)
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("heading", name="Sign in").wait_for()
    other_tab.get_by_role("button", name="Pause").first.click()
    other_tab.get_by_role("heading", name="Sign in").wait_for()
    assert not conn.execute("SELECT FROM pauses").fetchall()
    page.reload()
    assert drawn(page).startswith("Sign in")


@pytest.mark.parametrize("settings", [{"ARENA_PASSWORD": PASSWORD}, {}], ids=["with a password", "with none"])
def test_a_public_arena_opens_only_the_read_only_pages(visit, conn, database_url, settings):
    add_decision(conn, "2025-06-01")
    page = visit(database_url, "system", ARENA_PUBLIC=1, **settings)
    texts = {screen.name: follow(page, f"./{screen.name}".replace("leaderboard", "")) for screen in SCREENS}
    assert {name for name, text in texts.items() if text.startswith("Sign in")} == {"workshop", "sql", "system"}
    assert "$1,010" in texts["leaderboard"]


def test_only_the_owner_is_shown_a_cause_that_may_name_hosts_and_paths(visit, conn, database_url):
    outage = "postgresql://arena@/arena?host=/nowhere/private"
    assert "/nowhere/private" in drawn(visit(outage))
    shown = drawn(visit(outage, ARENA_PUBLIC=1))
    assert "can't be shown just now" in shown and "private" not in shown

    definition = '{"name": "ace", "strategy": "own_rules:choose"}'
    insert(conn, "agent_versions", agent="ace", version=1, is_control=False, definition=definition)
    add_decision(conn, "2025-06-01", run="past", stake=0, reason="price_stale", rationale="OSError: /home/me/private")
    [(game,)] = conn.execute("SELECT game_id FROM games")
    path = f"decision?run=past&agent=ace&game={game}"
    assert "/home/me/private" in drawn(visit(database_url, path))
    shown = drawn(visit(database_url, path, ARENA_PUBLIC=1))
    assert REASONS["price_stale"] in shown and "private" not in shown


def test_a_session_ends_with_its_time_or_its_password(tmp_path):
    settings = Settings(arena_home=tmp_path, arena_password=PASSWORD)
    session = begin_session(settings)
    assert is_signed_in(settings, session)
    assert not is_signed_in(settings.model_copy(update={"arena_password": SecretStr("another")}), session)
    assert not any(is_signed_in(settings, other) for other in ("", "..", f"{session}é"))
    [file] = (tmp_path / "sessions").iterdir()
    os.utime(file, (0, time.time() - 31 * 24 * 3600))
    assert not is_signed_in(settings, session)
