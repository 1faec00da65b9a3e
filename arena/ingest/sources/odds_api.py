"""The Odds API: several books' prices, paid for in credits."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from arena.context import Arena
from arena.errors import SourceError
from arena.ingest.sources import web
from arena.ingest.sources.credits import (
    CALL_COST,
    EVENT,
    FAILED,
    FREE_CREDITS,
    ODDS_API,
    is_worth_a_call,
    note_call,
    read_credits,
)
from arena.ingest.sources.events import Event, Quote, shared_line
from arena.ingest.sources.price_source import PriceSource, markets_offered
from arena.ingest.sources.replies import note_failure
from features.clubs import find_club
from models.markets.books import book_name
from models.markets.declared import MARKETS
from models.markets.prices import book_key, from_american

OFFERED = markets_offered(ODDS_API)
SPENT = "OUT_OF_USAGE_CREDITS"
# Ten books asked for by name cost the same as the US region, and one of them can be Pinnacle, which is not in it.
BOOKS_A_REGION = 10
BOOKS = ["pinnacle", "draftkings", "fanduel", "betmgm", "betrivers", "bovada", "betonlineag", "mybookieag"]
PAID_BOOKS, LESSER_BOOKS = ["williamhill_us", "fanatics"], ["lowvig", "betus"]  # a free plan gets only the latter


class Outcome(BaseModel):
    name: str
    description: str | None = None  # the pitcher or the club
    price: float | None = None
    point: float | None = None


class Market(BaseModel):
    key: str
    last_update: AwareDatetime | None = None  # a suspended market lingers, with this frozen
    outcomes: list[Outcome] = []


class Bookmaker(BaseModel):
    key: str
    markets: list[Market] = []


class Listing(BaseModel):
    id: str = ""
    commence_time: AwareDatetime
    home_team: str | None
    away_team: str | None
    bookmakers: list[Bookmaker] = []


LISTINGS = TypeAdapter(list[Listing])


Read = TypeVar("Read")


def fetch_events(arena: Arena, purpose: str, *, keep: bool = True) -> list[Event]:
    """Every event of the next day, in play or not."""
    until = f"{(arena.now() + timedelta(days=1)).astimezone(UTC):%Y-%m-%dT%H}:00:00Z"
    params = price_params(arena, OFFERED) | {"commenceTimeTo": until}
    listings = ask(arena, "/odds", params, LISTINGS.validate_python, purpose, keep=keep)
    return [event for listing in listings if (event := event_of(listing, arena.now(), OFFERED))]


def price_params(arena: Arena, keys: Iterable[str]) -> dict[str, str]:
    """Prices are asked for as books quote them, since the decimal form is rounded."""
    credits = read_credits(arena)
    is_paid = credits.remaining + credits.used_this_month > 2 * FREE_CREDITS
    named = set(map(book_name, [arena.settings.arena_book, *arena.settings.books]))
    books = [*BOOKS, *(book for book in PAID_BOOKS if is_paid or book_name(book) in named), *LESSER_BOOKS]
    books.sort(key=lambda book: book != "pinnacle" and book_name(book) not in named)
    return {"bookmakers": ",".join(books[:BOOKS_A_REGION]), "markets": ",".join(keys), "oddsFormat": "american"}


def ask(
    arena: Arena,
    path: str,
    params: Mapping[str, str],
    read: Callable[[Any], Read],
    purpose: str | None,
    *,
    keep: bool = True,
    game_id: str | None = None,
) -> Read:
    """The call is entered in the account of credits, unless it is a free one, which has no purpose."""
    key = arena.settings.odds_api_key
    url = f"{SOURCE.address(arena.settings)}/v4/sports/baseball_mlb{path}"
    failed = partial(note_call, arena, EVENT if game_id else FAILED, usual_cost=0, game_id=game_id)
    try:
        reply = web.get(arena, ODDS_API, url, {"apiKey": key and key.get_secret_value(), **params}, keep=keep)
    except web.Refused as refusal:
        is_spent = _error_code(refusal.reply) == SPENT
        failed(refusal.reply.headers, is_spent=is_spent)
        if refusal.reply.status != 401:
            raise
        cause = "this month's credits are spent." if is_spent else "the key was refused. Check ODDS_API_KEY."
        raise note_failure(arena, SourceError(ODDS_API, f"answered 401: {cause}")) from None
    try:
        answer = web.read(arena, reply, read)
    except SourceError:
        failed(reply.headers)
        raise
    if purpose:
        note_call(arena, purpose, reply.headers, usual_cost=len(params["markets"].split(",")), game_id=game_id)
    return answer


SOURCE = PriceSource(
    ODDS_API,
    fetch_events,
    address_setting="ARENA_ODDS_URL",
    key_setting="ODDS_API_KEY",
    credits_a_call=CALL_COST,
    is_worth_a_call=lambda arena, purpose, starts: is_worth_a_call(read_credits(arena), purpose, arena.now(), starts),
)


def _error_code(reply: web.Reply) -> str | None:
    with suppress(SourceError, AttributeError):
        return reply.json().get("error_code")
    return None


def event_of(listing: Listing, now: datetime, markets: Mapping[str, str]) -> Event | None:
    """`markets` are those to read, by their keys."""
    home, away = find_club(listing.home_team or ""), find_club(listing.away_team or "")
    if not home or not away:
        return None
    quotes = [
        quote
        for book in listing.bookmakers
        for market in book.markets
        if market.key in markets
        for quote in _quotes(listing, book.key, markets[market.key], market)
        if quote.is_whole
    ]
    # Nothing but the clock tells that a price is in play.
    return Event(home, away, listing.commence_time, listing.commence_time <= now, quotes, listing.id)


def _quotes(listing: Listing, book: str, name: str, market: Market) -> Iterator[Quote]:
    """One for each subject and line. A price with a third outcome, such as a tie after five innings, is another bet."""
    sides = ("Over", "Under") if MARKETS[name].is_over_under else (listing.home_team, listing.away_team)
    bets: dict[tuple[str | None, float | None], list[Outcome]] = defaultdict(list)
    for outcome in market.outcomes:
        bets[(outcome.description, outcome.point) if MARKETS[name].subject else (None, None)].append(outcome)
    for (subject, _), outcomes in bets.items():
        first, second = (next((it for it in outcomes if it.name == side), None) for side in sides)
        if len(outcomes) == 2 and first and second and first.price and second.price:
            prices = float(from_american(first.price)), float(from_american(second.price))
            line = shared_line(name, first.point, second.point)
            yield Quote(book_key(book), name, line, *prices, market.last_update, subject)
