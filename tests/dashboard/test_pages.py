"""Every page in a real browser: on the demo, on the 2012-19 backtest, and with nothing to show."""

import re

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from agents.explain.figures import dollars, gain, rate
from arena.db.connection import connect
from dashboard.frame import SCREENS
from tests.arena.reports.standings.logged import add_decision
from tests.dashboard.site import PHONE, drawn, follow
from tests.league import ON_A_PRICED_GAME

SPILLS = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    const tables = [...document.querySelectorAll('.arena .scroll:not(.answer), .arena .card')];
    return [main, ...tables].filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText);
}"""


def tour(page, run):
    """The text of each page. None may fail, or be wider than the screen."""
    texts = {}
    for screen in SCREENS:
        path = f"./{screen.name}?run={run}".replace("leaderboard", "")
        if screen.name == "decision" and page.locator("a[href*=decision]").count():
            path = page.locator("a[href*=decision]").first.get_attribute("href")
        texts[screen.name] = follow(page, path)
        assert page.locator(".notice.bad").all_inner_texts() == [], screen
        assert page.evaluate(SPILLS) == [], screen
        assert not re.search(r"\b(nan|None|NaT)\b", texts[screen.name]), screen
        if screen.name in ("leaderboard", "agent", "decision"):
            written = " ".join(page.locator(".arena").all_inner_texts())
            assert not re.findall(r"[a-z]+_[a-z_]+", written), "a name from the code shows"
        assert "Paper money only" in texts[screen.name] and "Retrosheet" in texts[screen.name]
    return texts


def spills_at(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    # A chart takes its new width a moment later.
    page.wait_for_function("[...document.querySelectorAll('.marks')].every(c => c.clientWidth < innerWidth)")
    return page.evaluate(SPILLS)


def asked(url, query):
    with connect(url) as conn:
        return conn.execute(query).fetchall()


@pytest.mark.parametrize("look", [{}, {"viewport": PHONE, "color_scheme": "dark"}], ids=["desktop", "dark phone"])
def test_every_page_of_the_demo_is_drawn_and_says_that_it_is_simulated(visit, demo_url, look):
    page = visit(demo_url, "news", ARENA_DEMO=1, **look)
    texts = tour(page, "live")
    assert [name for name, text in texts.items() if "a simulated league" not in text] == []
    assert texts["leaderboard"].count("too early to tell") >= 15
    assert all(part in texts["decision"] for part in ("What moved the win chance", "Prices over time", "The rails"))
    assert "games on which it spoke" in texts["news"]

    follow(page, "./today")
    demo = make_conninfo(demo_url, dbname=f"{conninfo_to_dict(demo_url)['dbname']}_demo")
    today = "FROM decision_log WHERE run = 'live' AND game_date = (SELECT max(game_date) FROM decision_log)"
    [(games, picks)] = asked(
        demo, f"SELECT count(DISTINCT game_id), count(*) FILTER (WHERE stake > 0 AND NOT is_control) {today}"
    )
    assert (page.locator(".card").count(), page.locator("a.pick:visible").count()) == (games, picks)


def test_every_page_of_the_real_backtest_is_drawn_with_the_logs_own_figures(visit, backtested_url):
    page = visit(backtested_url, "news")
    texts = tour(page, "backtest")
    [(bankroll, roi, at_close)] = asked(
        backtested_url,
        """SELECT 1000 + sum(profit) FILTER (WHERE season = 2019)::float8, (sum(profit) / sum(stake))::float8,
                  (sum(profit_at_close) / sum(stake) FILTER (WHERE profit_at_close IS NOT NULL))::float8
           FROM decision_log WHERE agent = 'steady_eddie' AND decision = 'pick' AND outcome <> 'void'""",
    )
    follow(page, "./")
    row = page.get_by_role("row").filter(has_text="Steady Eddie").inner_text()
    assert all(figure in row for figure in (dollars(bankroll), rate(roi), rate(at_close)))
    [(picks,)] = asked(backtested_url, "SELECT count(*) FROM decision_log WHERE agent = 'big_jake' AND stake > 0")
    assert re.search(rf"Picks\s+{picks:,}\s", texts["workshop"])  # its lessons and recall included
    for name in ("leaderboard", "agent", "workshop", "memory"):
        assert "a what-if, and gets no verdict" in texts[name], name
        assert not re.search("beating the market|losing to|too early to tell", texts[name]), name
    assert re.search(r"The house model\s+0\.66\d\d.*The closing market\s+0\.66\d\d", texts["model"], re.DOTALL)
    assert "The last slate: Sunday 29 Sep 2019" in texts["today"]

    mine = "FROM decision_log WHERE agent = 'weatherman' AND decision = 'pick'"
    [(worst_month,)] = asked(
        backtested_url, f"SELECT sum(profit)::float8 {mine} GROUP BY date_trunc('month', game_date) ORDER BY 1 LIMIT 1"
    )
    follow(page, "./agent?agent=weatherman&order=biggest+loss&odds=Decimal")
    assert gain(worst_month) in page.locator("table:has(th:has-text('months')) tr").last.inner_text()
    assert set(page.locator("td[data-label=Result]").all_inner_texts()[:15]) == {"lost $10.00"}
    for width in (1150, 700):
        assert spills_at(page, width) == [], width
        follow(page, "./" if width == 1150 else "./agent?agent=chalk_charlie")
        assert page.evaluate(SPILLS) == [], width

    [(moved,)] = asked(
        backtested_url,
        f"""SELECT min(game_id) {mine} AND game_id LIKE '%-1' AND EXISTS (
                SELECT FROM games WHERE game_id = left(decision_log.game_id, -1) || '2') AND EXISTS (
                SELECT FROM price_log p WHERE (p.game_id, p.market) = (decision_log.game_id, 'total')
                AND p.line <> decision_log.line)""",
    )
    text = follow(page, f"./decision?run=backtest&game={moved}&agent=weatherman&odds=Decimal")
    assert all(part in text for part in (", game 1 ·", "Why: ", "What moved the runs", "The line, which moved"))
    assert "win chance" not in text and not re.search(r"[+−]\d{3}\b", text)


def test_a_run_at_the_close_has_no_clv_to_show_and_is_ranked_by_profit(visit, conn, database_url):
    add_decision(conn, "2018-06-01", run="past", agent="steady", stake=50)
    add_decision(conn, "2019-06-01", run="past", agent="steady", outcome="lost")
    add_decision(conn, "2019-06-01", run="past", agent="lately")
    page = visit(database_url, viewport=PHONE)
    assert page.locator("td[data-label=Profit]:visible").all_inner_texts() == ["+$40", "+$10"]
    for text in (drawn(page), follow(page, "./agent")):
        assert "judged on returns" in text and "CLV" not in text


def test_choices_go_into_a_link_that_shows_the_same_page(visit, backtested_url):
    page = visit(backtested_url, "?season=2018&from=2018-06-01")
    page.get_by_role("radio", name="CLV").click()
    page.wait_for_url(re.compile("sort=clv"))
    drawn(page)
    clvs = [
        float(text.split("%")[0].replace("−", "-"))
        for text in page.locator("td[data-label=CLV]").all_inner_texts()
        if "%" in text
    ]
    assert len(clvs) >= 10 and clvs == sorted(clvs, reverse=True)
    shared = visit(backtested_url, "?" + page.url.partition("?")[2])
    assert shared.inner_text(".standings") == page.inner_text(".standings")
    assert "Bankroll 2018" in shared.inner_text(".standings")


def test_a_row_leads_to_its_agent_in_the_same_colour_and_on_to_a_decision_and_back(visit, demo_url):
    # The live run is short, so its chart is SVG, whose colours can be read; a long one's is a canvas.
    page = visit(demo_url, "?run=live", ARENA_DEMO=1)
    row = page.get_by_role("row").filter(has_text="Big Jake")
    colour = row.locator(".dot").get_attribute("style").removeprefix("background:")
    assert page.locator(f'.marks path[stroke="{colour}"]').count() > 0
    for width in (700, 1150, 1200, 1440):  # with every column, and the verdict last
        assert spills_at(page, width) == [], width
    colours = {dot.get_attribute("style") for dot in page.locator(".standings .dot").all()}
    assert len(colours) == ON_A_PRICED_GAME - 2  # the three controls share one
    row.click()
    page.get_by_role("heading", name="Its rules").wait_for()
    assert "half Kelly" in drawn(page)
    assert page.locator("h2 .dot").get_attribute("style").endswith(colour)
    page.locator("tr:has(a[href*=decision])").first.click()
    page.get_by_role("heading", name="Big Jake bet on").wait_for()
    drawn(page)
    page.go_back()
    page.get_by_role("heading", name="Why it skips").wait_for()


def test_an_empty_arena_says_what_to_do_next_on_every_page(visit, database_url):
    texts = tour(visit(database_url, "news"), "live")
    for name in ("leaderboard", "today", "agent", "model", "news"):
        assert "arena slate" in texts[name], name
    assert "Click a pick" in texts["decision"]
    assert "arena serve" in texts["system"]


def test_a_rehearsals_database_says_so_on_every_page_even_on_the_real_clock(visit, conn, database_url):
    add_decision(conn, "2025-06-01")
    conn.execute("UPDATE runs SET is_rehearsal = true")
    texts = tour(visit(database_url, "news"), "live")
    assert [name for name, text in texts.items() if not text.startswith("Rehearsal")] == []


def test_a_garbled_link_still_gives_a_page(visit, conn, database_url):
    add_decision(conn, "2025-06-01")
    page = visit(database_url, "agent?run=gone&agent=%00&season=1e9&from=2030-01-01&to=soon&page=-1&odds=x")
    assert "$1,010" in drawn(page)
    assert "names no decision" in follow(page, "./decision?run=%00&game=x&agent=y")


def test_the_owner_pauses_and_resumes_from_the_system_page(visit, conn, database_url):
    page = visit(database_url, "system")
    held = "SELECT agent FROM pauses WHERE resumed_at IS NULL"
    page.get_by_role("button", name="Pause").click()
    page.get_by_text("The arena is paused").wait_for()
    assert conn.execute(held).fetchall() == [(None,)]
    drawn(page)
    page.get_by_role("button", name="Resume").click()
    page.get_by_text("Nobody is paused").wait_for()
    assert conn.execute(held).fetchall() == []


def test_the_editor_runs_what_is_typed_and_keeps_it_when_it_fails(visit, database_url):
    page = visit(database_url, "sql")
    for query, answer in (("SELECT 6 * 7000 AS n", "42000"), ("DELETE FROM game_log", "SQL here is read-only")):
        page.get_by_role("textbox", name="Query").fill(query)
        page.get_by_role("button", name="Run", exact=True).click()
        page.get_by_text(answer).wait_for()
        drawn(page)
        assert page.get_by_role("textbox", name="Query").input_value() == query
