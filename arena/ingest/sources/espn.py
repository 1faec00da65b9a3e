"""ESPN's scoreboard: one book's prices, free and unofficial."""

import math
from typing import Any

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, model_validator

from arena.context import Arena
from arena.ingest.sources import web
from arena.ingest.sources.events import Event, Quote, shared_line
from arena.ingest.sources.mlb import Shape
from arena.ingest.sources.price_source import PriceSource, markets_offered
from features.clubs import find_club
from models.markets.declared import MARKETS
from models.markets.prices import book_key, from_american

ESPN = "ESPN"


class Side(BaseModel):
    """Until first pitch, the `close` is the current price."""

    odds: str | float = Field(default="", validation_alias=AliasPath("close", "odds"))  # "+102", "EVEN" or "OFF"
    line: str | float = Field(default="", validation_alias=AliasPath("close", "line"))  # "-1.5" or "o8.5"


class Market(BaseModel):
    home: Side = Side()
    away: Side = Side()
    over: Side = Side()
    under: Side = Side()


class Odds(Shape):
    book: str = Field(validation_alias=AliasPath("provider", "name"))
    markets: dict[str, Market]

    @model_validator(mode="before")
    @classmethod
    def _under_our_names(cls, odds: Any) -> Any:
        if not isinstance(odds, dict):
            return odds
        return odds | {"markets": {name: odds[key] for key, name in markets_offered(ESPN).items() if key in odds}}


class Competitor(Shape):
    home_away: str
    club: str = Field(validation_alias=AliasPath("team", "displayName"))


class Listing(BaseModel):
    date: AwareDatetime
    state: str = Field(validation_alias=AliasPath("status", "type", "state"))
    competitors: list[Competitor] = Field(validation_alias=AliasPath("competitions", 0, "competitors"))
    odds: list[Odds | None] = Field([], validation_alias=AliasPath("competitions", 0, "odds"))


class Scoreboard(BaseModel):
    events: list[Listing]


def fetch_events(arena: Arena, purpose: str, *, keep: bool = True) -> list[Event]:
    url = f"{SOURCE.address(arena.settings)}/apis/site/v2/sports/baseball/mlb/scoreboard"
    reply = web.get(arena, ESPN, url, {"dates": f"{arena.today():%Y%m%d}"}, keep=keep)
    return [event for listing in web.read(arena, reply, Scoreboard.model_validate).events if (event := _event(listing))]


SOURCE = PriceSource(ESPN, fetch_events, address_setting="ARENA_ESPN_URL")


def _event(listing: Listing) -> Event | None:
    clubs = {side.home_away: find_club(side.club) for side in listing.competitors}
    home, away = clubs.get("home"), clubs.get("away")
    if not home or not away:
        return None
    quotes = (_quote(odds.book, *market) for odds in listing.odds if odds for market in odds.markets.items())
    return Event(home, away, listing.date, listing.state != "pre", [quote for quote in quotes if quote.is_whole])


def _quote(book: str, name: str, market: Market) -> Quote:
    first, second = (getattr(market, side) for side in MARKETS[name].sides)
    line = shared_line(name, _number(first.line), _number(second.line))
    return Quote(book_key(book), name, line, _price(first), _price(second))


def _price(price: Side) -> float:
    return 2.0 if price.odds == "EVEN" else float(from_american(_number(price.odds)))


def _number(text: str | float) -> float:
    try:
        return float(str(text).lstrip("ou"))
    except ValueError:
        return math.nan
