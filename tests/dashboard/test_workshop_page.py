import pytest

from agents.explain.figures import gain
from arena.roster.entrants import edit, find_agent
from arena.run.settlement import settle
from tests.dashboard.site import PHONE, drawn, follow
from tests.league import at, play_morning

pytestmark = pytest.mark.starts_from("three_days_url")
NOW = "2025-04-04T15:00Z"


def tile(page, label):
    """A figure of the trial, and the remark under it."""
    return page.locator(f".figures > div:has(dt:text-is('{label}')) dd").all_inner_texts()


def redrawn(page, action):
    """Do something that runs the page again, and wait for the result."""
    page.evaluate(
        """() => {
            window.hasRun = false;
            const app = document.querySelector('[data-test-script-state]');
            const watch = new MutationObserver(() => window.hasRun = true);
            watch.observe(app, {attributeFilter: ['data-test-script-state']});
        }"""
    )
    action()
    page.wait_for_function("window.hasRun")
    return drawn(page)


def slide(page, label, key):
    return redrawn(page, lambda: page.get_by_role("slider", name=label).press(key))


def enter(page, name):
    if name:
        page.get_by_role("textbox", name="Name", exact=True).fill(name)
        redrawn(page, lambda: page.keyboard.press("Enter"))
    return redrawn(page, page.get_by_role("button", name="Enter the arena").click)


def record(conn, agent):
    query = "SELECT count(*) FILTER (WHERE stake > 0), sum(profit)::float8 FROM decision_log WHERE agent = %s"
    [(picks, profit)] = conn.execute(query, [agent])
    return [str(picks), gain(profit)]


def shown(page):
    return [tile(page, "Picks")[0], tile(page, "Profit")[0]]


def test_a_clone_is_tuned_and_entered_and_its_earlier_days_are_those_that_the_trial_showed(visit, arena, database_url):
    # Tall enough not to scroll, which would close an open list.
    page = visit(database_url, "workshop?clone=big_jake", ARENA_NOW=NOW, viewport={"width": 1440, "height": 1500})
    assert shown(page) == record(arena.conn, "big_jake")

    assert "Why it skips: " in slide(page, "Trust in the model", "Home")
    assert shown(page) == ["0", "$0"]
    slide(page, "Trust in the model", "End")
    page.get_by_role("combobox", name="Sizing").click()
    redrawn(page, page.get_by_role("option", name="flat:").click)
    slide(page, "Picks a day", "Home")
    tried = shown(page)
    assert tried[0] == "3" != record(arena.conn, "big_jake")[0]

    assert "Give it a name" in enter(page, "")
    assert "Big_Jake is playing already" in enter(page, "Big_Jake")
    assert "Entered small_jake. Back-calculated 18 decisions" in enter(page, "small_jake")
    entered = find_agent(arena, "small_jake")
    assert (entered.sizing, entered.picks_per_day, entered.trust, entered.stake_cap) == ("flat", 1, 1, 0.08)
    marks = arena.conn.execute("SELECT back_calculated, count(*) FROM ledger WHERE agent = 'small_jake' GROUP BY 1")
    assert marks.fetchall() == [(True, 18)]
    settle(at(arena, 3))
    assert record(arena.conn, "small_jake") == tried


def test_a_design_of_home_underdogs_survives_another_page_and_is_saved_whole(visit, arena, database_url):
    before = edit(arena, "big_jake", {"max_price": 6, "min_edge": 0.0123, "filter": "night or own_rating > -9"})
    page = visit(database_url, "workshop", ARENA_NOW=NOW, viewport={"width": 1440, "height": 1700})
    page.get_by_role("combobox", name="Sides").fill("home under")
    redrawn(page, page.get_by_role("option", name="home underdogs").click)
    follow(page, "./sql")
    follow(page, "./workshop")
    page.get_by_role("button", name="Save as its new rules").click()
    page.get_by_text("plays by these rules").wait_for()
    drawn(page)
    changes = {"sides": "underdogs", "filter": "home and (night or own_rating > -9)"}
    assert find_agent(arena, "big_jake") == before.model_copy(update=changes)

    redrawn(page, page.get_by_text("List what a filter").click)
    assert page.locator("tr:has(code:text-is('night')) td[data-label=High]").inner_text() == "1"
    follow(page, "./workshop?build=A+system")
    page.get_by_role("combobox", name="Bet on").fill("home")
    page.get_by_role("option", name="home").click()
    redrawn(page, page.get_by_role("button", name="Test it").click)
    [(won, lost)] = arena.conn.execute(
        """SELECT count(*) FILTER (WHERE outcome = 'won'), count(*) FILTER (WHERE outcome = 'lost')
           FROM decision_log WHERE agent = 'home'"""
    )
    assert page.locator("td[data-label='Won–lost']").last.inner_text() == f"{won}-{lost}"


def test_a_trial_follows_the_live_run_and_its_figures_stay_in_view_on_a_phone(visit, arena, database_url):
    play_morning(arena, 3)
    before = tile(visit(database_url, "workshop?clone=big_jake", ARENA_NOW=NOW), "Picks")
    page = visit(database_url, "workshop?clone=big_jake", ARENA_NOW="2025-04-05T15:00Z", viewport=PHONE)
    after = tile(page, "Picks")
    assert [int(picks) + int(skips.split()[0]) for picks, skips in (before, after)] == [18, 24]
    page.get_by_text("Heed memory").scroll_into_view_if_needed()
    assert 0 < page.locator(".figures").bounding_box()["y"] < PHONE["height"] / 4
