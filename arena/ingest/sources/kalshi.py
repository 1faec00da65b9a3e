"""Kalshi: an exchange's prices, with no key."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import AliasPath, BaseModel, Field

from arena.context import Arena
from arena.errors import SourceError
from arena.ingest.sources import web
from arena.ingest.sources.events import Event, Quote
from arena.ingest.sources.kalshi_contracts import (
    Contract,
    Matchup,
    from_evens,
    ladders,
    matchup_of,
    quote_of,
    yes_and_no,
)
from arena.ingest.sources.price_source import PriceSource, markets_offered
from arena.ingest.sources.replies import note_failure
from models.markets.declared import MARKETS

KALSHI = "Kalshi"
MOST_PAGES = 500
FULL_FEE = 1.0


class Page(BaseModel):
    cursor: str | None = None


class Listing(BaseModel):
    event_ticker: str
    markets: list[Contract] | None = None


class Events(Page):
    events: list[Listing]


class Series(BaseModel):
    fee_multiplier: float = Field(ge=0, le=10, validation_alias=AliasPath("series", "fee_multiplier"))


Shape = TypeVar("Shape", bound=BaseModel)
Paged = TypeVar("Paged", bound=Page)


def ask(arena: Arena, path: str, params: Mapping[str, Any], shape: type[Shape], **how: Any) -> Shape:
    reply = web.get(arena, KALSHI, f"{SOURCE.address(arena.settings)}/trade-api/v2{path}", params, **how)
    return web.read(arena, reply, shape.model_validate)


def pages(arena: Arena, page_at: Callable[[dict[str, str]], Paged]) -> Iterator[Paged]:
    """`page_at` is given the parameters that name a page."""
    cursors: list[str] = []
    while (page := page_at({"cursor": cursors[-1]} if cursors else {})).cursor:
        if page.cursor in cursors or len(cursors) == MOST_PAGES:
            raise note_failure(arena, SourceError(KALSHI, "its list of markets has no end."))
        cursors.append(page.cursor)
        yield page
    yield page


def fetch_events(arena: Arena, purpose: str, *, keep: bool = True) -> list[Event]:
    """Markets go on trading in play, and nothing in them says that play has begun. So the ticker's time decides."""
    quotes: dict[Matchup, list[Quote]] = defaultdict(list)
    for series, market in markets_offered(KALSHI).items():
        listings = _open_listings(arena, series, keep)
        fee = _fee_multiplier(arena, series, keep) if listings else FULL_FEE
        for listing in listings:
            if matchup := matchup_of(listing.event_ticker):
                quotes[matchup] += _quotes(market, matchup, listing.markets or [], fee)
    return [
        Event(it.home, it.away, it.starts_at, it.starts_at <= arena.now(), its)
        for it, its in quotes.items()
        if it.starts_at
    ]


SOURCE = PriceSource(
    KALSHI, fetch_events, "ARENA_KALSHI_URL", real_host="https://external-api.kalshi.com", is_exchange=True
)


def _open_listings(arena: Arena, series: str, keep: bool) -> list[Listing]:
    params = {"series_ticker": series, "status": "open", "with_nested_markets": "true", "limit": 200}
    try:
        listed = list(pages(arena, lambda page: ask(arena, "/events", params | page, Events, keep=keep)))
    except web.NotFound as error:
        raise note_failure(arena, error) from None
    return [listing for page in listed for listing in page.events]


def _fee_multiplier(arena: Arena, series: str, keep: bool) -> float:
    try:
        return ask(arena, f"/series/{series}", {}, Series, keep=keep).fee_multiplier
    except web.NotFound:
        return FULL_FEE


def _quotes(market: str, matchup: Matchup, contracts: list[Contract], fee: float) -> Iterator[Quote]:
    """A pitcher's whole ladder, to hold against any book's line. Of a game's, the rung nearest to evens."""
    active = [contract for contract in contracts if contract.status == "active"]
    asks = {
        it.ticker: yes_and_no(it.yes_bid_dollars, it.yes_ask_dollars, it.yes_bid_size_fp, it.yes_ask_size_fp)
        for it in active
    }
    for name, rungs in ladders(market, matchup, active).items():
        pairs = [(rung.line, *rung.asks(*asks[rung.ticker])) for rung in rungs]
        if not MARKETS[market].lines:  # each club is bought in its own contract
            pairs = [(None, pairs[0][1], pairs[-1][2])]
        quotes = [replace(quote, subject=name) for pair in pairs if (quote := quote_of(market, *pair, fee))]
        yield from quotes if MARKETS[market].subject else sorted(quotes, key=lambda it: abs(from_evens(it)))[:1]
