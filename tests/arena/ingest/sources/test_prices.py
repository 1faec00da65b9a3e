from datetime import UTC, date, datetime, timedelta

import pytest
from pydantic import SecretStr

from arena.errors import ArenaError, SourceError
from arena.ingest.sources.credits import is_worth_a_call, note_call, read_credits
from arena.ingest.sources.events import Event, Quote
from arena.ingest.sources.health import closing_coverage
from arena.ingest.sources.price_source import PriceSource
from arena.ingest.sources.prices import PRICE_SOURCES, sync_prices
from arena.ingest.sources.schedule import sync_schedule
from models.markets.declared import MARKETS
from tests.arena.ingest.sources.service import espn_event, listing, odds_event

START, SECOND = "2025-06-01T18:20:00Z", "2025-06-01T23:10:00Z"
ONE, TWO = "2025-06-01-CIN-CHC-1", "2025-06-01-CIN-CHC-2"


def at(hour, minute=0):
    return datetime(2025, 6, 1, hour, minute, tzinfo=UTC)


@pytest.fixture
def keyed(arena):
    arena.settings.odds_api_key = SecretStr("0123456789abcdef")
    return arena


def schedule(arena, service, *listings):
    service.list_games(*listings)
    service.answers.setdefault("/scoreboard", {"events": []})
    sync_schedule(arena, arena.today(), arena.today() + timedelta(days=1))


def quotes(arena, columns="game_id, first_price, second_price", where="true"):
    return arena.conn.execute(
        f"SELECT {columns} FROM quotes WHERE {where} ORDER BY known_at, game_id, market"
    ).fetchall()


def test_american_prices_become_decimal_on_the_right_sides(keyed, service):
    schedule(keyed, service, listing(1, START))
    service.answers["/odds"] = [odds_event(START, -200, 150, at="2025-06-01T14:58:00Z")]
    assert sync_prices(keyed, "morning") == "Prices for 1 of 1 games from The Odds API."
    assert quotes(keyed, "book, first_price, second_price, known_at, quoted_at") == [
        ("fanduel", 1.5, 2.5, at(15), at(14, 58))
    ]
    assert service.asked("/odds")[0].query["oddsFormat"] == "american"
    assert service.asked("/scoreboard") == []


@pytest.mark.parametrize("place", [0, 2], ids=["first", "last"])
def test_an_exchange_is_asked_beside_the_books(keyed, service, monkeypatch, place):
    def fetch(arena, purpose, keep=True):
        return [Event("CHC", "CIN", at(18, 20), False, [Quote("toy", "moneyline", None, 1.5, 3.0)])]

    toy = PriceSource("Toy", fetch, "ARENA_ESPN_URL", is_exchange=True)
    sources = [*PRICE_SOURCES[:place], toy, *PRICE_SOURCES[place:]]
    monkeypatch.setattr("arena.ingest.sources.prices.PRICE_SOURCES", sources)
    schedule(keyed, service, listing(1, START))
    service.answers["/odds"] = [odds_event(START, -200, 150, at="2025-06-01T14:58:00Z")]
    sync_prices(keyed, "morning")
    stored = sorted(quotes(keyed, "source, first_price, second_price"))
    assert stored == [("The Odds API", 1.5, 2.5), ("Toy", 1.5, 3.0)]
    assert service.asked("/scoreboard") == []


def test_a_market_that_names_an_unknown_price_source_is_an_error(arena, monkeypatch):
    monkeypatch.setitem(MARKETS["total"].keys, "EPSN", "total")
    with pytest.raises(ArenaError, match="total names no price source in 'EPSN'"):
        sync_prices(arena, "morning")


def test_decimal_prices_sent_in_place_of_american_ones_are_not_stored(keyed, service):
    schedule(keyed, service, listing(1, START))
    service.answers["/odds"] = [odds_event(START, 1.5, 2.5)]
    assert sync_prices(keyed, "morning") == "Prices for 0 of 1 games."


def test_a_book_that_has_the_other_club_at_home_is_turned_round(keyed, service):
    schedule(keyed, service, listing(1, START))
    service.answers["/odds"] = [odds_event(START, -200, 150, home="Cincinnati Reds", away="Chicago Cubs")]
    sync_prices(keyed, "morning")
    assert quotes(keyed) == [(ONE, 2.5, 1.5)]


def test_tomorrows_price_does_not_land_on_todays_unpriced_game(keyed, service):
    schedule(keyed, service, listing(1, START))
    service.answers["/odds"] = [odds_event("2025-06-02T18:20:00Z", -200, 150)]
    sync_prices(keyed, "morning")
    assert quotes(keyed) == []


