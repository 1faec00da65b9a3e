"""Trying each service for real, on whatever games there are, without storing a game or a price."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from arena.context import Arena
from arena.errors import SourceError
from arena.ingest.articles import pull_news
from arena.ingest.claude import open_claude
from arena.ingest.files.report import counted
from arena.ingest.sources import mlb, weather
from arena.ingest.sources.box_scores import box_lines
from arena.ingest.sources.credits import read_credits
from arena.ingest.sources.listings import status_of
from arena.ingest.sources.price_source import PriceSource
from arena.ingest.sources.prices import PRICE_SOURCES
from arena.ingest.sources.web import NotFound, Refused, may_pass
from features.parks import PARKS
from news.claude import ClaudeError


class Trial(NamedTuple):
    source: str
    ok: bool
    sentence: str
    way_out: str = ""  # where the failure has one of its own
    seems_down: bool = False

    @property
    def is_exchange(self) -> bool:
        """No game waits for one."""
        return any(it.is_exchange and it.name == self.source for it in PRICE_SOURCES)


def try_sources(arena: Arena) -> list[Trial]:
    """With keys, this costs three of The Odds API's credits and one tiny call to Claude. News is kept."""
    trials: list[tuple[str, Callable[[], str]]] = [
        (mlb.MLB, lambda: _try_games(arena)),
        (f"{mlb.MLB} rosters", lambda: f"The Cubs have {len(mlb.active_roster(arena, 'CHC', keep=False))} active."),
        *((source.name, partial(_try_prices, arena, source)) for source in PRICE_SOURCES),
        (weather.OPEN_METEO, lambda: _try_weather(arena)),
        ("News", lambda: pull_news(arena)),
        ("Claude", lambda: _try_claude(arena)),
    ]
    results = []
    for source, trial in trials:
        try:
            results.append(Trial(source, True, trial()))
        except SourceError as error:
            way_out = error.way_out if isinstance(error, Refused) else ""
            cause = str(error).removeprefix(f"{error.source}: ").removesuffix(way_out).strip()
            results.append(Trial(source, False, cause[:1].upper() + cause[1:], way_out, may_pass(error)))
    return results


def _try_games(arena: Arena) -> str:
    """Spring games count here: they are the only way to try the service before opening day."""
    today = arena.today()
    days = mlb.schedule(arena, today - timedelta(days=2), today, keep=False)
    games = [game for day in days if day.date == today for game in day.games]
    starters = sum(side.probable_pitcher is not None for game in games for side in (game.teams.home, game.teams.away))
    told = f"{len(games)} games today, {sum(game.counts for game in games)} of which count; {starters} starters named."
    finals = [(g.game_pk, g.clubs[0]) for day in days for g in day.games if g.clubs and status_of(g) == "final"]
    if not finals:
        return told
    pk, home = finals[-1]
    try:
        pitching, batting = box_lines("", home, mlb.box_score(arena, pk, keep=False))
    except NotFound:
        return f"{told} The latest final has no box score yet."
    return f"{told} The latest box score has {len(pitching)} pitchers and {len(batting)} batters."


def _try_prices(arena: Arena, source: PriceSource) -> str:
    if cause := source.why_unused(arena.settings):
        others = " and ".join(other.name for other in PRICE_SOURCES if other.is_set_up(arena.settings))
        return f"Not used: {cause}, so prices come from {others}."
    events = source.fetch(arena, "trial", keep=False)
    priced = [event for event in events if event.quotes and not event.has_started]
    books = {quote.book for event in priced for quote in event.quotes}
    credits = f" {read_credits(arena).remaining} credits are left." if source.credits_a_call else ""
    whose = "" if source.is_exchange else f", from {counted(len(books), 'book')}"
    return f"{len(events)} games listed, {len(priced)} with pre-game prices{whose}.{credits}"


def _try_weather(arena: Arena) -> str:
    park = PARKS["CHI11"]
    [forecast] = weather.fetch_forecasts(arena, [(park, arena.now())], keep=False)
    if not forecast:
        raise SourceError(weather.OPEN_METEO, f"has no forecast for {park.name} at this hour.")
    return f"{forecast['temperature_c']:.0f} °C at {park.name}."


def _try_claude(arena: Arena) -> str:
    claude = open_claude(arena)
    if not claude:
        return "Not used: ANTHROPIC_API_KEY is unset, so the built-in judge reads the news."
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    try:
        claude.ask("trial", "This tests a connection.", "Say ok.", schema | {"additionalProperties": False}, seconds=20)
    except ClaudeError as error:
        raise SourceError("Claude", str(error)) from None
    return "It answered."
