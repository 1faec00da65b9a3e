from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from pydantic import SecretStr

from arena.errors import SourceError
from arena.ingest.sources.credits import CALL_COST, Credits, is_worth_a_call, note_call
from arena.ingest.sources.event_credits import games_to_look_at
from arena.ingest.sources.odds_api import price_params
from arena.ingest.sources.prices import sync_prices
from arena.ingest.sources.schedule import sync_schedule
from tests.arena.ingest.sources.service import listing, odds_event

START = "2025-06-01T18:20:00Z"


def over_under(point, description=None):
    prices = {"Over": 150, "Under": -200}
    return [{"name": side, "description": description, "price": prices[side], "point": point} for side in prices]


def serve(arena, service, remaining, **markets):
    arena.settings.odds_api_key = SecretStr("0123456789abcdef")
    service.list_games(listing(1, START, starter=7))
    sync_schedule(arena, arena.today(), arena.today())
    event = odds_event(START, -200, 150) | {"id": "abc"}
    book = {"key": "pinnacle", "markets": [{"key": key, "outcomes": outcomes} for key, outcomes in markets.items()]}
    headers = {"x-requests-remaining": remaining}
    service.answers["/scoreboard"] = {"events": []}
    service.answers["/abc/odds"] = (200, event | {"bookmakers": [book]}, headers)
    service.answers["/events"] = [event | {"bookmakers": []}]
    service.answers["mlb/odds"] = (200, [event], headers)


def test_the_five_markets_are_stored_with_their_subjects(arena, service):
    serve(
        arena,
        service,
        20_000,
        pitcher_strikeouts=[*over_under(5.5, "Pitcher 7"), *over_under(6.5, "Pitcher 7"), *over_under(4.5, "Nobody")],
        team_totals=[*over_under(3.5, "Cincinnati Reds"), *over_under(4.5, "New York Mets")],
        totals_1st_5_innings=over_under(4.5),
        totals_1st_1_innings=over_under(0.5),
        h2h_1st_5_innings=[{"name": "Cincinnati Reds", "price": -200}, {"name": "Chicago Cubs", "price": 150}],
    )
    sync_prices(arena, "morning", {"strikeouts", "team_total", "first_five", "first_five_total", "first_inning"})
    query = "SELECT market, subject, line FROM quotes WHERE (first_price, second_price) = (2.5, 1.5) ORDER BY 1, 3"
    assert arena.conn.execute(query).fetchall() == [
        ("first_five", None, None),
        ("first_five_total", None, 4.5),
        ("first_inning", None, 0.5),
        ("strikeouts", "7", 5.5),
        ("strikeouts", "7", 6.5),
        ("team_total", "CIN", 3.5),
    ]
    [asked] = service.asked("/abc/odds")
    books = asked.query["bookmakers"].split(",")
    assert "pinnacle" in books and len(books) == 10 and "regions" not in asked.query


@pytest.mark.parametrize(("remaining", "played"), [(20_000, {"moneyline"}), (497, {"strikeouts"})])
def test_no_event_is_asked_for_that_nobody_plays_or_that_the_plan_cannot_carry(arena, service, remaining, played):
    serve(arena, service, remaining, pitcher_strikeouts=over_under(5.5, "Pitcher 7"))
    assert sync_prices(arena, "morning", played) == "Prices for 1 of 1 games from The Odds API."
    assert service.asked("/events") + service.asked("/abc/odds") == []


def test_an_event_that_fails_costs_no_full_game_price(arena, service):
    serve(arena, service, 20_000)
    service.answers["/abc/odds"] = (422, {}, {})
    with pytest.raises(SourceError, match="answered 422"):
        sync_prices(arena, "morning", {"strikeouts"})
    assert arena.conn.execute("SELECT market FROM quotes").fetchall() == [("moneyline",)]


def month_of(plan, cost):
    """Calls by purpose, and games by whether they had a close, when ESPN is down for the last game of each day."""
    remaining, counts = plan, Counter()
    for day in range(1, 32):
        morning = datetime(2025, 7, day, 15, tzinfo=UTC)
        minutes = (125, 130, 190, 310, 460, 465, 485, 490, 495, 520, 550, 580, 640, 650, 670)
        starts = {str(m): morning + timedelta(minutes=m) for m in minutes}
        chances = [(start - timedelta(minutes=60), "late") for start in starts.values()]
        used, on_events, last_call, looks = 0, 0, None, {}
        for now, purpose in [(morning, "morning"), *chances, (starts["670"] - timedelta(minutes=15), "close")]:
            ahead = {game: start for game, start in starts.items() if start > now}
            owed = cost * sum(
                game in looks and start - looks[game] > timedelta(hours=1) for game, start in ahead.items()
            )
            credits = Credits(remaining, 0, used, 32 - day, last_call, now > morning, on_events, owed)
            if is_worth_a_call(credits, purpose, now, list(ahead.values())):
                remaining, used, last_call = remaining - CALL_COST, used + CALL_COST, now
                counts[purpose] += 1
            credits = Credits(remaining, 0, used, 32 - day, last_call, True, on_events)
            for game in games_to_look_at(credits, cost, now, ahead, looks) if cost else []:
                remaining, used, on_events, looks[game] = remaining - cost, used + cost, on_events + cost, now
        counts.update("closed" if starts[game] - at <= timedelta(hours=1) else "open" for game, at in looks.items())
    assert remaining >= 0
    return counts


@pytest.mark.parametrize("plan", [500, 700, 1_000, 2_000, 20_000])
@pytest.mark.parametrize("cost", [1, 5])
def test_markets_by_the_event_never_cost_a_morning_or_a_close(plan, cost):
    with_them, without = month_of(plan, cost), month_of(plan, 0)
    assert (with_them["morning"], with_them["close"]) == (31, without["close"])
    assert with_them["open"] == 0
    if plan == 500:
        assert with_them["late"] == without["late"] and with_them["closed"] <= 2  # with the last evening's leftovers
    if plan == 20_000:
        assert (with_them["closed"], with_them["late"]) == (31 * 15, without["late"])


@pytest.mark.parametrize(
    ("remaining", "books", "last"), [(497, "", "lowvig"), (20_000, "", "fanatics"), (20_000, "BetUS", "betus")]
)
def test_the_ten_books_follow_the_plan_and_the_users_own(arena, remaining, books, last):
    arena.settings.arena_books = books
    note_call(arena, "morning", {"x-requests-remaining": str(remaining)})
    asked = price_params(arena, ["h2h"])["bookmakers"].split(",")
    assert len(asked) == 10 and {"pinnacle", "draftkings", last} <= set(asked)


@pytest.mark.parametrize(("remaining", "book"), [("20000", "lowvig"), ("", "williamhill_us")])
def test_the_agents_book_is_asked_for_on_any_plan_and_before_the_plan_is_known(arena, remaining, book):
    arena.settings.arena_book = book
    note_call(arena, "morning", {"x-requests-remaining": remaining})
    assert book in price_params(arena, ["h2h"])["bookmakers"].split(",")