def test_an_openers_in_play_price_does_not_land_on_the_second_game(keyed, service):
    keyed.settings.arena_now = at(20, 40)
    second = listing(2, "2025-06-01T18:25:00Z", gameNumber=2, status={"startTimeTBD": True})
    schedule(keyed, service, listing(1, START, "I", score=(5, 0)), second)
    service.answers["/odds"] = [odds_event("2025-06-01T18:22:00Z", -900, 600)]
    service.answers["/scoreboard"] = {"events": [espn_event(START, "-900", "+600", "in")]}
    sync_prices(keyed, "morning")
    assert quotes(keyed) == []


def test_back_to_back_games_take_their_prices_in_order_despite_the_placeholder_time(keyed, service):
    placeholder = "2025-06-01T18:25:00Z"
    schedule(keyed, service, listing(1, START), listing(2, placeholder, gameNumber=2, status={"startTimeTBD": True}))
    service.answers["/odds"] = [odds_event(placeholder, 150, -200), odds_event(START, -200, 150)]
    sync_prices(keyed, "morning")
    assert quotes(keyed) == [(ONE, 1.5, 2.5), (TWO, 2.5, 1.5)]


def test_the_price_of_a_make_up_that_the_schedule_lacks_is_not_taken_for_the_listed_game(keyed, service):
    schedule(keyed, service, listing(1, SECOND))
    service.answers["/odds"] = [odds_event(START, -200, 150)]
    sync_prices(keyed, "morning")
    assert quotes(keyed) == []


@pytest.mark.parametrize(("odds", "stored"), [("EVEN", [(ONE, 2.0, 1.8)]), ("OFF", []), ("", [])])
def test_espn_prices_in_words_are_read_or_left_out(arena, service, odds, stored):
    schedule(arena, service, listing(1, START))
    service.answers["/scoreboard"] = {"events": [espn_event("2025-06-01T18:20Z", odds, "-125")]}
    sync_prices(arena, "morning")
    assert quotes(arena) == stored


def test_a_frozen_price_gives_way_to_espns_from_the_same_book(keyed, service):
    schedule(keyed, service, listing(1, START))
    service.answers["/odds"] = [odds_event(START, -200, 150, book="draftkings", at="2025-06-01T14:00:00Z")]
    service.answers["/scoreboard"] = {"events": [espn_event(START, "-125", "+100")]}
    sync_prices(keyed, "morning")
    assert quotes(keyed, "source, first_price") == [("ESPN", 1.8)]


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ((401, {"error_code": "OUT_OF_USAGE_CREDITS"}, {}), "credits are spent"),
        ((401, {"error_code": "INVALID_KEY"}, {}), "Check ODDS_API_KEY"),
        ((429, {}, {}), "429"),
        (b"<html>", "not JSON"),
        ({"message": "not a list"}, "shape"),
    ],
)
def test_when_the_odds_api_fails_espns_prices_are_stored_and_the_failure_is_named(keyed, service, answer, named):
    schedule(keyed, service, listing(1, START))
    service.answers |= {"/odds": answer, "/scoreboard": {"events": [espn_event(START, "-200", "+150")]}}
    with pytest.raises(SourceError, match=f"^The Odds API: .*{named}.* Prices for 1 of 1 games from ESPN"):
        sync_prices(keyed, "morning")
    assert quotes(keyed) == [(ONE, 1.5, 2.5)]


def test_a_close_costs_credits_only_when_espn_cannot_give_it(keyed, service):
    schedule(keyed, service, listing(1, START))
    service.answers |= {
        "/odds": [odds_event(START, -125, 100)],
        "/scoreboard": {"events": [espn_event(START, "-200", "+150")]},
    }
    keyed.settings.arena_now = at(17, 50)
    sync_prices(keyed, "close")
    service.answers["/scoreboard"] = (403, {}, {})
    keyed.settings.arena_now = at(18, 5)
    with pytest.raises(SourceError, match=r"^ESPN: answered 403"):
        sync_prices(keyed, "close")
    assert quotes(keyed, "source, known_at") == [("ESPN", at(17, 50)), ("The Odds API", at(18, 5))]


def test_a_repeated_slate_spends_no_more_credits_and_a_new_key_starts_a_new_count(keyed, service):
    schedule(keyed, service, listing(1, START))
    service.answers["/odds"] = (200, [], {"x-requests-last": 3, "x-requests-remaining": "41.0"})
    sync_prices(keyed, "morning")
    sync_prices(keyed, "morning")
    assert (len(service.asked("/odds")), read_credits(keyed).remaining) == (1, 41)
    keyed.settings.odds_api_key = SecretStr("another key")
    assert read_credits(keyed).remaining == 500


