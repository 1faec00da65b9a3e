import pytest

from arena.db.connection import connect
from memory.log import agent_versions
from tests.arena.run.memory.conftest import PLAYERS, arena_at
from tests.arena.run.memory.league import ROAD, draw_league
from tests.dashboard.site import drawn, follow


@pytest.fixture(scope="module")
def learned_url(new_database):
    url, league = new_database(), draw_league(7, seasons=1, days=70, blind_spot=(ROAD,), cost=0.1)
    with connect(url) as conn:
        league.store_facts(conn)
        agent_versions(conn, PLAYERS)
        league.log_backtest(arena_at(conn, url, None), "backtest", PLAYERS)
    return url


def type_in(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Enter")


def test_a_stranger_sees_lessons_teachers_and_recall_and_has_no_controls(visit, learned_url):
    page = visit(learned_url, "memory", ARENA_PUBLIC=1)
    text = drawn(page)
    assert "Skip road teams." in text.split("Who learned from whom")[1] and "(lesson " in text
    page.get_by_role("link", name="Skip road teams.").first.click()
    page.get_by_text("It passed as a canary").first.wait_for()

    assert "Recall: its" in follow(page, "./memory?view=Recall")
    type_in(page, "Recall", "home underdogs at night")
    page.get_by_text("settled decisions are on home underdogs at night").wait_for()
    assert "Only the owner searches by meaning" in drawn(page)
    assert "Propose a lesson" not in follow(page, "./memory?run=live")


def test_the_owner_confirms_a_parsed_rule_and_then_forces_and_retires_it(visit, conn, database_url):
    page = visit(database_url, "memory")
    type_in(page, "Your lesson", "skip <b>lefties</b>")
    page.get_by_text("won't guess").wait_for()
    type_in(page, "Your lesson", "Big Jake should avoid road dogs")
    page.get_by_text("at_home = 0 and win_chance < 0.5").wait_for()
    assert not conn.execute("SELECT FROM lessons").rowcount

    page.get_by_role("button", name="propose it").click()
    page.get_by_role("link", name="1. Skip road underdogs.").click()
    page.get_by_role("button", name="Force it").click()
    page.get_by_text("Forced by the owner.").wait_for()
    drawn(page)
    page.get_by_role("button", name="Retire it").click()
    page.get_by_text("Lesson 1 is retired.").wait_for()
    changes = conn.execute(
        "SELECT agent, stage, changed_by FROM lesson_changes JOIN lessons USING (lesson) ORDER BY change"
    )
    assert changes.fetchall() == [("big_jake", stage, "owner") for stage in ("shadow", "active", "retired")]
