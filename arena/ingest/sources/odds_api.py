"""The Odds API: several books' prices, paid for in credits."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from arena.context import Arena
from arena.errors import SourceError
from arena.ingest.sources import web
from arena.ingest.sources.credits import CALL_COST, FAILED, ODDS_API, is_worth_a_call, note_call, read_credits
from arena.ingest.sources.events import Event, Quote, shared_line
from arena.ingest.sources.price_source import PriceSource, markets_offered
from arena.ingest.sources.replies import note_failure
from features.clubs import find_club
from models.markets.declared import MARKETS
from models.markets.prices import book_key, from_american

OFFERED = markets_offered(ODDS_API)
SPENT = "OUT_OF_USAGE_CREDITS"


class Outcome(BaseModel):
    name: str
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
    commence_time: AwareDatetime
    home_team: str | None
    away_team: str | None
    bookmakers: list[Bookmaker] = []


LISTINGS = TypeAdapter(list[Listing])


def fetch_events(arena: Arena, purpose: str, *, keep: bool = True) -> list[Event]:
    """Every event of the next day, in play or not. The call is entered in the account of credits."""
    key = arena.settings.odds_api_key
    params = {
        "apiKey": key and key.get_secret_value(),
        "regions": "us",
        "markets": ",".join(OFFERED),
        "oddsFormat": "american",  # as books quote them; the decimal form is rounded
        "commenceTimeTo": f"{(arena.now() + timedelta(days=1)).astimezone(UTC):%Y-%m-%dT%H}:00:00Z",
    }
    url = f"{SOURCE.address(arena.settings)}/v4/sports/baseball_mlb/odds"
    try:
        reply = web.get(arena, ODDS_API, url, params, keep=keep)
    except web.Refused as refusal:
        is_spent = _error_code(refusal.reply) == SPENT
        note_call(arena, FAILED, refusal.reply.headers, is_spent=is_spent)
        if refusal.reply.status != 401:
            raise
        cause = "this month's credits are spent." if is_spent else "the key was refused. Check ODDS_API_KEY."
        raise note_failure(arena, SourceError(ODDS_API, f"answered 401: {cause}")) from None
    try:
        listings = web.read(arena, reply, LISTINGS.validate_python)
    except SourceError:
        note_call(arena, FAILED, reply.headers)
        raise
    note_call(arena, purpose, reply.headers)
    return [event for listing in listings if (event := _event(listing, arena.now()))]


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


def _event(listing: Listing, now: datetime) -> Event | None:
    home, away = find_club(listing.home_team or ""), find_club(listing.away_team or "")
    if not home or not away:
        return None
    quotes = (_quote(listing, book.key, market) for book in listing.bookmakers for market in book.markets)
    # Nothing but the clock tells that a price is in play.
    return Event(
        home, away, listing.commence_time, listing.commence_time <= now, [q for q in quotes if q and q.is_whole]
    )


def _quote(listing: Listing, book: str, market: Market) -> Quote | None:
    name, outcomes = OFFERED.get(market.key), {outcome.name: outcome for outcome in market.outcomes}
    if not name or len(market.outcomes) != 2:
        return None
    sides = ("Over", "Under") if MARKETS[name].is_over_under else (listing.home_team, listing.away_team)
    first, second = (outcomes.get(side or "") for side in sides)
    if not (first and second and first.price and second.price):
        return None
    prices = float(from_american(first.price)), float(from_american(second.price))
    return Quote(book_key(book), name, shared_line(name, first.point, second.point), *prices, market.last_update)