@pytest.mark.parametrize(("purposes", "least_spent"), [(["late"], 360), (["late", "close"], 480)])
def test_the_free_credits_last_a_month_in_which_every_chance_to_spend_them_is_taken(keyed, purposes, least_spent):
    """With "close" among the purposes, ESPN is down all month."""
    spent, mornings = 0, 0
    for day in range(1, 32):
        morning = datetime(2025, 7, day, 15, tzinfo=UTC)
        starts = [morning + timedelta(minutes=m) for m in (125, 190, 310, 460, 485, 490, 520, 550, 640, 670)]
        chances = [(start - timedelta(minutes=60 if p == "late" else 15), p) for start in starts for p in purposes]
        for now, purpose in [(morning, "morning"), *sorted(chances)]:
            keyed.settings.arena_now = now
            ahead = [start for start in starts if start > now]
            if now.month == 7 and is_worth_a_call(read_credits(keyed), purpose, now, ahead):
                spent, mornings = spent + 3, mornings + (purpose == "morning")
                note_call(keyed, purpose, {"x-requests-last": "3", "x-requests-remaining": str(500 - spent)})
    assert mornings == 31
    assert least_spent <= spent <= 500


def test_on_17_august_2026_each_game_of_the_doubleheader_has_its_own_pregame_prices_and_result(keyed, replay):
    day = date(2026, 8, 17)
    for moment in ("15:00", "21:15", "22:44"):
        replay.point(keyed, f"2026-08-17T{moment}Z")
        sync_schedule(keyed, day, day + timedelta(days=1))
        sync_prices(keyed, "morning")
    replay.point(keyed, "2026-08-18T10:00Z")
    sync_schedule(keyed, day, day)
    moneylines = "book = 'draftkings' AND market = 'moneyline' AND game_id LIKE '%STL-CIN%'"
    assert quotes(keyed, "right(game_id, 1), round(first_price::numeric, 3)::float", moneylines) == [
        ("1", 2.01),
        ("2", 2.11),
        ("2", 2.08),
    ]
    scores = "SELECT home_runs, away_runs FROM games WHERE game_date = %s AND home = 'CIN' ORDER BY game_number"
    assert keyed.conn.execute(scores, [day]).fetchall() == [(1, 2), (6, 5)]
    astray = "SELECT count(*) FROM quotes JOIN games USING (game_id) WHERE known_at >= starts_at OR game_date <> %s"
    assert keyed.conn.execute(astray, [day]).fetchall() == [(0,)]


def test_espns_recorded_scoreboard_prices_all_three_markets_of_every_game(arena, replay):
    replay.point(arena, "2026-06-28T15:00Z")
    sync_schedule(arena, arena.today(), arena.today())
    assert sync_prices(arena, "morning") == "Prices for 15 of 15 games from ESPN."
    assert quotes(arena, "market, line, first_price, second_price", "game_id = '2026-06-28-CIN-PIT-1'") == [
        ("moneyline", None, pytest.approx(1 + 100 / 136), pytest.approx(2.13)),
        ("run_line", -1.5, pytest.approx(2.52), pytest.approx(1 + 100 / 185)),
        ("total", 9.0, pytest.approx(1 + 100 / 110), pytest.approx(1 + 100 / 110)),
    ]


def test_closing_coverage_counts_decided_games_and_the_age_of_their_last_price(arena, service):
    schedule(arena, service, listing(1, START), listing(2, SECOND, gameNumber=2), listing(3, START, home="NYY"))
    service.answers["/scoreboard"] = {"events": [espn_event(START, "-200", "+150"), espn_event(SECOND, "-200", "+150")]}
    arena.settings.arena_now = at(18, 10)
    sync_prices(arena, "close")
    arena.conn.execute(
        """INSERT INTO decisions (run, agent, game_id, agent_version, is_control, decision_window, decided_at, decision,
                                  reason, rationale, market, sized_cents, stake_before_news_cents, stake_cents)
           SELECT 'live', 'a', game_id, 1, false, 'morning', morning_at, 'skip', '', '', 'moneyline', 0, 0, 0
           FROM games WHERE home = 'CHC'"""
    )
    arena.settings.arena_now = at(23, 30)
    assert closing_coverage(arena).sentence == (
        "1 of 2 games have a price from their last 15 minutes; median age 155 minutes."
    )
