from tests.arena.reports.test_prices import EVEN, LAGGING, store
from tests.dashboard.site import PHONE
from tests.dashboard.test_pages import SPILLS
from tests.models.markets.quoting import quote


def test_every_books_price_is_one_click_away_on_a_phone(visit, arena):
    store(arena, [*EVEN, LAGGING, quote("bovada", 2.1, 1.75, quoted="12:00")])
    page = visit(arena.url, "prices", ARENA_NOW=arena.now().isoformat(), viewport=PHONE)
    best = page.locator(".prices details").first
    assert " ".join(best.inner_text().split()).startswith(
        "CHC to win CIN at CHC, 23:00 UTC +106 FanDuel +3.0% +100 50.0% +102"
    )
    best.locator("summary").click()
    assert best.locator("tbody tr:visible").count() == 5
    assert "Bovada" in best.locator("tr", has_text="stale").inner_text()
    assert page.evaluate(SPILLS) == []
