"""ESPN's scoreboard: one book's prices, free and unofficial."""

import math
from datetime import date

from pydantic import AwareDatetime, BaseModel, Field

from arena.context import Arena
from arena.ingest.sources import web
from arena.ingest.sources.events import Event, Quote
from arena.ingest.sources.mlb import Shape
from features.clubs import find_club
from models.markets.prices import book_key, from_american

ESPN = "ESPN"


class Price(BaseModel):
    odds: str | float = ""  # "+102", "EVEN" or "OFF"
    line: str | float = ""  # "-1.5" or "o8.5"


class Side(BaseModel):
    close: Price = Price()  # until first pitch, this is the current price


class Market(BaseModel):
    home: Side = Side()
    away: Side = Side()
    over: Side = Side()
    under: Side = Side()


class Provider(BaseModel):
    name: str


class Odds(Shape):
    provider: Provider
    moneyline: Market = Market()
    point_spread: Market = Market()
    total: Market = Market()


class Team(Shape):
    display_name: str


class Competitor(Shape):
    home_away: str
    team: Team


class State(BaseModel):
    state: str


class Status(BaseModel):
    type: State


class Competition(BaseModel):
    competitors: list[Competitor]
    odds: list[Odds | None] = []


class Listing(BaseModel):
    date: AwareDatetime
    status: Status
    competitions: list[Competition] = Field(min_length=1)


class Scoreboard(BaseModel):
    events: list[Listing]


def fetch_events(arena: Arena, day: date, *, keep: bool = True) -> list[Event]:
    url = f"{arena.settings.arena_espn_url.rstrip('/')}/apis/site/v2/sports/baseball/mlb/scoreboard"
    reply = web.get(arena, ESPN, url, {"dates": f"{day:%Y%m%d}"}, keep=keep)
    return [event for listing in web.read(arena, reply, Scoreboard.model_validate).events if (event := _event(listing))]


def _event(listing: Listing) -> Event | None:
    game = listing.competitions[0]
    clubs = {side.home_away: find_club(side.team.display_name) for side in game.competitors}
    home, away = clubs.get("home"), clubs.get("away")
    if not home or not away:
        return None
    quotes = [quote for odds in game.odds if odds for quote in _quotes(odds)]
    return Event(home, away, listing.date, listing.status.type.state != "pre", quotes)


def _quotes(odds: Odds) -> list[Quote]:
    def quote(market: str, line: float | None, first: Price, second: Price) -> Quote:
        return Quote(book_key(odds.provider.name), market, line, _price(first), _price(second))

    quotes = [quote("moneyline", None, odds.moneyline.home.close, odds.moneyline.away.close)]
    home, away = odds.point_spread.home.close, odds.point_spread.away.close
    if _number(home.line) == -_number(away.line):
        quotes.append(quote("run_line", _number(home.line), home, away))
    over, under = odds.total.over.close, odds.total.under.close
    if _number(over.line) == _number(under.line):
        quotes.append(quote("total", _number(over.line), over, under))
    return [quote for quote in quotes if quote.is_whole]


def _price(price: Price) -> float:
    return 2.0 if price.odds == "EVEN" else float(from_american(_number(price.odds)))


def _number(text: str | float) -> float:
    try:
        return float(str(text).lstrip("ou"))
    except ValueError:
        return math.nan
