"""Links, dates, the owner's switches and the news, on a small log."""

import pytest

from arena.roster.entrants import current_roster
from tests.arena.reports.standings.logged import add_decision, add_game, insert
from tests.dashboard.site import drawn, follow

NOW = "2025-06-04T16:00Z"


@pytest.fixture
def page(visit, conn, database_url):
    add_decision(conn, "2025-06-01", agent="big_jake")
    trimmed = add_decision(conn, "2025-06-03", agent="big_jake", stake=8, stake_before_news_cents=1000, outcome="lost")
    for game_id, reason in ((trimmed, "A sore wrist."), (add_game(conn, "2025-06-04"), "Fresh this morning.")):
        said = {"judge": "rules", "action": "reduce", "hurts": "home", "multiplier": 0.8, "reason": reason}
        shown = {"decision_window": "morning", "judged_at": f"{game_id[:10]} 15:00Z", "cited": "{}", "bundle": "[]"}
        insert(conn, "signals", run="live", game_id=game_id, **said, **shown)
    return visit(database_url, "news", ARENA_NOW=NOW)


def test_a_page_shows_what_its_link_asks_for_or_says_why_not(page):
    assert "run=live" in page.url
    text = drawn(page)
    assert "Fresh this morning." in text and "trimmed $10.00 to $8.00" in text
    assert "From is after To, so this shows 1 Jun 2025 to 3 Jun 2025" in follow(
        page, "./?from=2025-06-03&to=2025-06-01"
    )
    assert "To was 1 Jan 2030, but these games end on 3 Jun 2025" in follow(page, "./?to=2030-01-01")
    text = follow(page, "./today?day=2025-01-15")
    assert "15 Jan 2025" in text and "This run has no games on that day" in text
    text = follow(page, "./today?day=2025-06-03")
    assert "trimmed from $10.00" in text and "too late for" not in text


def test_the_owner_pauses_retires_and_brings_back_an_agent(page, arena):
    def click(label, shows):
        page.get_by_role("button", name=label).click()
        page.get_by_text(shows).first.wait_for()
        drawn(page)

    follow(page, "./system?whom=big_jake")
    click("Pause", "Paused, and making no bets: Big Jake.")
    assert "Paused, and making no bets: Big Jake." in follow(page, "./")
    follow(page, "./system?whom=big_jake")
    click("Retire", "will make no more bets")
    click("Yes, retire it", "Bring it back")
    assert "big_jake" not in [agent.name for agent in current_roster(arena)]
    follow(page, "./")
    assert "retired" in page.inner_text(".standings")
    arena.conn.execute("UPDATE runs SET is_rehearsal = true")
    follow(page, "./system?whom=big_jake")
    click("Bring it back", "Change its rules")
    assert "Nobody is paused" in drawn(page)
